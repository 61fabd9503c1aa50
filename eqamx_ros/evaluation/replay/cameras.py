"""How many cameras a bag's image topics stand for, and the best topic of each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from eqamx_ros.core.errors import InputError
from eqamx_ros.evaluation.bags.reader import Bag
from eqamx_ros.streams.decoding import check_image, is_compressed

# The SDK's recorder names a stream /device_0/sensor_1/Color_0/image/data.
REALSENSE_SDK = re.compile(r"/?(?P<device>device_\d+)/sensor_\d+/(?P<stream>[^/_]*)")
# image_transport publishes TOPIC once more as TOPIC/NAME for each plugin that is installed.
_TRANSPORT = re.compile(
    r"/(raw|compressed\w*|zstd|theora|ffmpeg|foxglove|[hx]26[45]|nitros|svtav1|qoi|zdepth|webp|avif)$"
)


@dataclass(frozen=True)
class FirstFrame:
    """What a topic's first message tells of the topic."""

    encoding: str = ""  # or the format of a compressed image
    frame_id: str = ""
    compressed: bool = False
    readable: bool = False

    @property
    def is_surely_depth(self) -> bool:
        """Whether its encoding is one that no camera's pictures have."""
        return bool(re.search("32FC1|compressedDepth|Z16", self.encoding))


def first_frame(bag: Bag, topic: str) -> FirstFrame:
    """Look at an image topic's first message."""
    try:
        image = next(bag.messages([topic])).deserialize()
        compressed = is_compressed(image)
        encoding = image.format if compressed else image.encoding
    except (InputError, StopIteration, AttributeError):  # the last, if the topic has another type too
        return FirstFrame()
    try:
        check_image(image)
    except InputError:
        return FirstFrame(encoding, image.header.frame_id, compressed)
    return FirstFrame(encoding, image.header.frame_id, compressed, readable=True)


def camera_of(topic: str) -> str:
    """The topic without the name of its image transport."""
    return _TRANSPORT.sub("", topic) or topic


def distinct_cameras(bag: Bag, topics: Sequence[str]) -> list[str]:
    """One of the image `topics` for each camera: one that can be decoded, and of those the raw one.

    Depth is no camera, and neither is a RealSense's infrared when its colour was recorded too.
    """
    frames = {topic: first_frame(bag, topic) for topic in topics}
    twins: dict[str, list[str]] = {}
    for topic in topics:
        twins.setdefault(_camera(topic, frames), []).append(topic)
    best = [
        min(group, key=lambda topic: (not frames[topic].readable, frames[topic].compressed))
        for group in twins.values()
    ]
    cameras = [topic for topic in best if not _is_depth(topic, frames[topic])]
    streams = {topic: match for topic in cameras if (match := REALSENSE_SDK.match(topic))}
    in_colour = {match["device"] for match in streams.values() if match["stream"] == "Color"}
    spare = [
        topic
        for topic, match in streams.items()
        if match["device"] in in_colour and match["stream"] != "Color"
    ]
    return sorted(set(cameras) - set(spare))


def _camera(topic: str, frames: dict[str, FirstFrame]) -> str:
    """A transport that we do not know by name is compressed, lies below its camera, and keeps its frame."""
    parent, frame = topic.rpartition("/")[0], frames[topic]
    relatives = [frames[other] for other in frames if camera_of(other) == parent]
    if frame.compressed and any(frame.frame_id == other.frame_id for other in relatives):
        return parent
    return camera_of(topic)


def _is_depth(topic: str, frame: FirstFrame) -> bool:
    """The name alone does not decide, since a depth camera's colour topic often has "depth" in it too."""
    may_be_depth = "16" in frame.encoding or (frame.compressed and not frame.readable)
    return (
        frame.is_surely_depth
        or topic.endswith("/compressedDepth")
        or (may_be_depth and "depth" in topic.lower())
    )
