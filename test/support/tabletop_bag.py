"""A recording in which a panning head looks down at a red block, with depth and transforms."""

import numpy as np
from scipy.spatial.transform import Rotation
from support.square_bags import ROS2, START, record

from eqamx_ros.evaluation.bags.writer import header, message

CENTER, EXTENT, YAW = np.array([0.7, 0.05, 0.525]), np.array([0.2, 0.06, 0.05]), 30  # in base_link; degrees
MATRIX = np.array([[260.0, 0, 159.5], [0, 260, 119.5], [0, 0, 1]])
NECK, PAN_SPEED = np.array([0.0, 0.0, 1.1]), 20  # degrees a second
LENS = np.array([0.1, 0.0, 0.0]), Rotation.from_euler("xz", (-135, -90), degrees=True)  # in the head


def pan(seconds):
    return Rotation.from_euler("z", PAN_SPEED * (seconds - 0.5), degrees=True)


def shoot(seconds):
    """The picture and the depth in metres, by casting rays at the table and the block."""
    eye, turn = NECK + pan(seconds).apply(LENS[0]), pan(seconds) * LENS[1]
    pixels = np.dstack([*np.meshgrid(range(320), range(240)), np.ones((240, 320))]).reshape(-1, 3)
    to_block = Rotation.from_euler("z", -YAW, degrees=True)
    origin, rays = to_block.apply(eye - CENTER), (to_block * turn).apply(pixels @ np.linalg.inv(MATRIX).T)
    sides = np.sort([(-EXTENT / 2 - origin) / rays, (EXTENT / 2 - origin) / rays], axis=0)
    enters, leaves = sides[0].max(1), sides[1].min(1)
    depth = np.where(enters < leaves, enters, (-EXTENT[2] / 2 - origin[2]) / rays[:, 2])
    rgb = np.where((enters < leaves)[:, None], (255, 0, 0), 120).astype(np.uint8)
    return rgb.reshape(240, 320, 3), depth.reshape(240, 320).astype(np.float32)


def transform(parent, child, shift, turn, stamp=0):
    """A `tf2_msgs/TFMessage` with one transform."""
    pose = message(
        "geometry_msgs/msg/Transform",
        translation=message("geometry_msgs/msg/Vector3", **dict(zip("xyz", shift, strict=True))),
        rotation=message("geometry_msgs/msg/Quaternion", **dict(zip("xyzw", turn.as_quat(), strict=True))),
    )
    item = message(
        "geometry_msgs/msg/TransformStamped",
        header=header(stamp, parent),
        child_frame_id=child,
        transform=pose,
    )
    return message("tf2_msgs/msg/TFMessage", transforms=[item])


def record_tabletop(path, pictures=(0.23, 0.87), tf_until=1.0):
    """Each picture is followed at once by "bring me that". The neck reports at 10 Hz, and 50 ms late."""

    def event(seconds, topic, content):
        return seconds, topic, (content.__msgtype__, ROS2.serialize_cdr(content, content.__msgtype__))

    events = [event(0, "/tf_static", transform("head", "camera", *LENS)), (0, "/exo/camera_info", MATRIX)]
    for seconds in np.arange(round(tf_until * 10) + 1) / 10:
        neck = transform("base_link", "head", NECK, pan(seconds), START + round(seconds * 1e9))
        events.append(event(seconds + 0.05, "/tf", neck))
    for seconds in pictures:
        events += zip(
            (seconds,) * 2, ("/exo/image_raw", "/exo/aligned_depth/image_raw"), shoot(seconds), strict=True
        )
        events.append((seconds + 0.01, "/speech_text", "bring me that"))
    return record(path, sorted(events, key=lambda item: item[0]))


def is_on_the_block(position, orientation, upside_down=False):
    """Whether a pose is at its centre, with x along its long side and z upright."""
    x, _, z = (Rotation.from_euler("z", -YAW, degrees=True) * Rotation.from_quat(orientation)).as_matrix().T
    upright = (-z[2] if upside_down else z[2]) > 0.999
    return np.linalg.norm(position - CENTER) < 0.005 and abs(x[0]) > 0.998 and upright
