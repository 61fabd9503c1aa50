"""Small recordings of coloured squares, in every format that replay reads."""

import io
import json

import numpy as np
from PIL import Image
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore
from support.stand_in_squares import PAINTS, eqamx, square

START = 1_700_000_000 * 10**9
QUESTION = "what colour is that"
ROS1, ROS2 = get_typestore(Stores.ROS1_NOETIC), get_typestore(Stores.ROS2_JAZZY)


def story(colors=PAINTS, cameras=("/camera/image_raw",), speech="/speech_text", step=1.0):
    """(seconds, topic, content): each colour is shown, and then asked about."""
    events = []
    for index, color in enumerate(colors):
        events += [(index * step, topic, square(color)) for topic in cameras]
        events += [((index + 0.5) * step, speech, QUESTION)] if speech else []
    return events


def build(store, topic, content, stamp):
    """Text, a picture (compressed if the topic says so), depth, or a 3 x 3 camera matrix."""
    types = store.types
    if isinstance(content, str):
        return types["std_msgs/msg/String"](content)
    time = types["builtin_interfaces/msg/Time"](*divmod(stamp, 10**9))
    header = types["std_msgs/msg/Header"](*([0] if store is ROS1 else []), time, "camera")
    if content.shape == (3, 3):
        roi = types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False)
        matrices = (np.zeros(0), content.ravel(), np.zeros(9), np.zeros(12))
        return types["sensor_msgs/msg/CameraInfo"](header, 0, 0, "", *matrices, 0, 0, roi)
    if topic.endswith("/compressed"):
        Image.fromarray(content).save(png := io.BytesIO(), "PNG")
        return types["sensor_msgs/msg/CompressedImage"](
            header, "png", np.frombuffer(png.getvalue(), np.uint8)
        )
    encoding = {1: "rgb8", 2: "16UC1", 4: "32FC1"}[content.itemsize]
    data = content.ravel().view(np.uint8)
    return types["sensor_msgs/msg/Image"](header, *content.shape[:2], encoding, 0, content.strides[0], data)


def record(path, events, storage="mcap", compression=None):
    """Write "mcap", "sqlite3" or "ros1".

    An event's content may be a type's name with its bytes, or bytes alone as a later message of its topic.
    """
    if storage == "ros1":
        writer, store, serialize = rosbag1.Writer(path), ROS1, ROS1.serialize_ros1
        if compression:
            writer.set_compression(writer.CompressionFormat[compression])
    else:
        writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage.upper()])
        store, serialize = ROS2, ROS2.serialize_cdr
        if compression:
            writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for seconds, topic, content in events:
            time = START + round(seconds * 1e9)
            if not isinstance(content, bytes | tuple):
                message = build(store, topic, content, time)
                content = message.__msgtype__, serialize(message, message.__msgtype__)
            if isinstance(content, tuple):
                name, content = content
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, name, typestore=store)
            writer.write(connections[topic], time, content)
    return path


def replay(*arguments, engine=None):
    """The JSON answers and the warnings of `eqamx replay`."""
    result = eqamx("replay", *arguments, "--json", engine=engine)
    warnings = "\n".join(line for line in result.stderr.splitlines() if line.startswith("eqamx:"))
    return [json.loads(line) for line in result.stdout.splitlines()], warnings


def values(*arguments):
    return [answer["value"] for answer in replay(*arguments)[0]]
