"""Find which of a bag's topics are the cameras, the speech and the expected answers."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.mounting import Mounting
from eqamx_ros.core.terms import LENSES, ROTATIONS, VIEWS
from eqamx_ros.evaluation.bags.reader import Bag
from eqamx_ros.streams.decoding import check_image, is_compressed
from eqamx_ros.streams.frame import CameraSetup

IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
TEXT = ("std_msgs/msg/String",)
SPEECH = "/speech_text"
_CAMERA_INFO = ("sensor_msgs/msg/CameraInfo",)
_NODE_OUTPUT = re.compile(r"/eqa/(?!expected)")  # its own picture is no camera, and its sentence no question

# The SDK's recorder names a stream /device_0/sensor_1/Color_0/image/data.
_REALSENSE_SDK = re.compile(r"/?(?P<device>device_\d+)/sensor_\d+/(?P<stream>[^/_]*)")
# image_transport publishes TOPIC once more as TOPIC/NAME for each plugin that is installed.
_TRANSPORT = re.compile(
    r"/(raw|compressed\w*|zstd|theora|ffmpeg|foxglove|[hx]26[45]|nitros|svtav1|qoi|zdepth|webp|avif)$"
)


@dataclass(frozen=True)
class CameraTopic:
    """What a topic carries for a view. `kind` is "image", "depth" or "info"."""

    kind: str
    view: str

    @property
    def parameter(self) -> str:
        """The node's parameter for such a topic."""
        return f"{self.view}_topic" if self.kind == "image" else f"{self.view}_{self.kind}_topic"


def find_cameras(
    bag: Bag, given: Mapping[str, str | None], depth: Sequence[str] = ()
) -> dict[str, CameraTopic]:
    """The topics to read and what each carries. `given` names image topics by view, or they are guessed.

    Each of `depth` is TOPIC or VIEW=TOPIC.
    """
    views = {view: named(bag, topic, IMAGES, f"--{view}") for view, topic in given.items() if topic}
    for view, topic in views.items():
        if _first_frame(bag, topic).is_surely_depth:
            raise refusal(bag, f"{topic} holds depth; give it to --depth, and --{view} a camera's pictures")
    views = views or _guess_views(bag)
    sources = {topic: CameraTopic("image", view) for view, topic in views.items()}
    if len(sources) < len(views):
        raise InputError("one topic is given for two views; give each of --ego, --exo and --top its own")
    for option in depth:
        view, topic = _view_and_value("--depth", option, views)
        sources[named(bag, topic, IMAGES, "--depth")] = CameraTopic("depth", view)
        if _REALSENSE_SDK.match(views[view]):
            raise InputError(
                "the RealSense SDK records depth that is not aligned with the picture; leave --depth out, or "
                "record realsense2_camera's topics with align_depth.enable:=true"
            )
        beside = _camera_of(views[view]).rpartition("/")[0] + "/camera_info"
        if beside not in _of_type(bag, _CAMERA_INFO):
            raise refusal(
                bag, f"--depth needs {beside}, which is not in the bag; record it, or leave --depth out"
            )
        sources[beside] = CameraTopic("info", view)
    return sources


def find_speech(bag: Bag, labels: str | None) -> str | None:
    """The topic with the node's default name for speech, or else the only text topic but for `labels`."""
    texts = [topic for topic in _of_type(bag, TEXT) if topic != labels and not _NODE_OUTPUT.search(topic)]
    texts = [topic for topic in texts if not topic.endswith("_description") and topic != find_labels(bag)]
    texts = [topic for topic in texts if not _REALSENSE_SDK.match(topic)]  # its sensors' options
    found = [topic for topic in texts if topic.endswith(SPEECH)] or texts
    return found[0] if len(found) == 1 else None


def find_labels(bag: Bag) -> str | None:
    """The topic of expected answers, such as /eqa/expected or /expected_answer."""
    found = [topic for topic in _of_type(bag, TEXT) if _last_name(topic).startswith("expected")]
    return found[0] if len(found) == 1 else None


def named(bag: Bag, topic: str, types: Collection[str], option: str) -> str:
    """The bag's own spelling of a `topic` that the user gave to `option`. It must have one of `types`."""
    known = {name.strip("/"): name for name in _of_type(bag, types)}
    for spelling in (topic.strip("/"), f"{topic.strip('/')}/compressed"):
        if spelling in known:
            return known[spelling]
    kinds = " or ".join(map(_last_name, types))
    raise refusal(bag, f"{bag.path} has no {kinds} messages on {topic}; give {option} a topic that has")


def refusal(bag: Bag, problem: str) -> InputError:
    """An InputError that states `problem`, and then lists the bag's topics."""
    topics = sorted(f"{item.topic} ({count} {_last_name(item.type)})" for item, count in bag.counts.items())
    return InputError(f"{problem}. Its topics: {', '.join(topics)}")


