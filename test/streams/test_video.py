import time

import cv2
import pytest
from support.stand_in_node import StandInNodeEngine, pointed_at
from support.stand_in_squares import square
from typer.testing import CliRunner

from eqamx_ros.cli.main import app
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import read_image


@pytest.fixture(autouse=True)
def clip(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    writer = cv2.VideoWriter("clip.avi", cv2.VideoWriter.fourcc(*"MJPG"), 10, (64, 48))
    for rgb in (square("green"), pointed_at("red"), square("blue")):
        for _ in range(10):
            writer.write(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))
    writer.release()


def demo(*arguments, typed="what colour is that\n"):
    return CliRunner().invoke(
        app, ["demo", *arguments], typed, obj=StandInNodeEngine(), catch_exceptions=False
    )


def test_typed_questions_are_about_the_videos_gesture_or_a_named_time(tmp_path):
    result = demo("--video", "clip.avi", typed="what colour is that\n\n@99 and that\n@0,5 and that\n")
    assert [line.split(".")[0] for line in result.stdout.splitlines() if line.startswith("A:")] == [
        "A: That square is red",
        "A: That square is green",
    ]
    assert "lasts 3.0 s" in result.stderr
    assert (read_image(tmp_path / "eqamx-demo.png") == (0, 220, 90)).all(axis=2).any()


def test_a_second_run_keeps_the_first_picture(tmp_path):
    (tmp_path / "eqamx-demo.png").write_text("mine")
    assert "eqamx-demo-2.png" in demo("--video", "clip.avi").stdout
    with pytest.raises(InputError, match="--force"):
        demo("--video", "clip.avi", "--out", "eqamx-demo.png")
    assert (tmp_path / "eqamx-demo.png").read_text() == "mine"


@pytest.mark.parametrize("name", ["absent.mp4", "broken.mp4"])
def test_a_bad_video_is_named(tmp_path, name):
    (tmp_path / "broken.mp4").write_text("no video")
    with pytest.raises(InputError, match=name):
        demo("--video", name)


class StandInWebcam:
    def __init__(self, number):
        self.isOpened = lambda: number == 0

    def read(self):
        time.sleep(0.01)
        return True, cv2.cvtColor(square("blue"), cv2.COLOR_RGB2BGR)

    def release(self):
        pass


def test_a_webcam_is_asked_about_the_present(monkeypatch):
    monkeypatch.setattr(cv2, "VideoCapture", StandInWebcam)
    assert "That square is blue" in demo("--webcam", "0").stdout
    with pytest.raises(InputError, match="webcam 1"):
        demo("--webcam", "1")
