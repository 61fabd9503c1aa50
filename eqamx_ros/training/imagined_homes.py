"""Views of unrendered homes, with the boxes that the detector and the depth that a sensor might give."""

from dataclasses import replace

import cv2
import numpy as np
import torch

from eqamx_ros.core.boxes import Floats, area, iou
from eqamx_ros.core.upright import COLUMNS, ROWS, upright_points
from eqamx_ros.data.world import BY_SPEAKER, FLOOR, WALL, Camera, World
from eqamx_ros.model.surroundings import FOOTINGS, TOUCHES, depth_cues
from eqamx_ros.sim.people.skeleton import placement, posture
from eqamx_ros.sim.world.blocks import BODY_PARTS, blocks_of, cast_rays
from eqamx_ros.sim.world.homes import make_home, snapshot_camera
from eqamx_ros.sim.world.kinds import CLOTHES, FURNITURE, USUAL
from eqamx_ros.sim.world.placements import HELD, IN, ON, WORN, Placements, true_placements
from eqamx_ros.training.box_labels import UNKNOWN
from eqamx_ros.training.imagined import Row

OBJECTS = 24  # of a view
NAME_NUMBERS = {name: at for at, name in enumerate(USUAL)}

_SEED = 86028121
_SNAPSHOTS = 5
_LEAST_PIXELS, _LEAST_THINGS, _MOST_THINGS = 7, 4, 19
_JITTER, _FURNITURE_JITTER, _DOUBLE_JITTER = 0.04, 0.06, 0.16  # of a box's size
_MISSED = 0.18  # of visible things, furniture too, get no box
_TOP_ONLY = 0.25  # of the boxes of tables and counters leave out what is below the top
_WITH_LOAD = 0.3  # of the boxes of other things take in what is in them
_FOOTINGS = {"sofa": "soft", "seat": "soft", "cloth": "soft", "floor": "floor", "mounted": "wall"}
_FOOTINGS |= dict.fromkeys(("person", "hand", "body", *CLOTHES), "body")
_SIZE = np.array([COLUMNS, ROWS])
_HALF_SIZE = _SIZE / 2 / np.sqrt(_SIZE.prod())


def imagine_home(index: int) -> list[Row]:
    """A row for each view of the home that shows enough."""
    world = make_home(_SEED, index, rendered=False)
    rng = np.random.default_rng(world.seed)
    names = [*(thing.category for thing in world.things), *BODY_PARTS * 2]
    blocks, truth = blocks_of(world), _with_body_parts(world)
    cameras = [world.cameras["exo"], *(snapshot_camera(world, rng) for _ in range(_SNAPSHOTS))]
    cameras += [world.cameras["ego"]] * (index % 2)
    rows = []
    for camera in (replace(camera, width=COLUMNS, height=ROWS) for camera in cameras):
        labels, depth = cast_rays(blocks, camera)
        boxes, visible = _boxes(labels, truth, len(world.things))
        if len(visible) >= _LEAST_THINGS:
            rows.append(_row(names, truth, boxes, visible, labels, _sensed(depth, camera, rng), rng))
    return rows


def _with_body_parts(world: World) -> Placements:
    """The truth with a row for each label of `blocks_of`. What a person holds, the nearer hand holds."""
    count, parts = len(world.things), len(BODY_PARTS)
    pairs, states = true_placements(world)
    whole = np.array([*range(count), *[count] * parts, *[count + 1] * parts])
    pairs, states = pairs[whole][:, whole], states[whole]
    for at, person in enumerate((world.speaker, world.bystander)):
        first = count + at * parts
        pairs[first + 1 : first + parts] = states[first + 1 : first + parts] = UNKNOWN
        pairs[:, first + 1 : first + parts] = -(pairs[:, first, None] != 0).astype(float)
        pairs[:, first + 1, HELD] = 0
        for held in (row for row, place in enumerate(world.places) if place.host == BY_SPEAKER - at):
            if person and world.places[held].relation == "held":
                rotation, origin = placement(person)
                knuckles = np.array([rotation @ arm.knuckle + origin for arm in posture(person).arms])
                nearer = np.linalg.norm(knuckles - world.things[held].center, axis=1).argmin()
                pairs[held, first + 2 : first + 4] = 0
                pairs[held, first + 2 + nearer, [IN, HELD]] = 1
    return Placements(pairs, states)


