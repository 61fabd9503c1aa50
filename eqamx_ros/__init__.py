"""Embodied question answering: point at something, ask, and get an answer with its object."""

from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

# colcon installs the generated msg and srv packages in another folder of the same name.
__path__ = extend_path(__path__, __name__)

from eqamx_ros.core.answer import Answer, Gesture, GroundedObject
from eqamx_ros.core.errors import EqaError

if TYPE_CHECKING:
    from eqamx_ros.engine.engine import Engine

__all__ = ["Answer", "Engine", "EqaError", "Gesture", "GroundedObject"]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    # Lazy, so that importing our messages does not import torch.
    if name == "Engine":
        from eqamx_ros.engine.engine import Engine

        return Engine
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
