"""Seeded inputs for the tests of the encoders."""

import numpy as np
import torch

from eqamx_ros.model.encoders.transformer import Stack


def small_stack(gelu="none", causal=False):
    torch.manual_seed(0)
    return Stack(64, 4, 3, 1e-5, gelu, causal).eval().requires_grad_(False)


def noise_pictures(seed, count=3, shape=(120, 160, 3)):
    return list(np.random.default_rng(seed).integers(256, size=(count, *shape), dtype=np.uint8))
