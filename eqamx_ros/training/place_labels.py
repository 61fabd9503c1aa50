"""Places in photographs, model-labelled by rules over kinds, boxes and people's keypoints.

A rule speaks only where the picture leaves little doubt. The rest is UNKNOWN, and left to the simulator.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eqamx_ros.core.boxes import Floats, area, intersection
from eqamx_ros.core.places import PLACEMENTS, STATES
from eqamx_ros.data.coco import ANKLES, ELBOWS, EYES, HIPS, KNEES, SHOULDERS, WRISTS
from eqamx_ros.model.surroundings import FOOTINGS, TOUCHES
from eqamx_ros.sim.world.kinds import CLOTHES, FURNITURE
from eqamx_ros.sim.world.placements import HELD, IN, ON, ON_FLOOR, UNDER, WORN, Placements
from eqamx_ros.training.box_labels import UNKNOWN

_IN_HAND = ("cup", "food", "tool", "small", "flat")
_IN_ARMS = ("bowl", "plate", "bag", "bin", "cloth", "appliance", "animal")
_ON_TABLE = (*_IN_HAND, "bowl", "plate", "appliance")
_NO_ROOM = ("food", "tool", "small", "appliance", "mounted", "animal", "person", "body", *CLOTHES)  # in them
_APART = 0.03  # picture units of free space between boxes that cannot touch


@dataclass(frozen=True)
class Boxes:
    """Some boxes of a photograph. Fields begin with (n,), and lengths are in picture units."""

    corners: Floats  # (4,)
    kinds: np.ndarray  # of KINDS, or empty where it is in doubt
    keypoints: Floats  # (17, 2); NaN but for a labelled person

    def are(self, *kinds: str) -> np.ndarray:
        """Which are of any of these kinds."""
        return np.isin(self.kinds, kinds)

    def hold(self, points: Floats, margin: Floats | float = 0.0) -> np.ndarray:
        """(n, m): whether each box has any of the points (m, k, 2) within `margin` (m, k) of it."""
        return np.asarray((self.distances(points) <= margin).any(2))

    def distances(self, points: Floats) -> Floats:
        """(n, m, k) from each box to the points (m, k, 2)."""
        low, high = self.corners[:, None, None, :2], self.corners[:, None, None, 2:]
        return np.asarray(np.linalg.norm(np.maximum(low - points, points - high).clip(0), axis=-1))

    @cached_property
    def forearms(self) -> Floats:
        """(n, 2) lengths, of at least a quarter of the trunk's, since a forearm may point at the camera."""
        lengths = np.linalg.norm(self.keypoints[:, WRISTS] - self.keypoints[:, ELBOWS], axis=-1)
        return np.asarray(np.maximum(lengths, 0.12 * np.sqrt(area(self.corners))[:, None]))

    @cached_property
    def hands(self) -> Floats:
        """(n, 2, 2) a little beyond the wrists."""
        return np.asarray(1.3 * self.keypoints[:, WRISTS] - 0.3 * self.keypoints[:, ELBOWS])

    @cached_property
    def trunks(self) -> Floats:
        """(n, 4) boxes from the shoulders to the hips; of no area where they are unlabelled."""
        points = self.keypoints[:, SHOULDERS + HIPS]
        return np.nan_to_num(np.hstack([points.min(1), points.max(1)]))

    @cached_property
    def thigh_drops(self) -> Floats:
        """(n,) how far the knees are below the hips, in trunks: near 0 when sitting, 0.7 when standing."""
        shoulders, hips, knees = (self.keypoints[:, pair, 1].mean(1) for pair in (SHOULDERS, HIPS, KNEES))
        return np.asarray((knees - hips) / (hips - shoulders).clip(1e-3))

    @property
    def standing(self) -> np.ndarray:
        """The people who stand upright with both feet in sight."""
        return np.asarray((self.thigh_drops > 0.6) & np.isfinite(self.keypoints[:, ANKLES]).all((1, 2)))


