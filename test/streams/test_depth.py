import struct
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support.camera_messages import compressed, raw, rvl

from eqamx_ros.core.errors import InputError
from eqamx_ros.streams.depth import check_depth, decode_depth, decode_rvl

MILLIMETRES = np.array([[1500, 0], [0, 2000]], np.uint16)
METRES = np.array([[1.5, np.nan], [np.nan, 2.0]], np.float32)


def transported(values, label, scale=0.0, offset=0.0):
    message = (
        SimpleNamespace(format=label, data=rvl(values))
        if "rvl" in label
        else compressed(values, label, "PNG")
    )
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
        transported(MILLIMETRES, "16UC1; compressedDepth rvl"),
        transported(np.array([[390, 0], [0, 290]], np.uint16), "32FC1; compressedDepth rvl", 600, -10),
        raw(np.array([[1500, 65535], [0, 2000]], np.uint16), "16UC1"),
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


def test_rvl_reads_a_stream_worked_out_by_hand():
    # One zero; two values, up by 5 and down by 1; one zero, and no more values.
    assert decode_rvl(struct.pack("<3I", 4, 1, 0x12A11100)).tolist() == [[0, 5, 4, 0]]


@given(arrays(np.uint16, (3, 5), elements=st.just(0) | st.integers(0, 65535)))
def test_rvl_is_lossless(values):
    assert (decode_rvl(rvl(values)) == values).all()
