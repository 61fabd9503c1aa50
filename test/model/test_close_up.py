import numpy as np
import torch
from support.small_encoders import noise_pictures

from eqamx_ros.model.close_up import close_up, close_ups
from eqamx_ros.model.encoders.pixels import resize


def test_a_batch_of_close_ups_on_the_device_equals_those_of_the_host():
    batch = [resize(rgb, 480, 360) for rgb in noise_pictures(0, 4, (45, 60, 3))]
    centers, sides = (
        np.float32([[200, 150], [5, 350], [470.3, 20.6], [240, 180]]),
        np.float32([90, 200, 1, 999]),
    )
    mirrored = [False, True, True, False]
    tensors = map(torch.from_numpy, (np.stack(batch), centers, sides))
    for at, (cut, scale, offset) in enumerate(zip(*close_ups(*tensors, mirrored, 8), strict=True)):
        expected, affine = close_up(batch[at], centers[at], sides[at], np.diag([1 - 2 * mirrored[at], 1]))
        assert np.abs(cut.numpy() - expected.astype(int)).max() <= 2
        np.testing.assert_allclose([scale, offset], [affine.diagonal(), affine[:, 2]], atol=1e-4)
