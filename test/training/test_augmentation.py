import torch

from eqamx_ros.core.speaker import KNUCKLE
from eqamx_ros.model.objectness import BoxFacts
from eqamx_ros.model.pointing import CHOICES
from eqamx_ros.training.augmentation import aim_at_photos, mirror_half
from eqamx_ros.training.imagined import imagine
from eqamx_ros.training.stage import stack


def imagined():
    return stack([row for index in range(20) for row in imagine(index)])


def angles_to(table, targets):
    towards = (targets[:, :2] + targets[:, 2:]) / 2 - table["points"][:, KNUCKLE]
    return torch.cosine_similarity(table["directions"][:, 0, :2], towards).acos().rad2deg()


def test_a_made_up_gesture_points_at_the_photographs_target_from_inside_the_frame():
    torch.manual_seed(0)
    table = imagined()
    count, target = len(table["view"]), torch.tensor([0.2, 0.1, 0.26, 0.18])
    photos = dict.fromkeys(BoxFacts._fields, torch.zeros(count, CHOICES))
    photos |= {"boxes": target.repeat(count, CHOICES, 1), "target": target.repeat(count, 1)}
    photos |= {"hits": (torch.arange(CHOICES) == 3).repeat(count, 1), "frame": torch.full((count, 2), 0.5)}
    pointing = table["meant"][:, :-2].any(1) & (table["presence"][:, KNUCKLE] > 0)
    nobody = table["meant"][:, -1]
    moved = aim_at_photos(table, photos)
    assert pointing.sum() > 20
    assert moved["meant"][pointing].int().argmax(1).unique().tolist() == [3]
    assert moved["meant"][nobody].int().argmax(1).unique().tolist() == [CHOICES + 1]
    assert angles_to(moved, photos["target"])[pointing].median() < 20
    assert (moved["points"][pointing, KNUCKLE].abs() < 0.5).all(1).float().mean() > 0.85


def test_mirroring_keeps_each_ray_on_its_target():
    def angles(table):
        return angles_to(table, table["boxes"][torch.arange(len(table["view"])), 0])

    before, after = imagined(), mirror_half(imagined())
    assert not torch.equal(before["boxes"], after["boxes"])
    torch.testing.assert_close(angles(before), angles(after), atol=0.05, rtol=0)
