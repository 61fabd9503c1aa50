"""A square's position through the whole chain, with an engine that places it by the real geometry."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from support.camera_messages import camera_info, header, raw
from support.stand_in_squares import StandInSquareEngine

from eqamx_ros.core.depth import locate
from eqamx_ros.core.mounting import Mounting
from eqamx_ros.core.terms import ROTATIONS
from eqamx_ros.streams.frame import CameraSetup
from eqamx_ros.streams.frame_buffer import FrameBuffer
from eqamx_ros.streams.session import AskedQuestion, Session

BOX, CENTRE, FOCAL = (250, 40, 274, 72), (150.0, 125.0), 260.0
RGB, DEPTH = np.full((240, 320, 3), 120, np.uint8), np.full((240, 320), 2000, np.uint16)
for (x0, y0, x1, y1), paint in (((30, 130, 110, 210), 200), ((130, 30, 190, 150), 40), (BOX, (255, 0, 0))):
    RGB[y0:y1, x0:x1], DEPTH[y0:y1, x0:x1] = paint, 1500
LENSES = {"plumb_bob": [-0.3, 0.1, 0.002, -0.003, 0], "equidistant": [-0.05, 0.01, 0, 0]}


class PlacingEngine(StandInSquareEngine):
    def observe(self, images, *, depth=None, intrinsics=None, previous=None):
        self.seen = images["exo"]
        (item,) = super().observe(images, depth=depth, intrinsics=intrinsics)
        position, size = locate(item.box, depth["exo"], intrinsics["exo"]) if depth else (None, None)
        return [replace(item, position=position, size=size)]


def info(width=320, height=240, focal=FOCAL, centre=CENTRE, frame_id="colour", **fields):
    message = camera_info(width, height, focal, centre, **fields)
    message.header = header(frame_id=frame_id)
    return message


def look(rgb=RGB, depth=DEPTH, calibration=None, camera=None, depth_frame="colour"):
    """The reply, the camera's problem in the diagnostics, and the picture that the engine got."""
    history, engine = FrameBuffer(setup={"exo": camera or CameraSetup()}), PlacingEngine()
    encoding = "32FC1" if depth.dtype == np.float32 else "16UC1"
    history.add_depth("exo", raw(depth, encoding, frame_id=depth_frame), 1)
    history.add_camera_info("exo", calibration or info())
    history.add_image("exo", raw(rgb, frame_id="colour"), 1)
    reply = Session(engine).answer(AskedQuestion("where is the square", 1), history.moments(1))
    return reply, history.cameras(1)["exo"].problem, engine.seen


def position(**changes):
    return look(**changes)[0].answer.objects[0].position


TRUTH = position()


def test_the_square_is_placed_on_its_line_of_sight():
    assert np.divide(TRUTH[:2], TRUTH[2]) * FOCAL + CENTRE == pytest.approx((261.5, 55.5), abs=0.1)


@pytest.mark.parametrize(
    "calibration",
    [
        info(640, 480, 2 * FOCAL, (300, 250)),
        info(640, 480, centre=(310, 245), roi=(160, 120, 320, 240)),
        info(1280, 960, 2 * FOCAL, (620, 490), roi=(320, 240, 640, 480), binning_x=2, binning_y=2),
    ],
    ids=["scaled", "window", "binned window"],
)
def test_a_window_binning_or_scale_changes_no_position(calibration):
    assert position(calibration=calibration) == pytest.approx(TRUTH, abs=0.002)


@pytest.mark.parametrize("model", LENSES)
def test_a_raw_pictures_position_projects_back_through_the_lens_onto_the_square(model):
    point = np.array([[position(calibration=info(distortion_model=model, d=LENSES[model]))]])
    matrix, project = (
        np.reshape(info().k, (3, 3)),
        (cv2 if model == "plumb_bob" else cv2.fisheye).projectPoints,
    )
    pixel = project(point, np.zeros(3), np.zeros(3), matrix, np.array(LENSES[model], float))[0]
    assert pixel.ravel() == pytest.approx((261.5, 55.5), abs=0.3)


