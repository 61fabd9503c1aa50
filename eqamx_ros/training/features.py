"""The frozen encoders' features, computed once by the very path that inference takes, and cached."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file, save
from torch import Tensor

from eqamx_ros.core.files import write_atomically
from eqamx_ros.core.images import read_image
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.data.records import SceneRecord
from eqamx_ros.inference.encoders import find_encoder, loading_encoder
from eqamx_ros.model.config import ENCODERS
from eqamx_ros.model.detector import Detector
from eqamx_ros.model.patch_encoder import PatchEncoder
from eqamx_ros.sim.cameras import roaming_camera
from eqamx_ros.sim.layout import make_room_world, make_world
from eqamx_ros.sim.render import Stage
from eqamx_ros.training.gesture_samples import gesture_samples

Features = dict[str, Tensor]

_VERSION = 1  # of the cache; a change to the encoders' input or output needs a new one
_PRACTICE_SEED = 7919  # practice worlds are of the train split, so no other split shares their people
_PRACTICE_VIEWS = 4
_ROOM_EVERY = 4


class FeatureCache:
    """One file for each scene. Several processes may fill one cache at once, and a kill loses nothing."""

    def __init__(self, folder: Path, device: torch.device, encoders: Path | None = None) -> None:
        self._folder, self._device, self._encoders = folder / f"v{_VERSION}", device, encoders

    @cached_property
    def detector(self) -> Detector:
        """The frozen detector, loaded when first needed."""
        with loading_encoder(find_encoder(ENCODERS["detector"], self._encoders)) as folder:
            return Detector(folder, self._device)

    @cached_property
    def patch_encoder(self) -> PatchEncoder:
        """The frozen dense encoder, loaded when first needed."""
        with loading_encoder(find_encoder(ENCODERS["patches"], self._encoders)) as folder:
            return PatchEncoder(folder, self._device)

    def scene(self, record: SceneRecord) -> list[Features]:
        """For each of VIEWS: the detections and the gesture reader's samples."""
        path = self._folder / f"{record.name}-{record.world.seed}.safetensors"
        if not path.exists():
            rng = np.random.default_rng(record.world.seed)
            _store(path, [self._view(record, view, rng) for view in VIEWS])
        return _fetch(path)

    def practice(self, index: int) -> list[Features]:
        """Gesture samples from cameras that roam round a world, which is rendered here and not kept."""
        path = self._folder / f"practice-{index:06d}.safetensors"
        if not path.exists():
            world = (make_world if index % _ROOM_EVERY else make_room_world)(_PRACTICE_SEED, index)
            rng = np.random.default_rng(world.seed)
            views = []
            with Stage(world) as stage:
                for _ in range(_PRACTICE_VIEWS if world.speaker else 1):
                    camera = roaming_camera(world, rng, 512, 384)[1]
                    shot = stage.shoot(camera)
                    views.append(
                        gesture_samples(shot.rgb, shot.labels, world, camera, self.patch_encoder, rng)
                    )
            _store(path, views)
        return _fetch(path)

    def _view(self, record: SceneRecord, view: str, rng: np.random.Generator) -> Features:
        rgb, labels = read_image(record.image_path(view)), np.array(Image.open(record.labels_path(view)))
        detections = self.detector.detect(rgb)
        samples = gesture_samples(
            rgb, labels, record.world, record.world.cameras[view], self.patch_encoder, rng
        )
        return samples | {"boxes": detections.boxes, "embeddings": detections.embeddings.half()}


def _store(path: Path, views: Sequence[Features]) -> None:
    tensors = {
        f"{index}/{key}": value.contiguous()
        for index, view in enumerate(views)
        for key, value in view.items()
    }
    write_atomically(path, save(tensors))


def _fetch(path: Path) -> list[Features]:
    views: dict[str, Features] = {}
    for name, value in load_file(path).items():
        index, key = name.split("/")
        views.setdefault(index, {})[key] = value
    return [views[index] for index in sorted(views)]