def _boxes(labels: np.ndarray, truth: Placements, things: int) -> tuple[Floats, np.ndarray]:
    """The pixel box of each label, and the labels that show. A person's box takes in all that is theirs."""
    count = len(truth.states)
    rows, columns = np.nonzero(labels >= 0)
    found = labels[rows, columns]
    across, down = np.zeros((count, COLUMNS), dtype=bool), np.zeros((count, ROWS), dtype=bool)
    across[found, columns] = down[found, rows] = True
    pixels = np.bincount(found, minlength=count)
    for person in range(things, count, len(BODY_PARTS)):
        own = [*range(person, person + len(BODY_PARTS)), *np.flatnonzero(truth.pairs[:, person, WORN] == 1)]
        across[person], down[person], pixels[person] = across[own].any(0), down[own].any(0), pixels[own].sum()
    edges = [
        across.argmax(1),
        down.argmax(1),
        COLUMNS - across[:, ::-1].argmax(1),
        ROWS - down[:, ::-1].argmax(1),
    ]
    return np.stack(edges, 1).astype(float), np.flatnonzero(pixels >= _LEAST_PIXELS)


def _row(
    names: list[str],
    truth: Placements,
    boxes: Floats,
    visible: np.ndarray,
    labels: np.ndarray,
    points: Floats,
    rng: np.random.Generator,
) -> Row:
    """Boxes of most visible things come first, then poor doubles of some, then boxes of nothing."""
    kinds = [USUAL[name].kind for name in names]
    ranked = visible[np.argsort(-(area(boxes[visible]) ** 0.3) * rng.uniform(0.3, 1, len(visible)))]
    found = ranked[rng.random(len(ranked)) > _MISSED][:_MOST_THINGS]
    doubles = rng.choice(visible, min(OBJECTS - len(found) - 2, int(rng.integers(1, 7))))
    shows = np.concatenate([found, doubles])
    real, strays = len(shows), OBJECTS - len(shows)
    shown = np.array([_detected(at, kinds[at], boxes, visible, truth, rng) for at in shows])
    jitter = [_FURNITURE_JITTER if kinds[at] in FURNITURE else _JITTER for at in found]
    spread = np.array([*jitter, *[_DOUBLE_JITTER] * len(doubles)])[:, None] * np.tile(
        shown[:, 2:] - shown[:, :2], 2
    )
    inner = (shown > 0) & (shown < np.tile(_SIZE, 2))  # an edge at the picture's rim stays there
    shown += (rng.standard_t(4, shown.shape) * spread * 0.7 + rng.uniform(-0.5, 0.5, shown.shape)) * inner
    centers = rng.uniform(0, _SIZE, (strays, 2))
    halves = rng.lognormal(1.6, 0.7, (strays, 1)) * rng.lognormal(0, 0.3, (strays, 2))
    shown = np.vstack([shown, np.hstack([centers - halves, centers + halves])]).clip(0, np.tile(_SIZE, 2))
    shown[:, 2:] = np.maximum(shown[:, 2:], shown[:, :2] + 1)

    pairs = np.zeros((OBJECTS, OBJECTS, truth.pairs.shape[2]))
    pairs[:real, :real], pairs[real:] = truth.pairs[shows][:, shows], UNKNOWN
    states = np.vstack([truth.states[shows], np.full((strays, truth.states.shape[1]), UNKNOWN)])
    name = np.array([*(NAME_NUMBERS[names[at]] for at in shows), *rng.integers(len(USUAL), size=strays)])
    others = iou(shown, shown) * (name[:, None] != name)
    shares = shown / np.tile(_SIZE, 2) * 2 - 1
    in_units = shares * np.tile(_HALF_SIZE, 2)
    tensors = (torch.tensor(array[None], dtype=torch.float32) for array in (in_units, _HALF_SIZE, points))
    depth, depth_pairs = depth_cues(*tensors)
    return {
        "seen": (np.arange(OBJECTS) < real + rng.integers(2, 9)).astype(np.float16),
        "boxes": in_units,
        "shares": shares,
        "name": name,
        "neighbour": np.where(others.max(1) > 0.15, name[others.argmax(1)], name),
        **_contacts(shown, labels, kinds, truth),
        "depth": depth[0].half().numpy(),
        "depth_pairs": depth_pairs[0].half().numpy(),
        "pairs": pairs.astype(np.float16),
        "states": states.astype(np.float16),
    }


