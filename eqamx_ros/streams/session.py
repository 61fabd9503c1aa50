"""Turn a question and the moments that it may be about into exactly one answer."""

from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from eqamx_ros.core.answer import Answer, GroundedObject
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.limits import MAX_QUESTION_CHARACTERS, check_question
from eqamx_ros.core.solid import Mask
from eqamx_ros.core.terms import Role, Status
from eqamx_ros.core.visibility import blind_sentence
from eqamx_ros.streams.decoding import decode_image
from eqamx_ros.streams.frame import Frame, frame_id_of
from eqamx_ros.streams.frame_buffer import Moment
from eqamx_ros.streams.geometry import DepthGeometry, geometry_of
from eqamx_ros.streams.placement import PlacedBox, aligned_box, standing_box
from eqamx_ros.streams.poses import differ
from eqamx_ros.streams.timing import SECOND
from eqamx_ros.streams.transforms import TransformBuffer

if TYPE_CHECKING:
    from eqamx_ros.engine.protocol import AnyEngine

MAX_CONVERSATIONS = 32  # the one silent for longest is forgotten first
CONVERSATION_SECONDS = 120  # after such a pause, "it" no longer means the last referent
_POSES = 8  # whose clarity is remembered: more than one question can be about
_CLEARER_BY = 0.2  # an earlier gesture must beat a later one by this much, or the later one stands


@dataclass(frozen=True)
class AskedQuestion:
    """What was asked, and when. Times are nanoseconds."""

    text: str
    arrival: int  # the receiver's clock
    stamp: int = 0  # the asker's word on when it was asked; zero for none
    conversation: str = ""  # questions that share it follow on from each other; empty stands alone
    target_frame: str = ""  # of the poses; empty for the camera's own
    wants_mask: bool = False  # whether to find the referent's pixels even with no depth


@dataclass(frozen=True)
class Reply:
    """An answer with all that the node publishes beside it: its pictures, mask and 3D boxes."""

    answer: Answer
    moment: Moment | None = None
    images: dict[str, Rgb] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()  # which views were left out, and which gave no positions, and why
    mask: tuple[str, Mask] | None = None  # a view, and the referent's pixels in that camera's own picture
    boxes: tuple[PlacedBox, ...] = ()  # of the objects that one camera places, if the status is `answered`
    no_pose: str = ""  # why there are none, where depth or a target frame promised some

    @property
    def referent_box(self) -> PlacedBox | None:
        """The referent's box, whose pose and points an arm is given, if there is one."""
        return next((box for box in self.boxes if len(box.points)), None)


def failure(question: AskedQuestion, status: Status, reason: str) -> Reply:
    """A reply with this `status`, and `reason` as its sentence, to a question that got no answer."""
    text = question.text[:MAX_QUESTION_CHARACTERS]
    return Reply(Answer(status, sentence=" ".join(reason.split()), question=text))


def refusal(question: AskedQuestion, moments: Sequence[Moment]) -> Reply | None:
    """The reply to a question that is malformed or has no frames; None if the model should answer it."""
    try:
        check_question(question.text)
    except InputError as error:
        return failure(question, Status.REJECTED, str(error))
    if not moments:
        when = "from that time" if question.stamp else "right now"
        return failure(question, Status.NO_IMAGES, f"I have no camera image {when}.")
    return None


def finished(question: AskedQuestion, reply: Reply) -> Reply:
    """A deferred `reply`, completed by the vlm. It touches no session, so any thread may call it."""
    if reply.answer._finish is None:
        return reply
    try:
        whole = reply.answer._finish()
    except Exception as error:  # out of memory, say
        return failure(question, Status.ERROR, f"The vlm failed: {type(error).__name__}: {error}")
    answer = replace(whole, objects=reply.answer.objects, gestures=reply.answer.gestures)  # as mounted
    if whole.status == Status.ANSWERED:
        return replace(reply, answer=answer)
    return Reply(answer, reply.moment, reply.images, reply.warnings)


