import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support.camera_messages import COLOR, compressed, flat_pictures, raw

from eqamx_ros.core.errors import InputError
from eqamx_ros.streams.decoding import check_image, decode_image

PICTURES = flat_pictures()
DEBIAN = Path("/usr/lib/python3/dist-packages")


def error_from_color(rgb):
    return np.abs(rgb.astype(int) - COLOR).max()


@pytest.mark.parametrize("encoding", PICTURES)
def test_every_colour_encoding_gives_the_right_rgb(encoding):
    for layout in ({}, {"padding": 3, "big_endian": True}):
        rgb = decode_image(raw(PICTURES[encoding], encoding, **layout))
        assert (rgb.shape, rgb.dtype) == ((8, 8, 3), np.uint8)
        assert error_from_color(rgb) <= 3


@pytest.mark.parametrize(
    ("encoding", "level"),
    [("mono8", np.uint8(200)), ("8UC1", np.uint8(200))]
    + [("mono16", np.uint16(200 << spare_bits)) for spare_bits in (2, 4, 8)],
)
def test_a_grey_camera_gives_equal_channels_at_its_own_brightness(encoding, level):
    assert (decode_image(raw(np.full((4, 4), level), encoding, big_endian=True)) == 200).all()


@given(arrays(np.uint8, st.tuples(st.integers(1, 5), st.integers(1, 5), st.just(3))), st.integers(0, 7))
def test_row_padding_and_channel_order_change_nothing(rgb, padding):
    assert (decode_image(raw(rgb, padding=padding)) == rgb).all()
    assert (decode_image(raw(rgb[..., ::-1], "bgr8", padding=padding)) == rgb).all()


@pytest.mark.parametrize("label", ["jpg", "jpeg", "rgb8; jpeg compressed bgr8", "png", "mono8", ""])
@pytest.mark.parametrize("codec", ["JPEG", "PNG"])
def test_the_payload_decides_whatever_the_format_says(label, codec):
    assert error_from_color(decode_image(compressed(PICTURES["rgb8"], label, codec))) <= 3
    assert (decode_image(compressed(np.full((8, 8), 90, np.uint8), label, codec)) == 90).all()


def test_a_compressed_mosaic_is_demosaiced():
    message = compressed(PICTURES["bayer_grbg8"][..., 0], "bayer_grbg8; png compressed", "PNG")
    assert error_from_color(decode_image(message)) == 0


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"data": b"short"}, "5 bytes"),
        ({"step": 5}, "step 5"),
        ({"encoding": "h264"}, "h264"),
        ({"encoding": "32FC1"}, "32FC1"),
        ({"width": 0}, "0x8"),
        ({"width": 100_000, "height": 100_000}, "pixels"),
    ],
)
def test_a_broken_raw_image_is_refused_with_its_fault(change, complaint):
    message = raw(PICTURES["rgb8"])
    vars(message).update(change)
    with pytest.raises(InputError, match=complaint):
        check_image(message)


@pytest.mark.parametrize("share", [0, 0.02, 0.7])
def test_a_cut_off_jpeg_is_refused(share):
    message = compressed(np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8))
    message.data = message.data[: int(share * len(message.data))]
    with pytest.raises(InputError, match="JPEG"):
        check_image(message)


def assert_decoded_unless_refused(message):
    try:
        check_image(message)
    except InputError:
        return
    rgb = decode_image(message)
    assert (rgb.dtype, rgb.shape[2]) == (np.uint8, 3)


@given(
    st.sampled_from([*PICTURES, "mono8", "mono16"]) | st.text(max_size=5),
    st.fixed_dictionaries(
        {"height": st.integers(0, 5), "width": st.integers(0, 5), "step": st.integers(0, 50)}
    ),
    st.sampled_from([0, 30, 250]),
)
def test_any_raw_message_that_passes_the_check_decodes(encoding, shape, size):
    message = raw(PICTURES["rgb8"])
    vars(message).update(shape, encoding=encoding, data=bytes(range(size)))
    assert_decoded_unless_refused(message)


@given(
    st.sampled_from(["JPEG", "PNG"]), st.dictionaries(st.integers(0, 700), st.integers(0, 255), max_size=4)
)
def test_any_damaged_payload_that_passes_the_check_decodes(codec, damage):
    message = compressed(PICTURES["rgb8"], codec=codec)
    message.data = bytes(damage.get(at, byte) for at, byte in enumerate(message.data))
    assert_decoded_unless_refused(message)


CONFORMANCE = """
import numpy as np
from eqamx_ros.streams.decoding import decode_image, working_cv_bridge
from support.camera_messages import COLOR, flat_pictures, raw
errors = [decode_image(raw(p, name, padding=2)).astype(int) - COLOR for name, p in flat_pictures().items()]
print(np.__version__[0], working_cv_bridge() is not None, np.abs(errors).max() <= 3)
"""


@pytest.mark.parametrize(
    ("borrowed", "expected"),
    [(("numpy", "cv2*"), "1 True True"), ((), "2 False True")],
    ids=["numpy1", "numpy2"],
)
def test_cv_bridge_decodes_where_it_works_and_is_passed_over_quietly_where_not(tmp_path, borrowed, expected):
    tag = f"cpython-{sys.version_info.major}{sys.version_info.minor}"
    if not (any(DEBIAN.glob("cv_bridge")) and any(DEBIAN.glob(f"numpy/core/_multiarray_umath.{tag}*"))):
        pytest.skip("needs Debian's python3-cv-bridge, built for NumPy 1 and this Python")
    if not borrowed and np.__version__ < "2":
        pytest.skip("needs NumPy 2")
    for package in (path for name in ("cv_bridge", *borrowed) for path in DEBIAN.glob(name)):
        (tmp_path / package.name).symlink_to(package)
    path = os.pathsep.join(map(str, [tmp_path, Path(__file__).parents[1]]))
    run = subprocess.run(
        [sys.executable, "-c", CONFORMANCE],
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    assert (run.stdout.strip(), run.stderr) == (expected, "")
