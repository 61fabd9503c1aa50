"""A model as `torch.export` programs: a file for each frozen tower, each reader, and the two calls."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.export import Dim, ExportedProgram
from torch.utils._pytree import tree_flatten, tree_leaves, tree_unflatten

from eqamx_ros.core.errors import ModelError
from eqamx_ros.core.files import atomic_path, write_atomically
from eqamx_ros.model.encoders.dino import PATCH_DIM
from eqamx_ros.model.encoders.minilm import FEATURES
from eqamx_ros.model.encoders.towers import TOWERS, Towers
from eqamx_ros.model.network import Network, ProgramTensors, Views
from eqamx_ros.model.objects import SceneObjects

Call = tuple[Any, ...]  # the arguments of one

_TOLERANCE = 1e-3
_QUESTION_TOKENS = 48  # torch.export fixes an LSTM's length, so questions are padded to this one
_TEXTS = (["a mug", "two tall red candles"], ["what is it", "a cup", "is that"])
_GRIDS = ((2, 6, 8), (1, 7, 5))  # batch, rows and columns


def reader_programs(network: Network) -> Iterator[tuple[str, ExportedProgram]]:
    """The question reader, and the three readers of the speaker, which take patch features of any grid."""
    random = torch.Generator().manual_seed(0)
    words = (
        torch.randn(1, _QUESTION_TOKENS, FEATURES, generator=random),
        torch.arange(_QUESTION_TOKENS)[None] < 7,
    )
    yield "parts/read_question", _export("read_question", network.question_reader, [words])
    grids = [(torch.randn(1, PATCH_DIM, rows, columns, generator=random),) for _, rows, columns in _GRIDS]
    for part in ("gesture", "hand", "face"):
        yield f"parts/read_{part}", _export(f"read_{part}", network.get_submodule(f"{part}_reader"), grids)


def call_programs(
    network: Network, views: Views, objects: SceneObjects, programs: Sequence[ProgramTensors]
) -> Iterator[tuple[str, ExportedProgram]]:
    """`perceive` and `answer` for the number of cameras in `views`. All their shapes are fixed."""
    cameras = len(views.view)
    yield f"network/perceive_{cameras}", _export("perceive", network.perceive, [(views,)], fixed=True)
    calls = [(objects, program) for program in programs]
    yield f"network/answer_{cameras}", _export("answer", network.answer, calls, fixed=True)


def tower_programs(towers: Towers, names: Sequence[str]) -> Iterator[tuple[str, ExportedProgram]]:
    """Each named tower as a program, which takes a batch of uint8 pictures or of token ids."""
    for name in names:
        tower = towers.tower(name)
        if TOWERS[name].load_tokenizer is None:
            shapes = [
                (n, rows * tower.stem.patch, columns * tower.stem.patch, 3) for n, rows, columns in _GRIDS
            ]
            yield f"towers/{name}", _export(name, tower, [(_pattern(shape),) for shape in shapes])
        else:
            tokenizer = towers.tokenizer(name)
            ids = [torch.tensor([text.ids for text in tokenizer.encode_batch(texts)]) for texts in _TEXTS]
            yield (
                f"towers/{name}",
                _export(name, tower, [(x, x > 0) if name == "sentences" else (x,) for x in ids]),
            )


def write_programs(
    out: Path, programs: Iterator[tuple[str, ExportedProgram]], texts: Mapping[str, str]
) -> None:
    """Save the programs into `out`, one at a time since together they are large, and then the texts."""
    for name, program in programs:
        with atomic_path(out / f"{name}.pt2") as partial, partial.open("wb") as file:
            torch.export.save(program, file)
    for name, text in texts.items():
        write_atomically(out / name, text)


class _Flat(nn.Module):
    """Takes and gives plain tensors, so that loading a program needs none of our types."""

    def __init__(self, part: Any, structure: Any) -> None:
        super().__init__()
        self.owner = getattr(part, "__self__", part)
        self._method, self._structure = getattr(part, "__name__", "forward"), structure

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(tree_leaves(getattr(self.owner, self._method)(*tree_unflatten(inputs, self._structure))))


@torch.no_grad()
def _export(name: str, part: Any, calls: Sequence[Call], fixed: bool = False) -> ExportedProgram:
    """Traced on the largest call, and checked on all. Unless `fixed`, every size is left free that can be."""
    example, structure = tree_flatten(max(calls, key=lambda call: sum(x.numel() for x in tree_leaves(call))))
    module = _Flat(part, structure).eval()
    free: list[Any] = [
        [Dim.AUTO if size > 1 and not fixed else Dim.STATIC for size in x.shape] for x in example
    ]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            example = [x.clone(memory_format=torch.contiguous_format) for x in example]
            program = torch.export.export(module, tuple(example), dynamic_shapes=(tuple(free),))
        run = program.module()
        for inputs in map(tree_leaves, calls):
            torch.testing.assert_close(run(*inputs), module(*inputs), atol=_TOLERANCE, rtol=_TOLERANCE)
    except Exception as error:  # the tracer has many classes of error
        cause = f"{type(error).__name__}: {' '.join(str(error).split())[:160]}"
        raise ModelError(
            f"torch {torch.__version__} cannot export {name} ({cause}); upgrade torch, or use --format bundle"
        ) from error
    for node in program.graph.nodes:
        node.meta.pop("stack_trace", None)  # it would hold the paths of this machine
    return program


def _pattern(shape: tuple[int, ...]) -> Tensor:
    return torch.randint(256, shape, dtype=torch.uint8, generator=torch.Generator().manual_seed(0))
