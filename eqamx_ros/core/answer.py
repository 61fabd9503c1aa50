"""The engine's answer to a question, with the objects and gestures that it rests on."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from eqamx_ros.core.boxes import Box
from eqamx_ros.core.terms import Perspective, Role, Status, Task


@dataclass(frozen=True)
class GroundedObject:
    """One object of an answer, as one camera sees it.

    An object that several cameras see has an entry for each, and all have the same `id`.
    """

    id: int
    role: Role
    view: str
    label: str
    color: str  # empty when the camera is grey
    score: float
    box: Box  # in the caller's pixels
    position: tuple[float, float, float] | None = None  # centre, metres, the camera's optical frame
    size: tuple[float, float, float] | None = None  # metres along that frame's axes


@dataclass(frozen=True)
class Gesture:
    """A pointing or gazing ray in one view, in the caller's pixels."""

    view: str
    kind: str  # "point" or "gaze"
    origin: tuple[float, float]
    direction: tuple[float, float]  # unit length
    score: float


@dataclass(frozen=True)
class Answer:
    """The reply to one question. In `objects`, the referent comes first.

    docs/python.md describes each field.
    """

    status: Status
    value: str = ""
    sentence: str = ""
    task: Task | None = None
    perspective: Perspective = Perspective.NEUTRAL
    confidence: float = 0.0
    objects: tuple[GroundedObject, ...] = ()
    gestures: tuple[Gesture, ...] = ()
    question: str = ""
    # What the engine needs to follow on from this answer. Opaque, and never serialized.
    _context: Any = field(default=None, repr=False, compare=False)
    # Of an answer that `ask` has deferred: what gives the whole answer, on any thread.
    _finish: Callable[[], "Answer"] | None = field(default=None, repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The public fields, ready for `json.dumps`."""
        return {
            "question": self.question,
            "status": str(self.status),
            "value": self.value,
            "sentence": self.sentence,
            "task": str(self.task or ""),
            "perspective": str(self.perspective),
            "confidence": self.confidence,
            "objects": [asdict(item) | {"role": str(item.role)} for item in self.objects],
            "gestures": [asdict(item) for item in self.gestures],
        }