def _guess_views(bag: Bag) -> dict[str, str]:
    images = [topic for topic in _of_type(bag, IMAGES) if not _NODE_OUTPUT.search(topic)]
    cameras = _distinct_cameras(bag, images)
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


@dataclass(frozen=True)
class _FirstFrame:
    """What a topic's first message tells of the topic."""

    encoding: str = ""  # or the format of a compressed image
    frame_id: str = ""
    compressed: bool = False
    readable: bool = False

    @property
    def is_surely_depth(self) -> bool:
        """Whether its encoding is one that only depth images have."""
        return bool(re.search("32FC1|compressedDepth|Z16", self.encoding))


def _first_frame(bag: Bag, topic: str) -> _FirstFrame:
    """Look at an image topic's first message."""
    try:
        image = next(bag.messages([topic])).deserialize()
        compressed = is_compressed(image)
        encoding = image.format if compressed else image.encoding
    except (InputError, StopIteration, AttributeError):  # the last, if the topic has another type too
        return _FirstFrame()
    try:
        check_image(image)
    except InputError:
        return _FirstFrame(encoding, image.header.frame_id, compressed)
    return _FirstFrame(encoding, image.header.frame_id, compressed, readable=True)


def _camera_of(topic: str) -> str:
    """The topic without the name of its image transport."""
    return _TRANSPORT.sub("", topic) or topic


def _distinct_cameras(bag: Bag, topics: Sequence[str]) -> list[str]:
    """One of the image `topics` for each camera: one that can be decoded, and of those the raw one.

    Depth is no camera, and neither is a RealSense's infrared when its colour was recorded too.
    """
    frames = {topic: _first_frame(bag, topic) for topic in topics}
    twins: dict[str, list[str]] = {}
    for topic in topics:
        twins.setdefault(_camera(topic, frames), []).append(topic)
    best = [
        min(group, key=lambda topic: (not frames[topic].readable, frames[topic].compressed))
        for group in twins.values()
    ]
    cameras = [topic for topic in best if not _is_depth(topic, frames[topic])]
    streams = {topic: match for topic in cameras if (match := _REALSENSE_SDK.match(topic))}
    in_colour = {match["device"] for match in streams.values() if match["stream"] == "Color"}
    spare = [
        topic
        for topic, match in streams.items()
        if match["device"] in in_colour and match["stream"] != "Color"
    ]
    return sorted(set(cameras) - set(spare))


def _camera(topic: str, frames: dict[str, _FirstFrame]) -> str:
    """The base topic of the camera that `topic` belongs to.

    A transport that is not known by name is compressed, lies below its camera's topic, and has its
    `frame_id`.
    """
    parent, frame = topic.rpartition("/")[0], frames[topic]
    relatives = [frames[other] for other in frames if _camera_of(other) == parent]
    if frame.compressed and any(frame.frame_id == other.frame_id for other in relatives):
        return parent
    return _camera_of(topic)


def _is_depth(topic: str, frame: _FirstFrame) -> bool:
    """Whether a topic holds depth. Its name is not enough, since a colour topic's often says "depth" too."""
    may_be_depth = "16" in frame.encoding or (frame.compressed and not frame.readable)
    return (
        frame.is_surely_depth
        or topic.endswith("/compressedDepth")
        or (may_be_depth and "depth" in topic.lower())
    )


def camera_setup(
    topics: Mapping[str, str], rotation: Sequence[str], mirrored: Sequence[str], lens: Sequence[str]
) -> dict[str, CameraSetup]:
    """Each view's mounting and lens, from the options `--rotation`, `--mirrored` and `--lens`.

    `topics` is by view. Each of `rotation` and `lens` is VALUE or VIEW=VALUE, and each of `mirrored` is a
    view.
    """
    degrees = _by_view("--rotation", rotation, [*map(str, ROTATIONS)], topics)
    lenses = _by_view("--lens", lens, LENSES, topics)
    if unknown := set(mirrored) - topics.keys():
        raise InputError(f"--mirrored {min(unknown)} names no camera in use; give {' or '.join(topics)}")
    return {
        view: CameraSetup.on(
            topic, Mounting(int(degrees.get(view, 0)), view in mirrored), lenses.get(view, "auto")
        )
        for view, topic in topics.items()
    }


def _by_view(
    name: str, options: Sequence[str], choices: Sequence[str], views: Collection[str]
) -> dict[str, str]:
    values = dict(_view_and_value(name, option, views) for option in options)
    if unknown := set(values.values()) - set(choices):
        raise InputError(f"{name} cannot be {min(unknown)}; give one of {', '.join(choices)}")
    return values


def _view_and_value(name: str, option: str, views: Collection[str]) -> tuple[str, str]:
    """Split an option written as VIEW=VALUE. With only one of `views` in use, VALUE alone is enough."""
    view, _, value = option.rpartition("=")
    view = view or (next(iter(views)) if len(views) == 1 else "")
    if view not in views:
        raise InputError(f"{name} {option} names no camera in use; write {next(iter(views))}={value}")
    return view, value