class Session:
    """Asks the engine, and remembers the conversations and the last scene. Use it from one thread.

    With `defer`, a reply that needs the vlm comes back without its words, for `finished` to complete.
    """

    def __init__(
        self, engine: "AnyEngine", transforms: TransformBuffer | None = None, defer: bool = False
    ) -> None:
        self._asking = {"defer": True} if defer else {}
        self.engine, self.transforms = engine, transforms or TransformBuffer()
        self.perceived: dict[str, Frame] = {}  # what the engine was last given
        self._scene: Any = None
        self._clarity: deque[tuple[Rgb, float]] = deque(maxlen=_POSES)  # by the leading view's thumbnail
        self._conversations: dict[str, tuple[int, Answer]] = {}  # the last answer of each, and its time

    def answer(self, question: AskedQuestion, moments: Sequence[Moment]) -> Reply:
        """Answer about the first of `moments`, or about an earlier one if the gesture was clearer there.

        `moments` is what `FrameBuffer.moments` gave. A failure is a status, never an exception.
        """
        try:
            return refusal(question, moments) or self._reply(question, moments)
        except InputError as error:
            return failure(question, Status.REJECTED, str(error))
        except Exception as error:  # out of memory, say: the next question may well succeed
            self.forget_scene()
            return failure(question, Status.ERROR, f"Inference failed: {type(error).__name__}: {error}")

    def anticipate(self, moment: Moment, thorough: Collection[str] = ()) -> None:
        """Perceive `moment` now, so that a question about it need not. `thorough` is `Engine.observe`'s."""
        self.perceived = moment.frames  # first, so that frames which fail are not tried over and over
        if (sighted := moment.sighted()).frames:
            self._gesture_clarity(sighted)
            pictures = {view: frame.upright() for view, frame in sighted.frames.items()}
            self._scene = self.engine.observe(pictures, previous=self._scene, thorough=thorough)

    def forget_scene(self) -> None:
        """Perceive afresh next time, as after a change of vocabulary."""
        self._scene, self.perceived = None, {}

    def _reply(self, question: AskedQuestion, moments: Sequence[Moment]) -> Reply:
        present, after = moments[0], self._earlier_answer(question)
        if not present.sighted().frames:
            return failure(question, Status.NO_IMAGES, blind_sentence(present.faults))
        # Only a question that needs the gesture looks back: the things in an old frame may since have gone.
        outdone = len(moments) > 1 and self._gesture_clarity(present.sighted()) + _CLEARER_BY < 1
        looks_back = outdone and self.engine.needs_gesture(question.text, after=after)
        answer, reply = self._infer(question, self._clearest(moments) if looks_back else present, after)
        undecided = outdone and not looks_back and answer.status == Status.AMBIGUOUS
        if undecided and (pointed := self._clearest(moments)) is not present:  # "the mug", and there are two
            then = self._infer(question, pointed, after)
            answer, reply = then if then[0].status == Status.ANSWERED else (answer, reply)
        if question.conversation:
            self._conversations.pop(question.conversation, None)
            self._conversations[question.conversation] = (question.arrival, answer)
            if len(self._conversations) > MAX_CONVERSATIONS:
                del self._conversations[next(iter(self._conversations))]
        return reply

    def _clearest(self, moments: Sequence[Moment]) -> Moment:
        """The moment with the clearest pointing. An earlier one must be clearly better to win."""
        best = moments[0]
        for earlier in moments[1:]:
            to_beat = self._gesture_clarity(best.sighted()) + _CLEARER_BY
            if to_beat >= 1:
                break
            if (sighted := earlier.sighted()).frames and self._gesture_clarity(sighted) > to_beat:
                best = earlier
        return best

    def _gesture_clarity(self, moment: Moment) -> float:
        """How clearly somebody points in the leading view, 0 to 1. Recent poses are cached."""
        view, frame = moment.lead
        alike = (at for at, (pose, _) in enumerate(self._clarity) if not differ(pose, frame.thumbnail))
        if (at := next(alike, None)) is None:
            known = frame.thumbnail, self.engine.gesture_clarity({view: frame.upright()})
        else:
            known = self._clarity[at]
            del self._clarity[at]
        self._clarity.appendleft(known)
        return known[1]

    def _infer(self, question: AskedQuestion, whole: Moment, after: Answer | None) -> tuple[Answer, Reply]:
        """The engine's answer, in upright pictures' pixels, and the reply, in the cameras' own."""
        moment = whole.sighted()
        images = {view: decode_image(frame.message) for view, frame in moment.frames.items()}
        warnings = [f"the {view} camera {fault}, so it is left out" for view, fault in whole.faults.items()]
        geometries = {}
        for view, frame in moment.frames.items():
            try:
                if view in moment.depth:
                    info = moment.camera_info.get(view)
                    geometries[view] = geometry_of(frame, images[view], moment.depth[view], info)
            except InputError as error:
                warnings.append(f"the {view} camera gives no positions: {error}")
        self._scene = self.engine.observe(
            {view: frame.camera.mounting.upright(images[view]) for view, frame in moment.frames.items()},
            depth={view: geometry.depth for view, geometry in geometries.items()} or None,
            intrinsics={view: geometry.matrix for view, geometry in geometries.items()} or None,
            previous=self._scene,
        )
        self.perceived = whole.frames
        answer = self.engine.ask(self._scene, question.text, after=after, **self._asking)
        reply = Reply(_as_mounted(answer, moment, images, geometries), moment, images, tuple(warnings))
        if answer.status != Status.ANSWERED or not answer.objects:  # an arm must not go for a guess
            return answer, reply
        return answer, self._placed(question, answer, reply, moment, geometries)

    def _placed(
        self,
        question: AskedQuestion,
        upright: Answer,
        reply: Reply,
        moment: Moment,
        geometries: dict[str, DepthGeometry],
    ) -> Reply:
        """`reply` with the referent's mask and the objects' 3D boxes, from the first camera with depth."""
        objects = reply.answer.objects
        lead = min((item for item in objects if item.id == objects[0].id), key=lambda item: not item.position)
        view, frame, mask = lead.view, moment.frames[lead.view], None
        seen = upright.objects[objects.index(lead)]
        if lead.role is Role.REFERENT and (lead.position or question.wants_mask):
            mask = self.engine.mask(self._scene, seen)
            reply = replace(reply, mask=(view, frame.camera.mounting.own_picture(mask)))
        source, target = frame_id_of(frame.message), question.target_frame.lstrip("/")
        if not (lead.position or target):
            return reply

        def box_of(item: GroundedObject) -> PlacedBox:
            if item is lead and mask is not None:
                return standing_box(item, self.engine.solid(self._scene, seen), geometries[view], source)
            return aligned_box(item, source)

        try:
            if not lead.position:
                raise InputError(f"the {view} camera has no depth of the object; give it aligned depth")
            boxes = [box_of(item) for item in objects if item.view == view and item.position]
            if target not in ("", source):
                matrix = self.transforms.lookup(target, source, frame.stamp)
                boxes = [box.moved(target, matrix) for box in boxes]
        except InputError as error:
            return replace(reply, no_pose=f"no pose in {target or source!r}: {error}")
        return replace(reply, boxes=tuple(boxes))

    def _earlier_answer(self, question: AskedQuestion) -> Answer | None:
        time, answer = self._conversations.get(question.conversation, (0, None))
        return answer if 0 <= question.arrival - time <= CONVERSATION_SECONDS * SECOND else None


def _as_mounted(
    answer: Answer, moment: Moment, images: dict[str, Rgb], geometries: dict[str, DepthGeometry]
) -> Answer:
    """The answer with boxes and rays in each camera's own pixels, and positions in its optical frame."""
    objects, gestures = list(answer.objects), list(answer.gestures)
    for view, frame in moment.frames.items():
        mounting, size = frame.camera.mounting, (images[view].shape[1], images[view].shape[0])
        for at, item in enumerate(objects):
            if item.view == view:
                placed = geometries[view].placed(item) if view in geometries else item
                objects[at] = replace(placed, box=mounting.own_box(item.box, size))
        gestures = [mounting.own_gesture(ray, size) if ray.view == view else ray for ray in gestures]
    return replace(answer, objects=tuple(objects), gestures=tuple(gestures))
