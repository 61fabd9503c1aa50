"""Which of a bag's topics are the cameras, the speech and the expected answers."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.evaluation.bags.reader import Bag
from eqamx_ros.evaluation.replay.cameras import REALSENSE_SDK, camera_of, distinct_cameras, first_frame

IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
TEXT = ("std_msgs/msg/String",)
SPEECH = "/speech_text"
_CAMERA_INFO = ("sensor_msgs/msg/CameraInfo",)
_NODE_OUTPUT = re.compile(r"/eqa/(?!expected)")  # its own picture is no camera, and its sentence no question


@dataclass(frozen=True)
class Source:
    """What a topic gives: the "image", "depth" or camera "info" of a view."""

    kind: str
    view: str

    @property
    def parameter(self) -> str:
        """The node's parameter for such a topic."""
        return f"{self.view}_topic" if self.kind == "image" else f"{self.view}_{self.kind}_topic"


def find_cameras(bag: Bag, given: Mapping[str, str | None], depth: Sequence[str] = ()) -> dict[str, Source]:
    """The camera topics, from `given` views or else unaided. `depth` holds TOPIC or VIEW=TOPIC."""
    views = {view: named(bag, topic, IMAGES, f"--{view}") for view, topic in given.items() if topic}
    for view, topic in views.items():
        if first_frame(bag, topic).is_surely_depth:
            raise refusal(bag, f"{topic} holds depth; give it to --depth, and --{view} a camera's pictures")
    views = views or _guess_views(bag)
    sources = {topic: Source("image", view) for view, topic in views.items()}
    if len(sources) < len(views):
        raise InputError("one topic is given for two views; give each of --ego, --exo and --top its own")
    for option in depth:
        view, _, topic = option.rpartition("=")
        view = view or (next(iter(views)) if len(views) == 1 else "")
        if view not in views:
            raise InputError(f"--depth {option} names no camera in use; write {next(iter(views))}={topic}")
        sources[named(bag, topic, IMAGES, "--depth")] = Source("depth", view)
        if REALSENSE_SDK.match(views[view]):
            raise InputError(
                "the RealSense SDK records depth that is not aligned with the picture; leave --depth out, or "
                "record realsense2_camera's topics with align_depth.enable:=true"
            )
        beside = camera_of(views[view]).rpartition("/")[0] + "/camera_info"
        if beside not in _of_type(bag, _CAMERA_INFO):
            raise refusal(
                bag, f"--depth needs {beside}, which is not in the bag; record it, or leave --depth out"
            )
        sources[beside] = Source("info", view)
    return sources


def find_speech(bag: Bag, labels: str | None) -> str | None:
    """The topic with the node's default name, or else the only one that carries text."""
    texts = [topic for topic in _of_type(bag, TEXT) if topic != labels and not _NODE_OUTPUT.search(topic)]
    texts = [topic for topic in texts if not topic.endswith("_description") and topic != find_labels(bag)]
    texts = [topic for topic in texts if not REALSENSE_SDK.match(topic)]  # its sensors' options
    found = [topic for topic in texts if topic.endswith(SPEECH)] or texts
    return found[0] if len(found) == 1 else None


def find_labels(bag: Bag) -> str | None:
    """The topic of expected answers, such as /eqa/expected or /expected_answer."""
    found = [topic for topic in _of_type(bag, TEXT) if _last_name(topic).startswith("expected")]
    return found[0] if len(found) == 1 else None


def named(bag: Bag, topic: str, types: Collection[str], option: str) -> str:
    """The bag's own spelling of a topic that the user named."""
    known = {name.strip("/"): name for name in _of_type(bag, types)}
    for spelling in (topic.strip("/"), f"{topic.strip('/')}/compressed"):
        if spelling in known:
            return known[spelling]
    kinds = " or ".join(map(_last_name, types))
    raise refusal(bag, f"{bag.path} has no {kinds} messages on {topic}; give {option} a topic that has")


def refusal(bag: Bag, problem: str) -> InputError:
    """An error that lists the bag's topics."""
    topics = sorted(f"{item.topic} ({count} {_last_name(item.type)})" for item, count in bag.counts.items())
    return InputError(f"{problem}. Its topics: {', '.join(topics)}")


def _guess_views(bag: Bag) -> dict[str, str]:
    images = [topic for topic in _of_type(bag, IMAGES) if not _NODE_OUTPUT.search(topic)]
    cameras = distinct_cameras(bag, images)
    if not cameras:
        problem = f"{bag.path} has {'only depth' if images else 'no'} images"
        raise refusal(bag, f"{problem}; record a camera, whose topic --exo can name")
    # /top/image_raw is the node's own name for a view, but /top_camera may be on top of the robot.
    views = _views_by_name(cameras, "/")
    if len(cameras) == 1:
        return views or {"exo": cameras[0]}
    by_word = _views_by_name(cameras, "[/_]")
    if views := (by_word if len(by_word) == len(cameras) else views):
        return views
    cure = f"say which is which with --ego, --exo or --top, as in --exo {cameras[0]}"
    raise refusal(bag, f"{bag.path} has {len(cameras)} cameras; {cure}")


def _views_by_name(cameras: Sequence[str], separators: str) -> dict[str, str]:
    pairs = [(view, topic) for view in VIEWS for topic in cameras if view in re.split(separators, topic)]
    return dict(pairs) if len(dict(pairs)) == len({topic for _, topic in pairs}) == len(pairs) else {}


def _of_type(bag: Bag, types: Collection[str]) -> list[str]:
    return sorted({channel.topic for channel in bag.counts if channel.type in types})


def _last_name(name: str) -> str:
    return name.rpartition("/")[2]
