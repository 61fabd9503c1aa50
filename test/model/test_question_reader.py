import torch

from eqamx_ros.model.reader import QuestionReader
from eqamx_ros.model.sentence_encoder import FEATURES
from eqamx_ros.model.torchscript import from_torchscript, to_torchscript


def reader_and_batch():
    torch.manual_seed(0)
    return QuestionReader().eval(), torch.randn(2, 9, FEATURES), torch.arange(9) < torch.tensor([[9], [5]])


def test_padding_does_not_change_a_reading():
    reader, features, mask = reader_and_batch()
    padded, alone = reader(features, mask), reader(features[1:, :5], mask[1:, :5])
    torch.testing.assert_close(padded.intent[1], alone.intent[0])
    torch.testing.assert_close(padded.roles[1, :5], alone.roles[0])


def test_torchscript_equals_eager_and_holds_no_device():
    reader, features, mask = reader_and_batch()
    scripted = from_torchscript(to_torchscript(reader), torch.device("cpu"))
    torch.testing.assert_close(tuple(scripted(features, mask)), tuple(reader(features, mask)))
    assert '"cpu"' not in str(scripted.inlined_graph)
