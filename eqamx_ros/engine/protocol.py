"""What `Engine.load` returns: the calls that the grounded engine and the paper's have in common."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Protocol

from eqamx_ros.core.answer import Answer, GroundedObject
from eqamx_ros.core.boxes import Box, Floats
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.solid import Mask, Solid


class AnyEngine(Protocol):
    """What the node and the commands need of an engine. `Engine` documents each method.

    A scene is understood only by the engine that observed it.
    """

    device: str
    backend: str
    min_confidence: float

    def set_vocabulary(self, path: Path | str | None) -> None: ...

    def warm_up(self) -> None: ...

    def observe(
        self,
        images: Mapping[str, Rgb],
        *,
        depth: Mapping[str, Floats] | None = None,
        intrinsics: Mapping[str, Floats] | None = None,
        previous: Any = None,
        thorough: Collection[str] = (),
    ) -> Any: ...

    def ask(
        self, scene: Any, question: str, *, after: Answer | None = None, defer: bool = False
    ) -> Answer: ...

    def mask(self, scene: Any, item: GroundedObject) -> Mask: ...

    def solid(self, scene: Any, item: GroundedObject) -> Solid | None: ...

    def remember(self, name: str, rgb: Rgb, box: Box) -> None: ...

    def forget(self, name: str) -> bool: ...

    def gesture_clarity(self, images: Mapping[str, Rgb]) -> float: ...

    def needs_gesture(self, question: str, *, after: Answer | None = None) -> bool: ...
