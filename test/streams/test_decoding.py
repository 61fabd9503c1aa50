import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import cv2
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
    + [("mono16", np.uint16(200 << spare_bits)) for spare_bits in (0, 2, 3, 4, 6, 8)],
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


def test_a_mosaic_that_the_transport_made_grey_stays_grey():
    grey = PICTURES["bayer_rggb8"][..., 0]
    assert (decode_image(compressed(grey, "bayer_rggb8; png compressed mono8", "PNG")).T == grey.T).all()


@pytest.mark.parametrize("glint", [0, 3, 20], ids=["clean", "glint", "lamp"])
@pytest.mark.parametrize("bits", [10, 11, 12, 14, 16])
def test_a_deep_picture_is_its_eight_bit_self_raw_or_compressed(bits, glint):
    rgb = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
    deep = rgb.astype(np.uint16) << (bits - 8)
    deep[:glint, :glint], rgb[:glint, :glint] = 65535, 255
    png = SimpleNamespace(format="rgb16; png compressed bgr16", data=cv2.imencode(".png", deep[..., ::-1])[1])
    assert all((decode_image(message) == rgb).all() for message in (raw(deep, "rgb16"), png))
    for message in (raw(deep[..., 0], "mono16"), compressed(deep[..., 0], "png", "PNG")):
        assert (decode_image(message) == rgb[..., :1]).all()


@pytest.mark.parametrize("padding", [0, 4])
@pytest.mark.parametrize("encoding", ["nv12", "nv21", "nv24"])
def test_semi_planar_yuv_is_read(encoding, padding):
    rgb = np.random.default_rng(0).integers(0, 256, (4, 6, 3), np.uint8).repeat(2, 0).repeat(2, 1)
    luma, u, v = np.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420).ravel(), [96, 120])
    pairs = np.stack([v, u] if encoding == "nv21" else [u, v], axis=1).reshape(4, 6, 2)
    pairs = pairs.repeat(2, 0).repeat(2, 1) if encoding == "nv24" else pairs
    planes = luma.reshape(8, 12), pairs.reshape(len(pairs), -1)
    message = raw(planes[0], encoding, padding=padding)
    message.data += raw(planes[1], padding=padding * planes[1].shape[1] // 12).data
    assert np.abs(decode_image(message).astype(int) - rgb).max() <= 3


@pytest.mark.parametrize(("label", "data"), [("h264", b"abc"), ("", b"\0\0\0\1\x67")])
def test_video_is_named_with_its_cure(label, data):
    with pytest.raises(InputError, match=r"H\.264.*republish"):
        check_image(SimpleNamespace(format=label, data=data))


@pytest.mark.parametrize(("step", "spare"), [(0, 0), (8, 0), (24, 4)])
def test_a_careless_step_or_a_few_spare_bytes_do_no_harm(step, spare):
    message = raw(PICTURES["rgb8"])
    vars(message).update(step=step, data=message.data + bytes(spare))
    assert error_from_color(decode_image(message)) == 0


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"data": b"short"}, "5 bytes"),
        ({"step": 5}, "step 5"),
        ({"encoding": "h264"}, "H.264.*republish"),
        ({"data": bytes(8 * 28)}, "224 bytes with step 24"),
        ({"data": bytes(range(256)), "step": 32}, "4 bytes for each pixel"),
        ({"width": 4, "height": 16}, "192 bytes with step 24"),
        ({"encoding": "nv12", "step": 8, "data": bytes(64)}, "64 bytes"),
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
    st.sampled_from([*PICTURES, "mono8", "mono16", "nv12", "nv24"]) | st.text(max_size=5),
    st.fixed_dictionaries(
        {"height": st.integers(0, 5), "width": st.integers(0, 5), "step": st.integers(0, 50)}
    ),
    st.sampled_from([0, 6, 12, 24, 30, 48, 250]),
)
def test_any_raw_message_that_passes_the_check_decodes(encoding, shape, size):
    message = raw(PICTURES["rgb8"])
    vars(message).update(shape, encoding=encoding, data=bytes(range(size)))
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
