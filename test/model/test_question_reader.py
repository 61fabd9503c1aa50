import torch

from eqamx_ros.model.reader import SLOTS, QuestionReader
from eqamx_ros.model.sentence_encoder import FEATURES
from eqamx_ros.model.torchscript import from_torchscript, to_torchscript


def reader_and_batch():
    torch.manual_seed(0)
    return QuestionReader().eval(), torch.randn(2, 9, FEATURES), torch.arange(9) < torch.tensor([[9], [5]])


def test_padding_does_not_change_a_reading():
    reader, features, mask = reader_and_batch()
    padded, alone = reader(features, mask), reader(features[1:, :5], mask[1:, :5])
    for slot in SLOTS:
        torch.testing.assert_close(padded[slot][1], alone[slot][0])
    torch.testing.assert_close(padded["tags"][1, :5], alone["tags"][0])


def test_torchscript_equals_eager_and_holds_no_device():
    reader, features, mask = reader_and_batch()
    scripted = from_torchscript(to_torchscript(reader), torch.device("cpu"))
    torch.testing.assert_close(scripted(features, mask), reader(features, mask))
    assert '"cpu"' not in str(scripted.inlined_graph)
