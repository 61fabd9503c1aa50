"""Turn a question and the moments that it may be about into exactly one answer."""

from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from eqamx_ros.core.answer import Answer
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.limits import MAX_QUESTION_CHARACTERS, check_question
from eqamx_ros.core.terms import Status
from eqamx_ros.streams.decoding import decode_image
from eqamx_ros.streams.depth import camera_matrix, decode_depth, fit_depth
from eqamx_ros.streams.history import Moment
from eqamx_ros.streams.poses import differ
from eqamx_ros.streams.timing import SECOND
from eqamx_ros.streams.track import Frame

if TYPE_CHECKING:
    from eqamx_ros import Engine

MAX_CONVERSATIONS = 32  # the one silent for longest is forgotten first
CONVERSATION_SECONDS = 120  # after such a pause, "it" no longer means the last referent
_POSES = 8  # whose clarity is remembered: more than one question can be about
_CLEARER_BY = 0.2  # an earlier gesture must beat a later one by this much, or the later one stands


@dataclass(frozen=True)
class Question:
    """What was asked, and when. Times are nanoseconds."""

    text: str
    arrival: int  # the receiver's clock
    stamp: int = 0  # the asker's word on when it was asked; zero for none
    conversation: str = ""  # questions that share it follow on from each other; empty stands alone


@dataclass(frozen=True)
class Reply:
    """An answer, with the moment and the decoded pictures that it is about, if any."""

    answer: Answer
    moment: Moment | None = None
    images: dict[str, Rgb] = field(default_factory=dict)


def failure(question: Question, status: Status, reason: str) -> Reply:
    """The reply to a question that the model does not answer."""
    text = question.text[:MAX_QUESTION_CHARACTERS]
    return Reply(Answer(status, sentence=" ".join(reason.split()), question=text))


def refusal(question: Question, moments: Sequence[Moment]) -> Reply | None:
    """The reply that needs no model, if the question is unfit or there is nothing to look at."""
    try:
        check_question(question.text)
    except InputError as error:
        return failure(question, Status.REJECTED, str(error))
    if not moments:
        when = "from that time" if question.stamp else "right now"
        return failure(question, Status.NO_IMAGES, f"I have no camera image {when}.")
    return None


class Answerer:
    """Asks the engine, and remembers the conversations and the last scene. Use it from one thread."""

    def __init__(self, engine: "Engine") -> None:
        self.engine = engine
        self.perceived: dict[str, Frame] = {}  # what the engine was last given
        self._scene: Any = None
        self._clarity: deque[tuple[Rgb, float]] = deque(maxlen=_POSES)  # by the leading view's thumbnail
        self._conversations: dict[str, tuple[int, Answer]] = {}  # the last answer of each, and its time

    def answer(self, question: Question, moments: Sequence[Moment]) -> Reply:
        """Answer from the moment with the clearest gesture. A failure is a status, never an exception."""
        try:
            return refusal(question, moments) or self._infer(question, self._clearest(moments))
        except InputError as error:
            return failure(question, Status.REJECTED, str(error))
        except Exception as error:  # out of memory, say: the next question may well succeed
            self.forget_scene()
            return failure(question, Status.ERROR, f"Inference failed: {type(error).__name__}: {error}")

    def anticipate(self, moment: Moment, thorough: Collection[str] = ()) -> None:
        """Do now what a question about this moment would need. `thorough` is that of `Engine.observe`."""
        self.perceived = moment.frames  # first, so that frames which fail are not tried over and over
        self._gesture_clarity(moment)
        self._scene = self.engine.observe(_decoded(moment), previous=self._scene, thorough=thorough)

    def forget_scene(self) -> None:
        """Perceive afresh next time, as after a change of vocabulary."""
        self._scene, self.perceived = None, {}

    def _clearest(self, moments: Sequence[Moment]) -> Moment:
        best = moments[0]
        for earlier in moments[1:]:
            to_beat = self._gesture_clarity(best) + _CLEARER_BY
            if to_beat >= 1:
                break
            if self._gesture_clarity(earlier) > to_beat:
                best = earlier
        return best

    def _gesture_clarity(self, moment: Moment) -> float:
        view, frame = moment.lead
        alike = (at for at, (pose, _) in enumerate(self._clarity) if not differ(pose, frame.thumbnail))
        if (at := next(alike, None)) is None:
            known = frame.thumbnail, self.engine.gesture_clarity({view: decode_image(frame.message)})
        else:
            known = self._clarity[at]
            del self._clarity[at]
        self._clarity.appendleft(known)
        return known[1]

    def _infer(self, question: Question, moment: Moment) -> Reply:
        images = _decoded(moment)
        depth, intrinsics = _geometry(moment, images)
        self._scene = self.engine.observe(
            images, depth=depth or None, intrinsics=intrinsics or None, previous=self._scene
        )
        self.perceived = moment.frames
        answer = self.engine.ask(self._scene, question.text, after=self._earlier_answer(question))
        if question.conversation and answer.status != Status.UNSUPPORTED:
            self._conversations.pop(question.conversation, None)
            self._conversations[question.conversation] = (question.arrival, answer)
            if len(self._conversations) > MAX_CONVERSATIONS:
                del self._conversations[next(iter(self._conversations))]
        return Reply(answer, moment, images)

    def _earlier_answer(self, question: Question) -> Answer | None:
        time, answer = self._conversations.get(question.conversation, (0, None))
        return answer if 0 <= question.arrival - time <= CONVERSATION_SECONDS * SECOND else None


def _decoded(moment: Moment) -> dict[str, Rgb]:
    return {view: decode_image(frame.message) for view, frame in moment.frames.items()}


def _geometry(moment: Moment, images: dict[str, Rgb]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Depth and camera matrix, at the picture's size, of each view that has both."""
    depths, matrices = {}, {}
    for view in (view for view in moment.depth if view in moment.camera_info):
        height, width = images[view].shape[:2]
        depth = fit_depth(decode_depth(moment.depth[view].message), height, width)
        matrix = camera_matrix(moment.camera_info[view], height, width)
        if depth is not None and matrix is not None:
            depths[view], matrices[view] = depth, matrix
    return depths, matrices
