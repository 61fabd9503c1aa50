"""Import one small module of a package that is slow to import as a whole."""

from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any


def import_alone(name: str) -> Any:
    """The module `name`, such as "onnx.onnx_ml_pb2", without running the packages above it.

    It must import nothing from them. If a release has moved it, this is its package, which exports the same.
    """
    top, *middle, last = name.split(".")
    package: Any = find_spec(top)
    folders = [str(Path(root, *middle)) for root in package.submodule_search_locations] if package else []
    spec: Any = PathFinder.find_spec(last, folders)
    if spec is None:
        return import_module(name.rpartition(".")[0])
    spec.loader.exec_module(module := module_from_spec(spec))
    return module
