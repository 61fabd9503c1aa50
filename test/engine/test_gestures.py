"""The shipped hand and face readers, on people that they were not trained on."""

import numpy as np
import torch
from support.shipped import demo_lines, engine, images_of

from eqamx_ros.core.speaker import KNUCKLE
from eqamx_ros.model.gesture import decode
from eqamx_ros.training.gesture import gathered
from eqamx_ros.training.studio_samples import face_samples, hand_samples


def read(samples, reader, people):
    backdrops = list(images_of(demo_lines()[0]).values())
    tables = (
        samples(backdrops, engine().encoders.patches, np.random.default_rng([1, at])) for at in range(people)
    )
    truth = gathered([table for table in tables if table])
    return decode(reader(truth["patches"].float()))[1].detach(), truth


def test_a_pointing_hand_is_told_from_a_resting_one():
    rays, truth = read(hand_samples, engine().network.hand_reader, 10)
    chances, there = truth["rays"][:, 0, 4], truth["points"][:, KNUCKLE, 2] > 0
    pointing, resting = rays[there & (chances > 0.9), 0, 4], rays[there & (chances < 0.2), 0, 4]
    assert min(len(pointing), len(resting)) >= 8
    assert (pointing[:, None] > resting).float().mean() > 0.75


def test_a_gaze_is_read_to_within_twenty_degrees():
    rays, truth = read(face_samples, engine().network.face_reader, 6)
    cosines = torch.cosine_similarity(rays[:, 1, :3], truth["rays"][:, 1, :3])
    assert cosines.median() > np.cos(np.radians(20))