def photo_placements(found: Boxes, labelled: Boxes) -> Placements:
    """The places of the detector's boxes, by rules over all of the photograph's labelled ones."""
    count, corners = len(found.kinds), found.corners
    pairs, states = np.full((count, count, len(PLACEMENTS)), UNKNOWN), np.full((count, len(STATES)), UNKNOWN)
    inside, near_people = _inside(corners, corners), _gaps(corners, labelled.corners) < _APART
    near_people &= labelled.are("person")
    holds, free = _hands(found, labelled)

    def say(
        relations: list[int], value: int, first: np.ndarray, second: np.ndarray, where: np.ndarray
    ) -> None:
        rows, columns = np.nonzero(first[:, None] & second & where & ~np.eye(count, dtype=bool))
        pairs[rows[:, None], columns[:, None], relations] = value

    every, known, always = np.ones(count, dtype=bool), found.kinds != "", np.ones((count, count), dtype=bool)
    gaps = np.maximum(corners[:, None, :2] - corners[:, 2:], corners[:, :2] - corners[:, None, 2:])
    say([ON, IN, HELD, WORN], 0, every, every, gaps.max(2) > _APART)
    say([UNDER], 0, every, every, (gaps[..., 0] > 0) | (corners[:, None, 3] < corners[:, 1]))
    say([HELD, WORN], 0, every, known & ~found.are("person", "hand", "body", *CLOTHES), always)
    say(
        [ON, IN, HELD, WORN],
        0,
        found.are(*FURNITURE, "mounted"),
        known & ~found.are("floor", "counter"),
        always,
    )
    say([IN], 0, every, found.are(*_NO_ROOM, "table"), always)
    say([HELD, WORN], 0, found.are("person"), every, always)
    say([WORN], 0, found.are(*_ON_TABLE), every, always)
    say([ON, UNDER], 0, found.are("person"), found.are("person", *_IN_HAND), always)

    # Where the middle of each box's lower edge lies in each other box, from 0 to 1 across and down.
    feet = np.stack([(corners[:, 0] + corners[:, 2]) / 2, corners[:, 3]], 1)
    across, down = ((feet[:, None] - corners[:, :2]) / (corners[:, 2:] - corners[:, :2] + 1e-6)).transpose(
        2, 0, 1
    )
    within, loose = (abs(across - 0.5) < 0.47) & (down > 0.04), (free | ~near_people).all(1)
    smaller = area(corners)[:, None] < 0.7 * area(corners)
    at_table = (_inside(corners, labelled.corners) * labelled.are("table")).max(1, initial=0) > 0.3
    say([ON], 1, found.are(*_ON_TABLE) & loose, found.are("table"), within & (down < 0.75) & smaller)
    say([ON], 1, found.are("food") & loose, found.are("plate"), (inside > 0.8) & smaller)
    say([IN], 1, found.are("food"), found.are("bowl"), (inside > 0.85) & smaller)
    resting = found.are("animal", "cloth", "small", "flat") & ~near_people.any(1) & ~at_table
    say([ON], 1, resting, found.are("sofa"), within & (down < 0.8) & (inside > 0.8) & smaller)
    seated = found.hold(found.keypoints[:, HIPS].mean(1, keepdims=True)).T
    say([ON, IN], 1, found.thigh_drops < 0.4, found.are("seat", "sofa"), seated)
    say([ON, IN], 0, found.standing, found.are("seat", "sofa", "table", "counter"), always)
    say([UNDER], 0, every, every, (pairs[..., ON] == 1) | (pairs[..., IN] == 1))
    say([ON, IN], 0, every, every, (pairs[..., ON] == 1).T | (pairs[..., IN] == 1).T)

    gripped, empty_handed = _hands(found, found)
    # A hand may only rest on a larger thing, unless that is before the person and off the ground.
    before = _inside(corners, labelled.corners) > 0.7
    lifted = before & labelled.are("person") & (corners[:, None, 3] < labelled.corners[:, 3] - _APART)
    lifted &= area(corners)[:, None] < 0.4 * area(labelled.corners)
    portable = (found.are(*_IN_HAND) | (found.are(*_IN_ARMS) & lifted.any(1))) & ~at_table
    say([HELD], 0, every, found.are("person"), empty_handed)
    say([HELD], 1, portable, found.are("person"), gripped)
    say([ON], 0, found.are(*_ON_TABLE), found.are("person"), gripped | (inside < 0.3))
    say([WORN], 1, every, found.are("person"), _wears(found, found))
    held, worn = portable & holds.any(1), _wears(found, labelled).any(1)
    states[loose | found.are(*FURNITURE, "person"), 1] = 0
    states[~near_people.any(1) | found.are(*_ON_TABLE, *FURNITURE, "person"), 2] = 0
    states[held, 1], states[worn, 1:] = 1, (0, 1)
    raised = ((pairs[..., [ON, IN]] == 1).any(2) & found.are("table", "seat", "sofa", "plate")).any(1)
    states[raised | held | (worn & ~found.are("footwear")) | found.are("mounted"), ON_FLOOR] = 0
    states[found.are("table", "seat", "sofa") | found.standing, ON_FLOOR] = 1
    return Placements(pairs.astype(float), states.astype(float))


