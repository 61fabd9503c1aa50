"""Whatever the bytes, a decoder gives a picture or an InputError."""

import io
import struct
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support.camera_messages import rvl

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import read_image
from eqamx_ros.streams.decoding import check_image, decode_image
from eqamx_ros.streams.depth import check_depth, decode_depth

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:PIL")
LEVELS = np.random.default_rng(0).integers(0, 1024, (12, 16, 3), np.uint16)


def saved(codec):
    file = io.BytesIO()
    Image.fromarray(LEVELS.astype(np.uint8)).save(file, codec)
    return file.getvalue()


FILES = [saved(codec) for codec in ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "HEIF")]
FILES += [
    cv2.imencode(kind, deep)[1].tobytes() for kind in (".png", ".tif") for deep in (LEVELS, LEVELS[..., 0])
]
DEPTHS = [struct.pack("<iff", 0, 600, -10) + data for data in (rvl(LEVELS[..., 0] // 9 * 9), FILES[7])]


def damaged(originals):
    def apply(data, changes, length):
        return bytes(changes.get(at, byte) for at, byte in enumerate(data[:length]))

    changes = st.dictionaries(st.integers(0, 500), st.integers(0, 255), max_size=4)
    return st.builds(apply, st.sampled_from(originals), changes, st.none() | st.integers(0, 500))


def accepted(check, message):
    try:
        check(message)
    except InputError:
        return False
    return True


@given(damaged(FILES), st.sampled_from(["", "bayer_rggb8; png compressed", "h264"]))
def test_a_damaged_payload_that_passes_the_check_decodes(data, label):
    message = SimpleNamespace(format=label, data=data)
    assert not accepted(check_image, message) or decode_image(message).shape[2] == 3


@given(damaged(DEPTHS), st.sampled_from(["16UC1; compressedDepth rvl", "32FC1; compressedDepth png"]))
def test_damaged_depth_that_passes_the_check_decodes(data, label):
    message = SimpleNamespace(format=label, data=data)
    assert not accepted(check_depth, message) or not (decode_depth(message) <= 0).any()


@given(data=damaged(FILES))
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(data)
    assert not accepted(read_image, path) or read_image(path).dtype == np.uint8
