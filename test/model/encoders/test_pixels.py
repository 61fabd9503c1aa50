import numpy as np
import pytest
import torch
from support.small_encoders import noise_pictures

from eqamx_ros.model.encoders.pixels import resize


@pytest.mark.parametrize("size", [(80, 60), (70, 56), (159, 120), (224, 150)])
def test_resizing_on_the_device_equals_resizing_on_the_host(size):
    (rgb,) = noise_pictures(0, 1)
    assert np.abs(resize(torch.from_numpy(rgb), *size).numpy() - resize(rgb, *size).astype(int)).max() <= 1
