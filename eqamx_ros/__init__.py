"""Embodied question answering: point at something, ask, and get an answer with its object."""

from importlib import import_module
from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

# colcon installs the generated msg and srv packages in another folder of the same name.
__path__ = extend_path(__path__, __name__)

from eqamx_ros.core.answer import Answer, Gesture, GroundedObject
from eqamx_ros.core.errors import EqaError

if TYPE_CHECKING:
    from eqamx_ros.core.images import read_image
    from eqamx_ros.data.dataset import Dataset as Dataset  # not in __all__, as it needs the `train` extra
    from eqamx_ros.engine.engine import Engine
    from eqamx_ros.evaluation.scoring import score

__all__ = ["Answer", "Engine", "EqaError", "Gesture", "GroundedObject", "read_image", "score"]
__version__ = "0.1.0"

# Imported on first use, so that importing our messages does not import torch or OpenCV.
_MODULES = {
    "Dataset": "data.dataset",
    "Engine": "engine.engine",
    "read_image": "core.images",
    "score": "evaluation.scoring",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