def test_a_rectified_picture_goes_with_p():
    calibration = info(k=info(focal=330, centre=(165, 110)).k, d=LENSES["plumb_bob"])
    assert position(calibration=calibration, camera=CameraSetup(rectified=True)) == pytest.approx(TRUTH)
    topics = ("/cam/image_rect_color", "/left/rect/image", "/direct/image_raw", "/corrected/image")
    assert [CameraSetup.on(topic, Mounting(), "auto").rectified for topic in topics] == [
        True,
        True,
        False,
        False,
    ]


def test_a_ros_1_camera_info_is_read():
    calibration = info()
    vars(calibration).update({name.upper(): vars(calibration).pop(name) for name in "kpd"})
    assert position(calibration=calibration) == pytest.approx(TRUTH)


@pytest.mark.parametrize(
    "change", [{"depth": DEPTH[::2, ::2]}, {"depth_frame": "another_name"}, {"depth_frame": "/colour"}]
)
def test_aligned_depth_counts_at_any_size_and_under_any_name(change):
    reply, problem, _ = look(**change)
    assert (reply.answer.objects[0].position, problem) == (pytest.approx(TRUTH, abs=0.01), "")


WIDER = np.pad(cv2.resize(DEPTH, (240, 180), interpolation=cv2.INTER_NEAREST), ((30,), (40,)), "edge")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"depth": WIDER, "depth_frame": "infrared"}, "'infrared'"),
        ({"depth": WIDER}, "outlines"),
        ({"depth": np.roll(DEPTH, 16, 1)}, "outlines"),
        ({"depth": DEPTH[:180]}, "320x180"),
        ({"depth": DEPTH.astype(np.float32)}, "1500 to 2000 m"),
        ({"depth": DEPTH // 1000}, "0.002 m"),
        ({"depth": DEPTH * 0}, "no distance"),
        ({"calibration": info(focal=0)}, "not calibrated"),
        ({"calibration": info(focal=3.6)}, "fx 3.6"),
        ({"calibration": info(focal=np.nan)}, "fx nan"),
        ({"calibration": info(centre=(0, 0))}, "cx 0"),
        ({"calibration": info(focal=130, centre=(80, 60))}, "principal point"),
        ({"calibration": info(424, 240, centre=(212, 120))}, "424x240"),
        ({"calibration": info(frame_id="infrared")}, "'infrared'"),
        ({"calibration": info(distortion_model="omni", d=[0.5])}, "'omni'"),
    ],
)
def test_geometry_that_cannot_be_right_gives_no_position_and_the_reason(change, reason):
    reply, problem, _ = look(**change)
    assert (reply.answer.value, reply.answer.objects[0].position) == ("red", None)
    assert reason in problem
    assert reason in reply.warnings[0]


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("rotation", ROTATIONS)
def test_a_turned_or_mirrored_camera_is_seen_upright_and_answered_in_its_own_terms(rotation, mirrored):
    reply, _, seen = look(camera=CameraSetup(Mounting(rotation, mirrored)))
    upright = np.rot90(RGB, -rotation // 90)
    assert (seen == (upright[:, ::-1] if mirrored else upright)).all()
    (item,), (ray,) = reply.answer.objects, reply.answer.gestures
    assert item.box == BOX
    assert item.position == pytest.approx(np.multiply(TRUTH, (-1 if mirrored else 1, 1, 1)), abs=0.005)
    assert item.size[:2] == pytest.approx(look()[0].answer.objects[0].size[:2], abs=0.005)
    marks = np.zeros((240, 320), np.uint8)  # the stand-in's ray starts at (60, 24) and points left
    for level, distance in ((1, 0), (2, 10)):
        x, y = np.add(ray.origin, np.multiply(distance, ray.direction)).astype(int)
        marks[y - 1 : y + 1, x - 1 : x + 1] = level
    assert Mounting(rotation, mirrored).upright(marks)[24, [60, 50]].tolist() == [1, 2]
