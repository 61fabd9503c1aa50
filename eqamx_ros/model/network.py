"""Grounded VQ-Fusion: `perceive` turns views into objects, and `answer` runs a program on them.

Both take and return named tensors whose shapes depend only on the numbers of cameras, names and steps,
and neither reads a value back from the device.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.boxes import MATCH_IOU
from eqamx_ros.core.speaker import EYE, KNUCKLE
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.model.aim import Aim, BareFloor
from eqamx_ros.model.cohort import Cohort
from eqamx_ros.model.detector import Detections
from eqamx_ros.model.executor import Executor, Steps
from eqamx_ros.model.facts import OBJECTS, Facts
from eqamx_ros.model.geometry import Geometry, picture_layout, turn
from eqamx_ros.model.gesture import Gesture, GestureReader
from eqamx_ros.model.layers import pick
from eqamx_ros.model.mask import MaskHead
from eqamx_ros.model.matcher import MATCHED, MatchCues, Matcher
from eqamx_ros.model.name_check import CropCues, NameCheck
from eqamx_ros.model.naming import NameCues, NameFit, NameShortlist, Naming
from eqamx_ros.model.objectness import BoxFacts, Objectness
from eqamx_ros.model.objects import (
    Cameras,
    Salience,
    SceneObjects,
    Sightings,
    mean_over_views,
    object_overlaps,
    pick_sightings,
)
from eqamx_ros.model.outcome import Calibration, Conclusion, Outcome, Question, Tally
from eqamx_ros.model.places import Places
from eqamx_ros.model.pointing import Pointing
from eqamx_ros.model.reader import QuestionReader
from eqamx_ros.model.relations import Relations
from eqamx_ros.model.settings import Settings
from eqamx_ros.model.torchscript import exported
from eqamx_ros.model.vq_fusion import COLOR_DIM, ObjectFusion, frozen_features
from eqamx_ros.model.words import KnownWords, Words

# The order in which `perceive` takes views. Ego is last: its layout, from a turning head, is the least sure.
VIEW_ORDER = tuple(reversed(VIEWS))


class Views(NamedTuple):
    """What `perceive` takes. Every tensor has a leading axis of one to three cameras, in VIEW_ORDER."""

    view: Tensor  # each camera's index into VIEWS
    detections: Detections
    gesture: Gesture


class ProgramTensors(NamedTuple):
    """What `answer` takes: a `Program`, and what the conversation adds to it."""

    steps: Steps
    question: Question
    names: Words  # up to MAX_NAMES of them
    vocabulary: Words  # the names that an answer may give
    focus: Tensor  # (objects,) 1 for the object that the talk is already about, which replaces the gesture
    given: Tensor  # (up to MAX_GIVEN, objects) the probability that each is in a set of `Program.given`
    crops: Tensor  # (objects, LOOK_DIM) the namer's vector of an object's crop, or 0


class Network(nn.Module):
    """All the trained parts. `names` are those that it carries in `words`, beginning with BODY_NAMES."""

    def __init__(self, names: Sequence[str], quantize: bool = True, settings: Settings | None = None) -> None:
        super().__init__()
        settings = settings or Settings()
        self.views, self.ego, self.exo, self.top = len(VIEWS), *map(VIEWS.index, ("ego", "exo", "top"))
        self.eye, self.knuckle, self.color_dim = EYE, KNUCKLE, COLOR_DIM
        self.matched, self.weighed, self.match_iou = MATCHED, OBJECTS, MATCH_IOU
        self.words = KnownWords(len(names))
        self.question_reader = QuestionReader()
        self.gesture_reader, self.hand_reader, self.face_reader = (GestureReader() for _ in range(3))
        self.vq_fusion, self.objectness = ObjectFusion(quantize), Objectness()
        self.geometry, self.pointing, self.places = Geometry(), Pointing(), Places()
        self.aim, self.bare_floor = Aim(settings.aiming), BareFloor(settings.aiming)
        self.matcher, self.salience, self.relations = Matcher(settings.thresholds), Salience(), Relations()
        self.shortlist, self.name_fit = NameShortlist(settings.thresholds), NameFit()
        self.name_check, self.naming = NameCheck(settings.thresholds), Naming(settings.evidence)
        self.mask_head, self.cohort = MaskHead(), Cohort()
        self.executor, self.tally = Executor(), Tally(settings.priors)
        self.conclusion, self.calibration = Conclusion(), Calibration()

    @exported
    def perceive(self, views: Views) -> SceneObjects:
        """Turn each box into codes, and the views' codes into objects."""
        return self.fuse(views, self.encode(views.detections))

    @exported
    def encode(self, detections: Detections) -> Tensor:
        """The first half of `perceive`: the codes (views, n, CODE_DIM) of a batch of detections."""
        count = detections.boxes.shape[1]
        features = frozen_features(detections.vectors, detections.patches, detections.looks).flatten(0, 1)
        white = detections.white.repeat_interleave(count, 0)
        return self.vq_fusion(features, detections.crops.flatten(0, 1) / 255, white).unflatten(0, (-1, count))

    @exported
    def fuse(self, views: Views, codes: Tensor) -> SceneObjects:
        """The second half: judge each box, place it, see whether it is meant, and fuse the views."""
        detections, gesture = views.detections, views.gesture
        facts = self._box_facts(detections, codes)
        layout, precision = self.geometry(detections.boxes, facts, gesture, views.view)
        meant = self.pointing(detections.boxes, facts, gesture, views.view)
        meant = self.bare_floor(meant, detections.boxes, self.places.traits(detections.vectors), gesture)
        traits = MatchCues(codes, detections.vectors, facts.thing.sigmoid(), precision, layout)
        members, sides = self._match(traits, meant[:, :-2], views)
        seen = members >= 0

        slots = functional.one_hot(views.view, self.views).to(layout.dtype)  # from the cameras to VIEWS
        pictured = picture_layout(detections.boxes, detections.half_size)
        sightings = Sightings(
            seen.to(slots.dtype) @ slots,
            _by_view(detections.boxes, members, slots),
            _by_view(facts.thing, members, slots),
            _by_view(facts.whole, members, slots),
            _by_view(facts.person, members, slots),
            _by_view(meant[:, :-2], members, slots),
            _by_view(precision, members, slots),
            _by_view(turn(layout, -sides[:, None]), members, slots),
            _by_view(turn(pictured, -sides[:, None]), members, slots),
        )
        there = gesture.presence.sigmoid()
        cameras = Cameras(
            slots.sum(0),
            (1 - meant[:, -1]) @ slots,
            meant[:, -2] @ slots,
            there[:, self.knuckle] @ slots,
            there[:, self.eye] @ slots,
            gesture.shelf.sigmoid() @ slots,
        )
        every = torch.arange(members.shape[0], device=members.device)[None]
        thing, log_meant = self.salience(pick_sightings(sightings, every), _batch_of_one(cameras))

        fused = self.vq_fusion.fuse(_by_camera(codes, members), seen)
        vectors = _mean(detections.vectors, members, fused.weights)
        offsets = _mean(detections.offsets[..., None], members, fused.weights)[:, 0]
        looks = _mean(detections.looks, members, fused.weights)
        name_logits = fused.name_vectors @ self.words.detector.T
        all_sides = (sides.to(slots.dtype) @ slots).long()
        speaker_seen = torch.maximum(
            cameras.present[self.ego], torch.cat([cameras.hand, cameras.eyes]).amax(0)
        )
        return SceneObjects(
            members=((members + 1).to(slots.dtype) @ slots).long() - 1,
            valid=seen.any(1),
            sightings=sightings,
            cameras=cameras,
            sides=all_sides,
            observer_side=self._observer_side(cameras, all_sides, speaker_seen > 0.5),
            speaker_seen=speaker_seen > 0.5,
            thing=thing[0],
            person=mean_over_views(sightings.person, sightings.seen),
            meant=log_meant[0].exp(),
            codes=_mean(codes, members, fused.weights),
            pixel_colors=fused.colors,
            name_vectors=fused.name_vectors,
            vectors=vectors,
            offsets=offsets,
            looks=looks,
            rivals=self.words(vectors, offsets, looks),
            name_total=name_logits.logsumexp(1),
            name_certainty=name_logits.softmax(1).amax(1),
            picture_looks=detections.picture_look,
            surroundings=self.places.contacts(
                views.view, detections.half_size, detections.beneath, detections.patches
            ),
            gesture=gesture,
        )

    @exported
    def answer(self, scene: SceneObjects, program: ProgramTensors) -> Outcome:
        """Estimate the facts that the program needs, run it on them, and count the outcomes."""
        cues = self.name_cues(scene, program.names)
        fits, counts = self.name_fit(cues)
        asked = (program.names.detector != 0).any(1, True)  # a slot that holds no name has a vector of zeros
        doubts = (self.name_check.doubted(fits, counts) * asked).flatten()
        doubted = torch.zeros_like(scene.thing).index_add(0, cues.objects.flatten(), doubts) > 0
        crops = self.crop_cues(fits, counts, program.crops[cues.objects], program.names)
        fits, counts = self.name_check(fits, counts, crops)
        unfit = fits.new_full([fits.shape[0], scene.valid.shape[0]], -30.0)
        fits = torch.where(asked, unfit.scatter(1, cues.objects, fits), unfit)
        objects, facts = self.facts(scene, program, fits, counts)
        # With no speaker in sight, left and right are the picture's.
        question = program.question
        side = torch.where((question.side < 0) & ~scene.speaker_seen, 1, question.side)
        tallied = self.tally(self.executor(facts, program.steps), facts, question, side, objects)
        names = self.naming(
            scene.vectors[objects],
            scene.looks[objects],
            scene.name_vectors[objects],
            scene.name_certainty[objects],
            program.crops[objects],
            program.vocabulary,
        ).softmax(1)
        colors = functional.normalize(facts.colors[:, :-1], p=1.0, dim=1)
        value, chance = self.conclusion(tallied, question, names, colors)
        confidence = self.calibration(question.ask, torch.stack([chance, tallied.found, tallied.clear])[None])
        return Outcome(tallied, value, chance, confidence[0].sigmoid(), names, colors, doubted)

    def judge_boxes(self, detections: Detections) -> tuple[Tensor, BoxFacts]:
        """The codes of a batch of detections, and the facts that they support."""
        codes = self.encode(detections)
        return codes, self._box_facts(detections, codes)

    def name_cues(self, scene: SceneObjects, names: Words) -> NameCues:
        """How each name scores on the objects that it may fit."""
        return self.shortlist(scene, names, self.words.levels(names), self.words.namer)

    def crop_cues(self, fits: Tensor, counts: Tensor, crops: Tensor, names: Words) -> CropCues:
        """How each name scores on the crops of its shortlist, given what `name_fit` makes of it."""
        return self.name_check.cues(fits, counts, crops, names.namer, self.words.namer)

    def facts(
        self, scene: SceneObjects, program: ProgramTensors, fits: Tensor, counts: Tensor
    ) -> tuple[Tensor, Facts]:
        """The rows of the objects that bear most on a program, and what is estimated of them.

        `fits` (names, objects) and `counts` are the logits of `Facts.name_fits` and `name_counts`.
        """
        thing, focused = scene.thing.sigmoid(), program.focus.sum() > 0
        meant = torch.where(focused, program.focus, scene.meant[:-1])
        whole = torch.maximum(
            thing, mean_over_views(scene.sightings.whole, scene.sightings.seen).sigmoid() * scene.valid
        )
        bearing = (thing + whole) / 2 + 2 * meant.sqrt() + 3 * fits.sigmoid().sqrt().sum(0)
        bearing = bearing + 9 * (program.given / program.given.sum(1, True).clamp_min(1).sqrt()).sum(0)
        objects = bearing.topk(self.weighed).indices
        sightings = pick_sightings(scene.sightings, objects[None])
        mean_codes = functional.normalize(thing, p=1.0, dim=0) @ scene.codes
        shelf = mean_over_views(scene.cameras.shelf, scene.cameras.present)
        quarters = functional.pad(scene.observer_side[None], (1, 0))
        places, comparisons = self.relations(sightings, mean_codes[None], shelf[None], quarters[None])
        same = object_overlaps(sightings.boxes[0])[0] > self.match_iou
        placed, states = self.places(scene, objects, program.names.detector, fits[:, objects])
        colors = self.naming.colors(
            scene.pixel_colors[objects],
            scene.vectors[objects],
            scene.looks[objects],
            program.crops[objects],
            self.words.detector_colors,
            self.words.namer_colors,
        )
        layouts = (sightings.layout[0] + sightings.picture_layout[0])[..., 3:6]
        aimed = self.aim(scene, objects, states, self.places.traits(scene.vectors[objects]))
        in_focus = functional.normalize(functional.pad(program.focus[objects], (0, 1)), p=1.0, dim=0)
        return objects, Facts(
            thing=thing[objects],
            whole=whole[objects],
            same=(same | torch.eye(self.weighed, device=same.device, dtype=torch.bool)).to(thing.dtype),
            given=program.given[:, objects],
            name_fits=fits[:, objects],
            name_counts=counts.exp(),
            colors=colors,
            spots=mean_over_views(layouts.transpose(1, 2), sightings.seen[0, :, None]),
            places=torch.cat([places[0], states.expand(2, -1, -1)], -1),
            comparisons=torch.cat([comparisons[0], placed.expand(2, -1, -1, -1)], -1),
            meant=torch.where(focused, in_focus, aimed),
        )

    def _box_facts(self, detections: Detections, codes: Tensor) -> BoxFacts:
        rivals = self.words(detections.vectors, detections.offsets, detections.looks)
        kinds = codes[..., self.color_dim :]
        return self.objectness(detections.boxes, detections.half_size, detections.person_cover, rivals, kinds)

    def _match(self, traits: MatchCues, meant: Tensor, views: Views) -> tuple[Tensor, Tensor]:
        """`SceneObjects.members` with a column for each camera, and each camera's side."""
        cameras, count = meant.shape[0], meant.shape[1]
        tried = torch.maximum(traits.thing, meant).topk(self.matched).indices
        likeliest = MatchCues(
            pick(traits.codes, tried),
            pick(traits.vectors, tried),
            pick(traits.thing, tried),
            pick(traits.precision, tried),
            pick(traits.layout, tried),
        )
        # The ego camera is on the speaker's side by definition.
        elsewhere = (views.view == self.ego)[:, None] & (torch.arange(4, device=meant.device) > 0)
        matches, sides = self.matcher(likeliest, views.gesture.sides.masked_fill(elsewhere, -1e4))
        own = torch.eye(cameras, device=meant.device, dtype=torch.bool).repeat_interleave(count, 0)
        members = torch.where(own, torch.arange(count, device=meant.device).repeat(cameras)[:, None], -1)
        rows = (tried + count * torch.arange(cameras, device=meant.device)[:, None]).flatten()
        boxes = torch.where(matches >= 0, tried.T.gather(0, matches.clamp_min(0)), -1)
        return members.index_copy(0, rows, boxes), sides

    def _observer_side(self, cameras: Cameras, sides: Tensor, speaker_seen: Tensor) -> Tensor:
        """Without its camera, the robot is taken to face the speaker, or to stand beside them at a shelf."""
        facing = torch.where(mean_over_views(cameras.shelf, cameras.present) > 0.5, 0, 2)
        assumed = torch.where(speaker_seen, facing, sides[self.top])
        return torch.where(cameras.present[self.exo] > 0, sides[self.exo], assumed)


def _by_camera(values: Tensor, members: Tensor) -> Tensor:
    """From (cameras, boxes, channels) to (objects, cameras, channels), with zeros where a camera is blind."""
    cameras = torch.arange(members.shape[1], device=members.device)
    return values[cameras, members.clamp_min(0)] * (members >= 0)[..., None]


def _by_view(values: Tensor, members: Tensor, slots: Tensor) -> Tensor:
    """From (cameras, boxes, ...) to (objects, VIEWS, ...), with zeros where a view is blind."""
    if values.dim() == 2:
        return _by_camera(values[..., None], members)[..., 0] @ slots
    return slots.T @ _by_camera(values, members)


def _mean(values: Tensor, members: Tensor, weights: Tensor) -> Tensor:
    return (_by_camera(values, members) * weights[..., None]).sum(1)


def _batch_of_one(cameras: Cameras) -> Cameras:
    return Cameras(
        cameras.present[None],
        cameras.gesturing[None],
        cameras.unseen[None],
        cameras.hand[None],
        cameras.eyes[None],
        cameras.shelf[None],
    )
