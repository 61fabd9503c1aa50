"""One answer beside what was expected of it, and the rules that call it right."""

import re
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from eqamx_ros.core.answer import Answer, GroundedObject
from eqamx_ros.core.boxes import MATCH_IOU, iou
from eqamx_ros.core.nouns import singular
from eqamx_ros.core.terms import Role, Status
from eqamx_ros.data.questions import Expectation, spell_answer

NO_TASK = "other"
_COMMAND = "CMD"  # the task whose value is the verb that was spoken
_ASKS_FOR_A_PLACE = re.compile(
    r"\b(where(abouts|s)?|find|locate|(look|search) for|show (me|us)|point (to|out))\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Prediction:
    """An answer with its question's labels. Each verdict is None where the labels do not decide it."""

    answer: Answer
    expected: Expectation
    scene: str  # questions that share it are resampled together
    cameras: tuple[str, ...]
    latency: float | None = None  # seconds from question to answer; None when none came
    perception: float | None = None  # seconds that `observe` took, on the question that paid for it
    time: float | None = None  # seconds from the start of the bag
    aside: bool = False  # one of a dataset's ambiguous questions, which accuracy leaves out
    pose: dict[str, Any] | None = (
        None  # the referent's frame, position and orientation, from a bag with depth
    )

    def __post_init__(self) -> None:
        # The context holds a whole scene, and a long run keeps every prediction.
        object.__setattr__(self, "answer", replace(self.answer, _context=None, _finish=None))

    @property
    def task(self) -> str:
        """The labelled task, or else the one that the model took the question for."""
        return self.expected.task or str(self.answer.task or NO_TASK)

    @property
    def said(self) -> str:
        """The value when answered, or else the status."""
        answer = self.answer
        return spell_answer(answer.value) if answer.status == Status.ANSWERED else str(answer.status)

    @property
    def wanted(self) -> str:
        """The canonical answer, or else the expected status."""
        return self.expected.answers[0] if self.expected.answers else str(self.expected.status or "")

    @property
    def referent(self) -> list[GroundedObject]:
        """The referent in each view that sees it. Of several candidates, the first is the best guess."""
        objects = self.answer.objects
        first = next((item for item in objects if item.role in (Role.REFERENT, Role.CANDIDATE)), None)
        return [item for item in objects if first and item.id == first.id]

    @cached_property
    def overlap(self) -> float | None:
        """IoU of the referent with the expected box."""
        if self.expected.box is None:
            return None
        boxes = [item.box for item in self.referent if item.view == self.expected.view]
        return float(iou(boxes[0], self.expected.box)[0, 0]) if boxes else 0.0

    @cached_property
    def value_right(self) -> bool | None:
        """Whether the value is an accepted one, or a list of just those, whatever the status and the box."""
        if not self.expected.answers:
            return None
        listed = set(map(spell_answer, self.answer.value.split(", ")))
        return spell_answer(self.answer.value) in self.expected.answers or listed == set(
            self.expected.answers
        )

    @cached_property
    def box_decides(self) -> bool:
        """Whether an expected box must be right for the answer to be, because the value shows too little.

        So it is when no value is expected, when a place is asked for or a command given, and when an
        accepted value only repeats the question, as "drill" does in "which is the drill".
        """
        if self.expected.box is None:
            return False
        asked = _nouns(self.answer.question)
        return (
            not self.expected.answers
            or self.task == _COMMAND
            or bool(_ASKS_FOR_A_PLACE.search(self.answer.question))
            or any(noun in asked for answer in self.expected.answers for noun in _nouns(answer)[-1:])
        )

    @property
    def guess_right(self) -> bool | None:
        """Whether the value is right, and the box where it decides, whatever the status."""
        if self.box_decides:
            return self.value_right is not False and (self.overlap or 0) > MATCH_IOU
        return self.value_right

    @property
    def grounded(self) -> bool | None:
        """Whether both the status and the box are right."""
        if self.overlap is None:
            return None
        return self.answer.status == self.expected.status and self.overlap > MATCH_IOU

    @property
    def right(self) -> bool | None:
        """Whether the status is right, and with it the value, and the box where it decides."""
        if self.expected.status is None:
            return None
        if self.expected.may_decline and self.answer.status != Status.ANSWERED:
            return True
        return self.answer.status == self.expected.status and self.guess_right is not False

    def to_dict(self) -> dict[str, Any]:
        """The answer's fields, then the labels and verdicts, ready for `json.dumps`."""
        return self.answer.to_dict() | {
            "time": self.time,
            "pose": self.pose,
            "scene": self.scene,
            "cameras": list(self.cameras),
            "expected": {name: value for name, value in asdict(self.expected).items() if value},
            "right": self.right,
            "iou": self.overlap,
            "aside": self.aside,
        }


def _nouns(text: str) -> list[str]:
    """Each word in lower case and in the singular."""
    return [singular(word) for word in re.findall(r"\w+", text.casefold())]
