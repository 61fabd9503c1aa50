"""The GPU's path, without a GPU: its values on the CPU, and its traffic on torch's meta device."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import torch
from support.shallow import shallow_towers
from support.shipped import demo_lines, engine, first_scene, images_of
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from eqamx_ros import Engine
from eqamx_ros.core.resources import resource
from eqamx_ros.core.writer import write_program
from eqamx_ros.engine.gestures import GestureFinder
from eqamx_ros.engine.loading import open_model
from eqamx_ros.engine.padding import STEP_COUNTS, padded
from eqamx_ros.model.encoders import cuda_graphs
from eqamx_ros.model.encoders.pixels import resize
from eqamx_ros.model.torchscript import unprofiled

CPU, META = torch.device("cpu"), torch.device("meta")
IMAGES = {view: resize(rgb, 320, 240) for view, rgb in images_of(demo_lines()[0]).items() if view != "top"}
QUESTION = "where is the kazoo"  # its name is new to the engine


def stand_in_capture(run, device):
    """Like a CUDA graph, it reads and writes the same buffers for ever."""
    result = run()
    return result, lambda: [old.copy_(new) for old, new in zip(result.buffers, run().buffers, strict=True)]


class NothingFromTheHost(TorchDispatchMode):
    """Refuses what a capture does: any copy from the host's memory."""

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        given = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, Tensor) and leaf.dim()]
        assert not any(tensor.is_cpu for tensor in given), f"{operation} takes a tensor of the host's"
        assert "lift_fresh" not in str(operation) or not given, "a tensor is made from a list"
        return operation(*args, **(kwargs or {}))


def shallow_engine(device, backend):
    with shallow_towers():
        model = open_model(resource("models"), CPU, None, eager=True)
        for name, part in model.network.named_children():
            part.to(CPU if name in ("question_reader", "cohort") else device)
        settings = model.config.settings
        settings = replace(settings, budget=replace(settings.budget, detector=120, namer=48))
        made = Engine(model._replace(config=replace(model.config, settings=settings)), device, backend)
        made.lexicon.words(["warm-up"])
        return made


def test_a_scene_waits_for_the_device_once_and_a_question_twice_and_their_graphs_never(monkeypatch):
    """The meta device holds no values, so any read but a `download` fails. Those get the CPU's values."""
    recorded, captured, download = [], [], cuda_graphs.download

    def record(buffers):
        recorded.append([buffer.clone() for buffer in download(buffers)])
        return recorded[-1]

    def strict_capture(run, device):
        captured.append(run)
        with NothingFromTheHost(), monkeypatch.context() as patch:
            patch.setattr(torch, "tensor", None)  # on the meta device, these two skip their copy
            patch.setattr(Tensor, "new_tensor", None)
            return run(), lambda: None

    monkeypatch.setattr("eqamx_ros.engine.verdict._crops_wanted", lambda *_: {0: 1})
    monkeypatch.setattr(cuda_graphs, "is_gpu", lambda _: True)
    monkeypatch.setattr(cuda_graphs, "download", record)
    eager = shallow_engine(CPU, "plain")
    scene = eager.observe(IMAGES)
    assert len(recorded) == 1
    assert eager.observe(IMAGES, previous=scene).objects is scene.objects
    expected = eager.ask(scene, QUESTION)
    assert len(recorded) == 1 + 2

    monkeypatch.setattr(cuda_graphs, "download", lambda _: recorded.pop(0))
    monkeypatch.setattr(cuda_graphs, "capture", strict_capture)
    graphed = shallow_engine(META, "float16")
    assert graphed.ask(graphed.observe(IMAGES), QUESTION) == expected
    assert not recorded
    assert len(captured) == 5  # the two text towers, the scene, the program and the crops


def test_taking_every_close_up_in_batches_gives_the_gestures_of_taking_only_those_that_count():
    finder = GestureFinder(engine().network, engine().encoders.patches, engine().settings.close_ups)
    views = ["exo", "ego"]
    pictures = [first_scene().frames[view].rgb for view in views]
    maps = finder.glance(torch.stack(engine().encoders.patches.encode_views(pictures)))
    expected = [first_scene().poses[view][0].gesture for view in views]
    found = finder.find([torch.from_numpy(rgb) for rgb in pictures], maps)
    found, expected = (
        [each._replace(presence=each.presence.sigmoid(), aimed=each.aimed.sigmoid()) for each in gestures]
        for gestures in (found, expected)
    )
    torch.testing.assert_close(found, expected, atol=0.05, rtol=0.02)


@pytest.mark.parametrize("question", ["what is that", "how many red things are left of the pitcher"])
def test_padding_a_program_leaves_its_outcome_as_it_was(question):
    objects = first_scene().objects
    program = engine().solver(first_scene()).tensors(write_program(engine().read(question)[0]))
    with torch.no_grad(), unprofiled():
        short, long = (engine().network.answer(objects, each) for each in (program, padded(program, 11)))
    assert len(long.tallied.filled) == STEP_COUNTS[-1]
    torch.testing.assert_close([long[1:], long.tallied[:9]], [short[1:], short.tallied[:9]])


def described(pair, flag):
    return [pair[0] * pair[1], (pair[1].sum() > 0) ^ flag]


def test_a_replayer_captures_each_shape_once_and_keeps_its_callers_apart(monkeypatch):
    captured, together = [], threading.Barrier(4)
    monkeypatch.setattr(cuda_graphs, "capture", lambda *given: captured.append(1) or stand_in_capture(*given))
    replayer = cuda_graphs.Replayer(described, CPU, "float16", to_host=False)
    calls = [((torch.randn(2, at % 2 + 1), torch.tensor([at - 9])), torch.tensor(True)) for at in range(40)]

    def call(arguments):
        together.wait()
        return replayer(*arguments)

    with torch.inference_mode():
        replayer(*calls[0])
    with ThreadPoolExecutor(4) as threads:
        torch.testing.assert_close(list(threads.map(call, calls)), [described(*each) for each in calls])
    assert len(captured) == 2


def test_a_failed_capture_warns_once_and_runs_eagerly(monkeypatch):
    def failing_capture(run, device):
        raise RuntimeError("operation not permitted when stream is capturing")

    monkeypatch.setattr(cuda_graphs, "capture", failing_capture)
    replayer = cuda_graphs.Replayer(torch.neg, CPU, "float16")
    with pytest.warns(UserWarning, match="cannot capture") as notices:
        assert [float(replayer(torch.tensor(value))) for value in (1.0, 2.0)] == [-1, -2]
    assert len(notices) == 1


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.filterwarnings("error:cannot capture")
def test_on_cuda_the_graphs_answer_the_demo_as_eager_float32_does():
    graphed, plain = (Engine.load(device="cuda", backend=name) for name in ("float16", "plain"))
    graphed.warm_up()
    for line in demo_lines():
        answers = [each.ask(each.observe(images_of(line)), line["question"]) for each in (graphed, plain)]
        assert len({(answer.status, answer.value) for answer in answers}) == 1
