"""Perceive and answer on a GPU: a graph for a whole scene and one for a program, and one wait for each.

Both give their results to the host, so the rest of the engine reads them without touching the device.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from eqamx_ros.core.images import Rgb
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.engine.changes import Appearance
from eqamx_ros.engine.frames import ViewPicture
from eqamx_ros.engine.gestures import GestureFinder
from eqamx_ros.engine.padding import STEP_COUNTS, padded
from eqamx_ros.engine.scene_cache import EncodedView, Poses, clarity
from eqamx_ros.model.detector import Detections, detect, stack_views
from eqamx_ros.model.encoders.cuda_graphs import Replayer, upload
from eqamx_ros.model.encoders.frozen import Encoders
from eqamx_ros.model.encoders.pixels import as_batch, by_shape
from eqamx_ros.model.gesture import Gesture
from eqamx_ros.model.network import VIEW_ORDER, ProgramTensors, Views
from eqamx_ros.model.objects import SceneObjects
from eqamx_ros.model.outcome import Outcome
from eqamx_ros.model.settings import Settings


class GpuScenes:
    """Takes the place of `SceneCache`. If any view has changed, all are perceived: that is one launch."""

    def __init__(self, network: Any, encoders: Encoders, settings: Settings) -> None:
        self._network, self._encoders, self._settings = network, encoders, settings
        self._gestures = GestureFinder(network, encoders.patches, settings.close_ups)
        self._perceive = Replayer(self._whole_scene, encoders.device, encoders.backend)
        self._clarity = Replayer(self._clearest, encoders.device, encoders.backend)

    def perceive(
        self,
        frames: Mapping[str, ViewPicture],
        earlier: Poses,
        objects: SceneObjects | None,
        _: Collection[str],
    ) -> tuple[Poses, SceneObjects]:
        """The frames' poses and objects, as from `SceneCache.perceive`. No detection is borrowed."""
        if objects is not None and all(
            earlier[view][0].appearance.shows(frame.thumbnail) for view, frame in frames.items()
        ):
            return earlier, objects
        order = [view for view in VIEW_ORDER if view in frames]
        numbers = torch.tensor([VIEWS.index(view) for view in order])
        found, new = self._perceive([torch.from_numpy(frames[view].rgb) for view in order], numbers)
        poses = {}
        for view, frame in frames.items():
            person, gesture, detections = found[order.index(view)]
            appearance = Appearance.of(frame.thumbnail, person.numpy())
            poses[view] = (EncodedView(appearance, gesture, detections, appearance),)
        return poses, new

    def gesture_clarity(self, pictures: list[Rgb]) -> float:
        """How clearly somebody points in any of the pictures, 0 to 1."""
        return float(self._clarity([torch.tensor(rgb) for rgb in pictures]))

    def _whole_scene(
        self, pictures: list[Tensor], numbers: Tensor
    ) -> tuple[list[tuple[Tensor, Gesture, Detections]], SceneObjects]:
        patches, people, gestures = zip(*by_shape(self._speakers, pictures), strict=True)
        names = self._network.words.detector
        detections = detect(self._encoders, pictures, patches, people, names, self._settings, len(pictures))
        objects = self._network.perceive(Views(numbers, stack_views(detections), stack_views(gestures)))
        return list(zip(people, gestures, detections, strict=True)), objects

    def _speakers(self, pictures: Sequence[Tensor]) -> list[tuple[Tensor, Tensor, Gesture]]:
        """The patches, the map of people and the gesture, for each of some pictures of one size."""
        patches = self._encoders.patches.encode_views(pictures)
        maps = self._gestures.glance(as_batch(patches))
        return list(zip(patches, maps.person.sigmoid(), self._gestures.find(pictures, maps), strict=True))

    def _clearest(self, pictures: list[Tensor]) -> Tensor:
        encoded = self._encoders.patches.encode_views(pictures)
        return torch.cat([clarity(self._gestures.glance(patches[None])) for patches in encoded]).amax()


class GpuAnswers:
    """A network's `answer` for a `Solver`, whose tensors are on the host."""

    def __init__(self, network: Any, device: torch.device, backend: str) -> None:
        self._answer, self._device = Replayer(network.answer, device, backend), device

    def answer(self, scene: SceneObjects, program: ProgramTensors) -> Outcome:
        """The `Outcome` of `program` about `scene`, computed on the device and copied to the host."""
        # Crops' vectors are on the device, so the zeros that stand for them go there too: one graph serves.
        return self._answer(scene, padded(program._replace(crops=upload(program.crops, self._device))))

    def warm_up(self, scene: SceneObjects, program: ProgramTensors) -> None:
        """Capture the graphs for every program about a scene of so many cameras, given a short one."""
        for count in STEP_COUNTS:
            self.answer(scene, padded(program, count))
