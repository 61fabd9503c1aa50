import numpy as np
import pytest
import torch
from support.small_encoders import noise_pictures

from eqamx_ros.model.encoders.frozen import detector_grid
from eqamx_ros.model.encoders.pixels import resize


@pytest.mark.parametrize("size", [(80, 60), (70, 56), (159, 120), (224, 150), (96, 160), (200, 50)])
def test_resizing_on_the_device_equals_resizing_on_the_host(size):
    (rgb,) = noise_pictures(0, 1)
    assert np.abs(resize(torch.from_numpy(rgb), *size).numpy() - resize(rgb, *size).astype(int)).max() <= 2


def test_fine_stripes_do_not_alias_when_one_side_shrinks_and_the_other_grows():
    stripes = np.tile(np.array([255, 0, 0], np.uint8)[None, :, None], (30, 100, 3))
    assert np.ptp(resize(stripes, 100, 60)) <= 1


@pytest.mark.parametrize(
    ("shape", "cells", "grid"),
    [
        ((480, 640), 192, (16, 12)),
        ((480, 640), 576, (24, 24)),
        ((1280, 720), 576, (24, 24)),
        ((400, 1600), 576, (24, 11)),
        ((2000, 100), 576, (5, 24)),
    ],
)
def test_only_spare_patches_stretch_a_picture_and_never_to_twice_its_shape(shape, cells, grid):
    assert detector_grid(np.zeros((*shape, 3), np.uint8), cells) == grid
