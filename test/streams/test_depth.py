import struct
from types import SimpleNamespace

import numpy as np
import pytest
from support.camera_messages import camera_info, compressed, raw

from eqamx_ros.core.errors import InputError
from eqamx_ros.streams.depth import camera_matrix, check_depth, decode_depth, fit_depth

MILLIMETRES = np.array([[1500, 0], [0, 2000]], np.uint16)
METRES = np.array([[1.5, np.nan], [np.nan, 2.0]], np.float32)


def transported(values, label, scale=0.0, offset=0.0):
    message = compressed(values, label, "PNG")
    message.data = struct.pack("<iff", 0, scale, offset) + message.data
    return message


@pytest.mark.parametrize(
    "message",
    [
        raw(MILLIMETRES, "16UC1"),
        raw(MILLIMETRES, "mono16", padding=1, big_endian=True),
        raw(METRES, "32FC1", big_endian=True),
        raw(np.array([[1.5, np.inf], [0, 2]], np.float32), "32FC1"),
        compressed(MILLIMETRES, "png", "PNG"),
        transported(MILLIMETRES, "16UC1; compressedDepth png"),
        transported(np.array([[390, 0], [0, 290]], np.uint16), "32FC1; compressedDepth png", 600, -10),
    ],
)
def test_every_form_of_depth_gives_the_same_metres(message):
    np.testing.assert_allclose(decode_depth(message), METRES, rtol=1e-6)


@pytest.mark.parametrize(
    "message", [raw(np.zeros((2, 2, 3), np.uint8)), compressed(np.zeros((2, 2), np.uint8))]
)
def test_a_picture_is_not_taken_for_depth(message):
    with pytest.raises(InputError, match="publish"):
        check_depth(message)


def test_decimated_depth_is_enlarged_but_depth_of_another_shape_is_not_used():
    assert fit_depth(METRES, 4, 4)[3, 3] == 2.0
    assert fit_depth(METRES, 4, 8) is None


def test_the_camera_matrix_follows_the_size_of_the_picture():
    assert camera_matrix(camera_info(), 96, 128).tolist() == [[100, 0, 64], [0, 100, 48], [0, 0, 1]]


def test_a_ros_1_camera_info_is_read():
    assert camera_matrix(SimpleNamespace(width=64, height=48, K=camera_info().k), 48, 64)[0, 0] == 50


def test_an_uncalibrated_camera_has_no_matrix():
    assert camera_matrix(camera_info(focal=0), 48, 64) is None
