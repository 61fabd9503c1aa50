"""What changes the chooser's word on the thing meant: bare floor, the arm's ray in depth, a thing held up."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.places import KINDS, STATES
from eqamx_ros.core.speaker import ELBOW, EYE, KNUCKLE, SHOULDER
from eqamx_ros.model.gesture import Gesture
from eqamx_ros.model.objects import SceneObjects
from eqamx_ros.model.settings import Aiming
from eqamx_ros.model.surroundings import surface_points

_JOINT_SIDE = 0.14  # of CLOSE_UP_METRES: the square in which a keypoint's depth is sought
_REACH = (0.15, 0.95)  # metres from the hand to the eye, the shoulder or the elbow, if the depth is theirs


class BareFloor(nn.Module):
    """A hand that points at the floor, and at no thing on it, means the floor. It has no weights."""

    def __init__(self, settings: Aiming) -> None:
        super().__init__()
        self.share, self.floor, self.knuckle = settings.floor, KINDS.index("floor"), KNUCKLE

    def forward(self, meant: Tensor, boxes: Tensor, traits: Tensor, gesture: Gesture) -> Tensor:
        """`Pointing`'s probabilities (cameras, n + 2), with a share of "unseen" moved to the floor's box.

        `boxes` is (cameras, n, 4), and `traits` (cameras, n, TRAITS) is from `Traits`.
        """
        steps = torch.arange(1, 13, device=boxes.device)[:, None] / 2  # in spans, so up to 2.5 m
        ray = functional.normalize(gesture.directions[:, 0, :2], dim=-1) * gesture.spans[:, :1].exp()
        spots = (gesture.points[:, self.knuckle, None] + steps * ray[:, None])[:, None]
        crossed = ((spots > boxes[:, :, None, :2]) & (spots < boxes[:, :, None, 2:])).all(-1).any(-1)
        floors = traits[..., self.floor] * crossed
        best = (floors * (boxes[..., 2:] - boxes[..., :2]).prod(-1).sqrt()).argmax(1, True)
        pointing = gesture.presence[:, self.knuckle, None].sigmoid()
        moved = meant[:, -2:-1] * self.share * pointing * (2 * floors.gather(1, best)).clamp_max(1)
        return meant.scatter_add(1, best, moved) - functional.pad(moved, (boxes.shape[1], 1))


class Aim(nn.Module):
    """Weighs the objects by the arm's ray in space, and offers a held thing. It has no weights."""

    def __init__(self, settings: Aiming) -> None:
        super().__init__()
        self.spread, self.power, self.shown = settings.spread, settings.power, settings.shown
        self.origins, self.knuckle, self.held = [EYE, SHOULDER, ELBOW], KNUCKLE, STATES.index("held")
        self.floor = KINDS.index("floor")
        self.joint_side, (self.shortest, self.longest) = _JOINT_SIDE, _REACH

    def forward(self, scene: SceneObjects, objects: Tensor, states: Tensor, traits: Tensor) -> Tensor:
        """`Facts.meant` for n of a scene's objects, given their logits of STATES and their `Traits`."""
        chances = functional.normalize(torch.cat([scene.meant[objects], scene.meant[-1:]]), p=1.0, dim=0)
        meant, nobody = chances[:-1], chances[-1:]
        angles, known = self.angles(scene, objects)
        # The middle of the floor's box is not where it is pointed at, so it counts as a near miss.
        angles = angles.masked_fill(traits[:, self.floor] > 0.5, self.spread)
        fit = (1 + (angles / self.spread).square()) ** -self.power
        # An object without depth neither gains nor loses.
        usual = (fit * known * meant).sum(1, True) / (known * meant).sum(1, True).clamp_min(1e-9)
        meant = meant * torch.where(known, fit / usual.clamp_min(1e-9), 1.0).prod(0)
        meant = functional.normalize(meant, p=1.0, dim=0) * (1 - nobody)
        held = states[:, self.held].sigmoid() * scene.thing[objects].sigmoid()
        shown = functional.normalize(held.square(), p=1.0, dim=0) * held.amax(0).square() * self.shown
        return torch.cat([meant + nobody * shown, nobody * (1 - shown.sum(0, True))])

    def angles(self, scene: SceneObjects, objects: Tensor) -> tuple[Tensor, Tensor]:
        """(cameras, n) radians from the arm's ray in space to each object, and whether that is known."""
        around, gesture = scene.surroundings, scene.gesture
        half = gesture.spans[:, :1, None].exp() * self.joint_side / 2
        squares = torch.cat([gesture.points - half, gesture.points + half], -1)
        # A limb is the nearest thing in its square, and an object fills the middle of its box.
        joints, placed = surface_points(squares, around.half_size, around.points, 0.2)
        placed = placed & (gesture.presence > 0)
        boxes = scene.sightings.boxes[objects][:, around.view].transpose(0, 1)
        middles = torch.lerp(boxes, boxes.roll(2, -1), 0.25)
        centers, known = surface_points(middles, around.half_size, around.points, 0.5)
        hand, ray = joints[:, self.knuckle], torch.zeros_like(joints[:, 0])
        for origin in self.origins:
            line = hand - joints[:, origin]
            length = line.norm(2, -1, True)
            sound = placed[:, origin, None] & (length > self.shortest) & (length < self.longest)
            ray = ray + functional.normalize(line, dim=-1) * sound
        known = known & (scene.members[objects][:, around.view].T >= 0)
        known = known & (placed[:, self.knuckle] & (ray != 0).any(-1))[:, None]
        cosines = functional.cosine_similarity(centers - hand[:, None], ray[:, None], dim=-1)
        return cosines.clamp(-1, 1).acos(), known
