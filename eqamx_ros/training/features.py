"""The gesture readers' samples, encoded once by the very path that inference takes, and cached."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file, save
from torch import Tensor

from eqamx_ros.core.files import write_atomically
from eqamx_ros.core.images import Rgb, read_image
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.data.coco import Photo
from eqamx_ros.data.records import SceneRecord
from eqamx_ros.inference.encoders import find_encoder, loading_encoder
from eqamx_ros.model.config import ENCODERS
from eqamx_ros.model.encoders.patch_encoder import PatchEncoder
from eqamx_ros.sim.render.renderer import Renderer
from eqamx_ros.sim.world.cameras import roaming_camera
from eqamx_ros.sim.world.casual import make_casual_world, robot_camera
from eqamx_ros.sim.world.layout import make_room_world, make_world
from eqamx_ros.training.gesture_samples import gesture_samples
from eqamx_ros.training.photo_samples import photo_samples
from eqamx_ros.training.studio_samples import face_samples, hand_samples

Features = dict[str, Tensor]

_VERSION = 1  # of the cache; a change to the encoders' input or output needs a new one
_PRACTICE_SEED = 7919  # practice worlds are of the train split, so no other split shares their people
_CASUAL_SEED = 15485863
_STUDIOS = {"hands": (hand_samples, 32452843), "faces": (face_samples, 49979687)}  # and their seeds
PEOPLE_A_FILE = 4
_PRACTICE_VIEWS, _PRACTICE_PICTURE = 4, (512, 384)
_ROOM_EVERY = 4


class FeatureCache:
    """One file for each scene. Several processes may fill one cache at once, and a kill loses nothing."""

    def __init__(self, folder: Path, device: torch.device, encoders: Path | None = None) -> None:
        self._folder, self._device, self._encoders = folder / f"v{_VERSION}", device, encoders

    @cached_property
    def patch_encoder(self) -> PatchEncoder:
        """The frozen dense encoder, loaded when first needed."""
        with loading_encoder(find_encoder(ENCODERS["patches"], self._encoders)) as folder:
            return PatchEncoder(folder, self._device)

    def scene(self, record: SceneRecord) -> list[Features]:
        """For each of VIEWS: the gesture reader's samples."""
        rng = np.random.default_rng(record.world.seed)
        views = (self._view(record, view, rng) for view in VIEWS)
        return self._kept(f"{record.name}-{record.world.seed}", views)

    def practice(self, index: int) -> list[Features]:
        """Gesture samples from cameras that roam round a world, which is rendered here and not kept."""
        return self._kept(f"practice-{index:06d}", self._practice(index))

    def casual(self, index: int) -> list[Features]:
        """Gesture samples from a casual world. Close-ups cost least, so its further shots give only those."""
        return self._kept(f"casual-{index:06d}", self._casual(index))

    def studio(self, subject: str, records: Sequence[SceneRecord], index: int) -> list[Features]:
        """Samples of the "hands" or the "faces" of PEOPLE_A_FILE people, before pictures of those scenes."""
        return self._kept(f"{subject}-{index:06d}", self._portray(subject, records, index))

    def photo(self, photo: Photo) -> list[Features]:
        """Samples of the people in a photograph; none unless it has a plain hand with keypoints."""
        if np.isnan(photo.keypoints).all():
            return []
        digest = hashlib.sha256(photo.path.read_bytes() + photo.keypoints.tobytes()).hexdigest()[:32]
        rng = np.random.default_rng(int(digest, 16))
        return self._kept(
            f"photo-{digest}", (photo_samples(each, self.patch_encoder, rng) for each in [photo])
        )

    def _kept(self, name: str, views: Iterator[Features]) -> list[Features]:
        """The features in the file `name`. Only if there is none is `views` run, and stored."""
        path = self._folder / f"{name}.safetensors"
        if not path.exists():
            _store(path, list(views))
        return _fetch(path)

    def _practice(self, index: int) -> Iterator[Features]:
        world = (make_world if index % _ROOM_EVERY else make_room_world)(_PRACTICE_SEED, index)
        rng = np.random.default_rng(world.seed)
        with Renderer(world) as renderer:
            for _ in range(_PRACTICE_VIEWS if world.speaker else 1):
                camera = roaming_camera(world, rng, *_PRACTICE_PICTURE)[1]
                shot = renderer.shoot(camera)
                yield gesture_samples(shot.rgb, shot.labels, world, camera, self.patch_encoder, rng)

    def _casual(self, index: int) -> Iterator[Features]:
        world = make_casual_world(_CASUAL_SEED, index)
        rng = np.random.default_rng(world.seed)
        cameras = [robot_camera(world, rng, _PRACTICE_PICTURE) for _ in range(2)]
        cameras.append(roaming_camera(world, rng, *_PRACTICE_PICTURE)[1])
        with Renderer(world) as renderer:
            for at, camera in enumerate(cameras):
                shot = renderer.shoot(camera)
                rgb = _dimmed(shot.rgb, rng)
                yield gesture_samples(rgb, shot.labels, world, camera, self.patch_encoder, rng, at == 0)

    def _portray(self, subject: str, records: Sequence[SceneRecord], index: int) -> Iterator[Features]:
        samples, seed = _STUDIOS[subject]
        rng = np.random.default_rng([seed, index])
        handless = [record for record in records if record.world.speaker is None] or records
        for _ in range(PEOPLE_A_FILE):
            record = handless[int(rng.integers(len(handless)))]
            yield samples([read_image(record.image_path(view)) for view in VIEWS], self.patch_encoder, rng)

    def _view(self, record: SceneRecord, view: str, rng: np.random.Generator) -> Features:
        rgb, labels = read_image(record.image_path(view)), np.array(Image.open(record.labels_path(view)))
        return gesture_samples(rgb, labels, record.world, record.world.cameras[view], self.patch_encoder, rng)


def _dimmed(rgb: Rgb, rng: np.random.Generator) -> Rgb:
    """A render made darker, as real rooms are, so that dark sleeves lose their folds."""
    curve = np.linspace(0, 1, 256) ** rng.uniform(0.9, 1.7) * rng.uniform(0.75, 1.0)
    return np.asarray((curve * 255).astype(np.uint8)[rgb])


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
