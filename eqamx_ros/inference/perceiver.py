"""Perceive the views of a scene: all at once, and only as far as they have changed."""

from collections import deque
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from torch import Tensor

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.speaker import KNUCKLE
from eqamx_ros.inference.frames import Frame
from eqamx_ros.inference.parts import Parts
from eqamx_ros.inference.percept import interpret
from eqamx_ros.inference.perception import glance
from eqamx_ros.inference.sights import Sight, Survey, person_cells
from eqamx_ros.inference.speaker import read_speaker
from eqamx_ros.model.detector import Detections, Detector
from eqamx_ros.model.gesture_reader import decode
from eqamx_ros.model.patch_encoder import PatchEncoder
from eqamx_ros.model.threads import side_by_side

_POSES = 4  # remembered for each view, since a question may be about a gesture that has just ended


class _Change(NamedTuple):
    """A view that has to be perceived again."""

    view: str
    frame: Frame
    patches: Tensor
    person: Floats
    survey: Survey | None  # the earlier one, if it still holds


class Perceiver:
    """`threaded` gives each view a thread. That pays where the encoders bring no threads of their own."""

    def __init__(self, detector: Detector, encoder: PatchEncoder, parts: Parts, threaded: bool) -> None:
        self._detector, self._encoder, self._parts, self._threaded = detector, encoder, parts, threaded
        self._glimpsed: deque[tuple[Rgb, Tensor]] = deque(maxlen=_POSES)

    def perceive(
        self, frames: Mapping[str, Frame], previous: Mapping[str, Frame], thorough: Collection[str]
    ) -> dict[str, Frame]:
        """The frames with their sights. The views in `thorough` borrow no objects from another picture."""
        known = {view: _usable(frame, previous.get(view), view in thorough) for view, frame in frames.items()}
        sights = {
            view: sight
            for view, frame in frames.items()
            if (sight := next((old for old in known[view] if old.shows(frame.thumbnail)), None))
        }
        if changed := {view: frame for view, frame in frames.items() if view not in sights}:
            surveys = {
                view: known[view][0].survey for view in changed if known[view] and view not in thorough
            }
            sights |= self._look(changed, surveys)
        return {
            view: replace(frame, sights=_first(sights[view], known[view])) for view, frame in frames.items()
        }

    def gesture_clarity(self, pictures: list[Rgb]) -> float:
        """How clearly somebody points in any of them, 0 to 1. `perceive` does not repeat the work."""
        encoded = self._encoder.encode_views(pictures)
        self._glimpsed.extend((rgb.copy(), patches) for rgb, patches in zip(pictures, encoded, strict=True))
        maps = (self._parts.read_gesture(patches[None]) for patches in encoded)
        return max(float(decode(view)[0][0, KNUCKLE, 2].sigmoid()) for view in maps)

    def _look(self, frames: Mapping[str, Frame], surveys: Mapping[str, Survey]) -> dict[str, Sight]:
        changes = []
        for (view, frame), patches in zip(frames.items(), self._encode(frames), strict=True):
            person = person_cells(self._parts.read_gesture(patches[None]).person[0], frame.thumbnail)
            holds = view in surveys and surveys[view].holds_for(frame.thumbnail, person)
            changes.append(_Change(view, frame, patches, person, surveys[view] if holds else None))
        pictures = {change.view: change.frame.rgb for change in changes if change.survey is None}
        detections = dict(zip(pictures, self._detector.detect_all(list(pictures.values())), strict=True))

        def finish(change: _Change) -> Sight:
            if change.survey is not None:
                return self._reread(change, change.survey)
            return self._survey(change, detections[change.view])

        sights = side_by_side(finish, changes) if self._threaded else map(finish, changes)
        return dict(zip(frames, sights, strict=True))

    def _encode(self, frames: Mapping[str, Frame]) -> list[Tensor]:
        done = {
            view: patches
            for rgb, patches in list(self._glimpsed)
            for view, frame in frames.items()
            if np.array_equal(rgb, frame.rgb)
        }
        self._glimpsed.clear()
        rest = {view: frame.rgb for view, frame in frames.items() if view not in done}
        done.update(zip(rest, self._encoder.encode_views(list(rest.values())), strict=True))
        return [done[view] for view in frames]

    def _survey(self, change: _Change, detections: Detections) -> Sight:
        view, frame, patches, person, _ = change
        candidates, reading = glance(frame.rgb, detections, patches, self._encoder, self._parts)
        percept = interpret(self._parts, view, candidates, reading)
        survey = Survey.of(frame.rgb, frame.thumbnail, person, candidates, percept)
        return Sight(frame.thumbnail, person, percept, survey)

    def _reread(self, change: _Change, survey: Survey) -> Sight:
        view, frame, patches, person, _ = change
        reading = read_speaker(frame.rgb, patches, self._encoder, self._parts)[0]
        return Sight(
            frame.thumbnail, person, interpret(self._parts, view, survey.candidates, reading), survey
        )


def _usable(frame: Frame, previous: Frame | None, thorough: bool) -> list[Sight]:
    if previous is None or (frame.size, frame.grey) != (previous.size, previous.grey):
        return []
    return [sight for sight in previous.sights if not (thorough and sight.borrowed)]


def _first(sight: Sight, known: list[Sight]) -> tuple[Sight, ...]:
    """A sight keeps its own thumbnail as the yardstick, or a slow drift would never be noticed."""
    return (sight, *(other for other in known if other is not sight))[:_POSES]
