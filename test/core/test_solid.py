import cv2
import numpy as np
import pytest
from support.tabletop_bag import EXTENT, MATRIX, shoot

from eqamx_ros.core.solid import fit_solid

RGB, DEPTH = shoot(0.5)
BLOCK = RGB[..., 0] == 255
TABLE_UP = np.array([0, -1, -1]) / 2**0.5  # the camera looks down at 45 degrees


def test_the_box_stands_on_the_table_with_its_long_side_first():
    solid = fit_solid(BLOCK, DEPTH, MATRIX)
    assert solid.axes[:, 2] == pytest.approx(TABLE_UP, abs=0.01)
    assert solid.extent == pytest.approx(EXTENT, abs=0.008)
    assert np.linalg.det(solid.axes) == pytest.approx(1)


def test_a_mask_that_spills_onto_the_table_and_noisy_depth_with_holes_hardly_move_it():
    rng, spilt = np.random.default_rng(0), cv2.dilate(BLOCK.view(np.uint8), np.ones((5, 5))) > 0
    depth = np.where(rng.random(DEPTH.shape) < 0.2, np.nan, DEPTH + rng.normal(0, 0.001, DEPTH.shape))
    clean, rough = fit_solid(BLOCK, DEPTH, MATRIX), fit_solid(spilt, depth, MATRIX)
    assert np.linalg.norm(rough.center - clean.center) < 0.01
    assert rough.axes[:, 0] @ clean.axes[:, 0] > 0.99


def test_what_shows_far_behind_the_object_is_not_among_its_points():
    depth = DEPTH.copy()
    depth[np.flatnonzero(BLOCK.any(1))[:5]] = 3.0
    assert fit_solid(BLOCK, depth, MATRIX).points[:, 2].max() < 1


def test_depth_that_is_smeared_backwards_along_the_outline_does_not_stretch_the_box():
    outline = BLOCK & ~(cv2.erode(BLOCK.view(np.uint8), np.ones((3, 3))) > 0)
    outline[np.flatnonzero(BLOCK.any(1))[20] :] = False
    smeared = DEPTH + outline * np.random.default_rng(0).uniform(0, 0.1, DEPTH.shape)
    assert fit_solid(BLOCK, smeared, MATRIX).extent == pytest.approx(EXTENT, abs=0.025)


@pytest.mark.parametrize(("mask", "depth"), [(BLOCK, np.where(BLOCK, np.nan, DEPTH)), (BLOCK & False, DEPTH)])
def test_an_object_with_no_depth_or_no_pixels_has_no_box(mask, depth):
    assert fit_solid(mask, depth, MATRIX) is None


@pytest.mark.parametrize("degrees", [10, 55, 130])
def test_the_box_of_a_pan_lies_along_its_handle(degrees):
    along = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    pan, middle = np.zeros(DEPTH.shape, np.uint8), MATRIX[:2, 2].round().astype(int)
    cv2.circle(pan, middle.tolist(), 40, 1, -1)
    cv2.line(pan, middle.tolist(), (middle + 90 * along).round().astype(int).tolist(), 1, 7)
    solid = fit_solid(pan > 0, np.where(pan, 0.97, 1.0), MATRIX)
    assert abs(solid.axes[:2, 0] @ along) > np.cos(np.radians(3))
