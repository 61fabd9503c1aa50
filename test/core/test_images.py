import cv2
import numpy as np
import pytest
from PIL import Image

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import read_image, write_image


def test_a_phone_photo_is_turned_as_its_exif_says(tmp_path):
    stored = np.zeros((20, 40, 3), np.uint8)
    stored[:, :20] = 255
    exif = Image.Exif()
    exif[0x0112] = 6  # turn clockwise to view
    Image.fromarray(stored).save(tmp_path / "a.jpg", exif=exif)
    upright = read_image(tmp_path / "a.jpg")
    assert upright.shape == (40, 20, 3)
    assert upright[:16].min() > 240
    assert upright[24:].max() < 15


def test_sixteen_bit_grey_keeps_its_shades(tmp_path):
    Image.fromarray(np.array([[0, 0x8000, 0xFFFF]], np.uint16)).save(tmp_path / "a.png")
    assert read_image(tmp_path / "a.png")[0, :, 0].tolist() == [0, 128, 255]


def test_a_cut_off_file_is_refused_by_name(tmp_path):
    write_image(tmp_path / "a.jpg", np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype=np.uint8))
    (tmp_path / "a.jpg").write_bytes((tmp_path / "a.jpg").read_bytes()[:900])
    with pytest.raises(InputError, match=r"cannot read .*a\.jpg"):
        read_image(tmp_path / "a.jpg")


@pytest.mark.parametrize("bits", [10, 12, 16])
@pytest.mark.parametrize(("name", "channels"), [("a.png", 1), ("a.png", 3), ("a.tif", 3), ("a.ppm", 3)])
def test_a_deep_file_with_a_glint_is_its_eight_bit_self(tmp_path, name, channels, bits):
    levels = np.random.default_rng(0).integers(0, 256, (48, 64, channels), np.uint8)
    deep = levels.astype(np.uint16) << (bits - 8)
    deep[:3, :3], levels[:3, :3] = 65535, 255
    cv2.imwrite(str(tmp_path / name), deep[..., ::-1])
    assert (read_image(tmp_path / name) == levels).all()


def test_a_heic_photo_is_read_the_right_way_up(tmp_path):
    stored = np.full((32, 64, 3), (200, 100, 40), np.uint8)
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(stored).save(tmp_path / "a.heic", exif=exif.tobytes())
    upright = read_image(tmp_path / "a.heic")
    assert upright.shape == (64, 32, 3)
    assert np.abs(upright.astype(int) - stored[0, 0]).max() < 6
