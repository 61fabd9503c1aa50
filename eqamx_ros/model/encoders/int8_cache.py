"""Keep each tower's int8 graphs on disk, so that only the first start reads and converts its blocks."""

import json
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from eqamx_ros.core.files import atomic_path
from eqamx_ros.core.resources import cache_folder
from eqamx_ros.model.encoders.onnx_graph import Graph

_MODEL = "model"  # beside the weights of a graph
_UNUSABLE = (OSError, RuntimeError, SafetensorError, KeyError, TypeError, ValueError)


def cached_graphs(tower: str, source: Path, convert: Callable[[], Iterable[Graph]]) -> list[Graph]:
    """What `convert` makes of the weights in the file `source`.

    A tower has one file, which is replaced if it is damaged, or was made from other weights or by other code.
    """
    name, origin = f"int8/{tower}.safetensors", _origin(source)
    with suppress(*_UNUSABLE):
        return _read(cache_folder() / name, origin)
    graphs = list(convert())
    with suppress(*_UNUSABLE):  # a full or read-only disk, or no home, costs only time
        _write(cache_folder() / name, origin, graphs)
    return graphs


def _origin(source: Path) -> str:
    status = source.stat()
    code = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))
    return json.dumps([str(source.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns, code])


def _read(path: Path, origin: str) -> list[Graph]:
    with safe_open(path, "pt") as file:  # torch's tensors are mapped, where NumPy's would be copied
        notes, names = file.metadata(), file.keys()
        if notes["origin"] != origin:
            raise ValueError(f"{path} is stale")
        arrays = {name: file.get_tensor(name).numpy() for name in names}
    if notes["checksum"] != _checksum(arrays):
        raise ValueError(f"{path} is damaged")
    parts: dict[int, dict[str, np.ndarray]] = {}
    for key, array in arrays.items():
        index, name = key.split("/")
        parts.setdefault(int(index), {})[name] = array
    return [Graph(part.pop(_MODEL).tobytes(), part) for _, part in sorted(parts.items())]


def _write(path: Path, origin: str, graphs: Sequence[Graph]) -> None:
    arrays = {
        f"{index}/{name}": array
        for index, graph in enumerate(graphs)
        for name, array in (graph.weights | {_MODEL: np.frombuffer(graph.model, np.uint8)}).items()
    }
    with atomic_path(path) as partial:
        save_file(arrays, partial, {"origin": origin, "checksum": _checksum(arrays)})


def _checksum(arrays: dict[str, np.ndarray]) -> str:
    total = 0
    for name, array in sorted(arrays.items()):
        total = zlib.crc32(array.data, zlib.crc32(f"{name}{array.shape}{array.dtype}".encode(), total))
    return str(total)