def _detected(
    at: int, kind: str, boxes: Floats, visible: np.ndarray, truth: Placements, rng: np.random.Generator
) -> Floats:
    box = boxes[at].copy()
    if kind in ("table", "counter") and rng.random() < _TOP_ONLY:
        load = boxes[visible[truth.pairs[visible, at, ON] == 1]]
        box[3] = max(box[1] + rng.uniform(0.3, 0.7) * (box[3] - box[1]), load[:, 3].max(initial=0) + 2)
    elif kind not in ("hand", "body") and rng.random() < _WITH_LOAD:
        load = np.vstack([box, boxes[visible[truth.pairs[visible, at, IN] == 1]]])
        box = np.hstack([load[:, :2].min(0), load[:, 2:].max(0)])
    return box


def _contacts(boxes: Floats, labels: np.ndarray, kinds: list[str], truth: Placements) -> Row:
    """The true shares of FOOTINGS in the strip under each box, and of TOUCHES in the box."""
    off_person = [kind in CLOTHES and not state[2] for kind, state in zip(kinds, truth.states, strict=True)]
    footings = [
        "soft" if off else _FOOTINGS.get(kind, "top") for kind, off in zip(kinds, off_person, strict=True)
    ]
    footing = np.array([FOOTINGS.index(name) for name in (*footings, "wall", "floor")])
    assert (WALL, FLOOR) == (-2, -1)
    hand = np.array([kind == "hand" for kind in (*kinds, "", "")])
    planes = np.stack([*(footing == at for at in range(len(FOOTINGS))), hand], 1).astype(np.uint8)[labels]
    sums = cv2.integral(planes)

    def means(windows: Floats) -> Floats:
        x0, y0, x1, y1 = windows.round().clip(0, np.tile(_SIZE, 2)).astype(int).T
        totals = sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0]
        return np.asarray(totals / ((x1 - x0) * (y1 - y0)).clip(1)[:, None])

    x0, _, x1, y1 = boxes.T
    inside = means(boxes + np.array([-2, -2, 2, 2]))
    near_hand = (inside[:, -1] * 8).clip(0, 1)
    on_body = (inside[:, FOOTINGS.index("body")] * 1.3).clip(0, 1) * (1 - near_hand)
    touch = {"nobody": 1 - near_hand - on_body, "hand": near_hand, "body": on_body}
    return {
        "footing": means(np.stack([x0 - 4, y1.clip(0, ROWS - 4), x1 + 4, y1 + 7], 1))[:, :-1],
        "touch": np.stack([touch[name] for name in TOUCHES], 1),
    }


def _sensed(depth: Floats, camera: Camera, rng: np.random.Generator) -> Floats:
    """`upright_points` of depth with noise, holes, a limited range and a slight misalignment."""

    def field(cell: int) -> Floats:
        return np.asarray(cv2.resize(rng.normal(size=(ROWS // cell, COLUMNS // cell)), (COLUMNS, ROWS)))

    depth = np.roll(depth, rng.integers(-1, 2), 1)
    if rng.random() < 0.3:  # points that hang between two surfaces
        depth = np.asarray(cv2.blur(depth, (2, 2)), dtype=depth.dtype)
    noisy = depth + (field(1) + field(6)) * rng.uniform(0.001, 0.005) * depth**2
    edges = np.abs(np.diff(depth, axis=1, append=depth[:, -1:])) > rng.uniform(0.05, 0.6)
    noisy[edges | (field(8) > rng.uniform(0.8, 2.0)) | (depth < 0.25) | (depth > rng.uniform(3.5, 8))] = (
        np.nan
    )
    matrix = np.array([[camera.focal, 0, COLUMNS / 2], [0, camera.focal, ROWS / 2], [0, 0, 1]])
    return upright_points(noisy, matrix)
