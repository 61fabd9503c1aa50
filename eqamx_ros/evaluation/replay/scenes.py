"""A question file or a dataset as a labelled ROS 2 bag."""

import io
import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import numpy as np
from PIL import Image

from eqamx_ros.core.images import read_image
from eqamx_ros.data.questions import QuestionLine
from eqamx_ros.evaluation.bags.writer import create_bag, header, message
from eqamx_ros.evaluation.scoring import SceneQuestions
from eqamx_ros.streams.timing import SECOND, Timing

_START = 1_700_000_000 * SECOND  # any fixed time will do; zero would mean "no stamp"
# Between scenes the cameras pause, or the last scene's gesture would be taken for this one's.
_PAUSE = round(Timing().gesture_window * SECOND)
_EXIF_ROTATION = 0x0112


def write_scene_bag(path: Path, scenes: Iterable[SceneQuestions]) -> None:
    """Every second, a frame from each camera and then one answerable question with its label."""
    now = _START
    with create_bag(path) as bag:
        for scene in scenes:
            frames = {view: _compressed(file) for view, file in scene.images.items()}
            for question in (question for question, aside in scene.questions if not aside):
                for view, frame in frames.items():
                    image = message("sensor_msgs/msg/CompressedImage", header=header(now, view), **frame)
                    bag.write(f"/{view}/image_raw/compressed", now, image)
                texts = {"/eqa/expected": _label(question, scene.name), "/speech_text": question.text}
                for topic, text in texts.items():
                    bag.write(topic, now + SECOND // 2, message("std_msgs/msg/String", data=text))
                now += SECOND
            now += _PAUSE


def _compressed(file: Path) -> dict[str, object]:
    """The file itself where a camera could have sent it, so that the bag holds the very same pixels."""
    rgb = read_image(file)
    with Image.open(file) as picture:
        if picture.format == "JPEG" and picture.getexif().get(_EXIF_ROTATION, 1) == 1:
            return {"format": "jpeg", "data": np.frombuffer(file.read_bytes(), np.uint8)}
    png = io.BytesIO()
    Image.fromarray(rgb).save(png, "PNG")
    return {"format": "png", "data": np.frombuffer(png.getvalue(), np.uint8)}


def _label(question: QuestionLine, scene: str) -> str:
    labels = {
        "answer" if name == "answers" else name: value
        for name, value in asdict(question.expected).items()
        if value
    }
    return json.dumps({"question": question.text, **labels, "scene": question.scene or scene})