def photo_footings(found: Boxes, strips: Floats, labelled: Boxes) -> np.ndarray:
    """For the strip under each box, its index into FOOTINGS or UNKNOWN."""
    cover, corners = _inside(strips, labelled.corners), labelled.corners
    x, y = ((strips[:, :2] + strips[:, 2:]) / 2).T[..., None]
    down = (y - corners[:, 1]) / (corners[:, 3] - corners[:, 1] + 1e-6)
    in_line, bare = (x > corners[:, 0]) & (x < corners[:, 2]), cover.max(1, initial=0) < 0.15

    def only_on(kind: str, highest: float, lowest: float) -> np.ndarray:
        rivals = labelled.are("person", "table", "seat", "sofa", "animal") & ~labelled.are(kind)
        well_in = (cover > 0.9) & labelled.are(kind) & (down > highest) & (down < lowest)
        return np.asarray(well_in.any(1) & ~((cover > 0.1) & rivals).any(1))

    tall = corners[:, 3] - corners[:, 1] > 1.3 * (corners[:, 2] - corners[:, 0])
    grounded = (
        labelled.standing | labelled.are("standing") | (labelled.are("seat", "cupboard", "counter") & tall)
    )
    indoors = labelled.are("sofa", "cupboard", "appliance", "basin", "person")
    verdicts = {
        "floor": bare & (in_line & grounded & (down > 1) & (y < corners[:, 3] + 0.2)).any(1),
        "top": only_on("table", 0.1, 0.7)
        | (only_on("table", 0.1, 1) & found.are(*_ON_TABLE))
        | (bare & found.are("cup", "bowl", "plate")),
        "soft": only_on("sofa", 0.3, 0.75),
        "body": _inside(strips, labelled.trunks).max(1, initial=0) > 0.6,
        "wall": bare & (in_line & indoors & (down < 0) & (y < 0)).any(1) & ~found.are(*_ON_TABLE),
    }
    return _only_one(np.stack([verdicts[name] for name in FOOTINGS], 1))


def photo_touches(found: Boxes, labelled: Boxes) -> np.ndarray:
    """For each box, its index into TOUCHES or UNKNOWN."""
    sides = np.sqrt(area(found.corners))[:, None, None]
    hand = ((found.distances(labelled.hands) == 0) & (sides < 1.5 * labelled.forearms)).any((1, 2))
    people = _inside(found.corners, labelled.corners) * labelled.are("person")
    free = _hands(found, labelled)[1]
    verdicts = {
        "nobody": (people.max(1, initial=0) < 0.05) & ~hand,
        "hand": hand,
        "body": ((_inside(found.corners, labelled.trunks) > 0.5) & free).any(1)
        | (_wears(found, labelled) & free).any(1),
    }
    return _only_one(np.stack([verdicts[name] for name in TOUCHES], 1))


def _hands(found: Boxes, people: Boxes) -> tuple[np.ndarray, np.ndarray]:
    """(n, m) each: a hand of the person is on the box; and both are far from it."""
    reach = found.distances(people.hands) / people.forearms
    return np.asarray((reach < 0.15).any(2)), np.asarray((reach > 0.8).all(2))


def _wears(found: Boxes, people: Boxes) -> np.ndarray:
    """(n, m): the box is of clothing, and covers the part of the person that such clothing does."""
    points = people.keypoints
    shoulders, eyes = points[:, SHOULDERS].mean(1, keepdims=True), points[:, EYES]
    chest = shoulders + np.array([0, 0.4]) * (shoulders - eyes.mean(1, keepdims=True))
    spots = {"shirt": chest, "neckwear": chest, "trousers": points[:, KNEES + HIPS]}
    spots |= {"footwear": points[:, ANKLES], "wristwear": points[:, WRISTS], "eyewear": eyes}
    spots["headwear"] = eyes - np.array([0, 0.4]) * (shoulders - eyes)
    covers = [found.are(kind)[:, None] & found.hold(spot, 0.01) for kind, spot in spots.items()]
    return np.asarray(np.any(covers, 0) & (_inside(found.corners, people.corners) > 0.75))


def _inside(first: Floats, second: Floats) -> Floats:
    """(n, m): the share of the first box that is in the second."""
    return intersection(first, second) / (area(first)[:, None] + 1e-9)


def _gaps(first: Floats, second: Floats) -> Floats:
    return np.asarray(
        np.maximum(first[:, None, :2] - second[:, 2:], second[:, :2] - first[:, None, 2:]).max(2)
    )


def _only_one(verdicts: np.ndarray) -> np.ndarray:
    return np.where(verdicts.sum(1) == 1, verdicts.argmax(1), UNKNOWN)
