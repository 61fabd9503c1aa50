"""Teach the mask head: by the simulator's label images, and by SAM's masks of photographs' boxes."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save
from torch import Tensor
from torch.nn import functional

from eqamx_ros.core.boxes import Floats, area
from eqamx_ros.core.files import write_atomically
from eqamx_ros.core.images import Rgb, read_image
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.data.coco import Photo
from eqamx_ros.data.records import SceneRecord
from eqamx_ros.engine.masks import Segment
from eqamx_ros.engine.recognition import CropVectors, describe
from eqamx_ros.inference.encoders import find_encoder
from eqamx_ros.model.cohort import COHORT
from eqamx_ros.model.config import ENCODERS
from eqamx_ros.model.encoders.frozen import Encoders
from eqamx_ros.model.encoders.patch_encoder import PatchEncoder
from eqamx_ros.model.encoders.pixels import resize
from eqamx_ros.model.mask import GRID, MASK_SIDE, cut_crop
from eqamx_ros.training.mask_teacher import MaskTeacher
from eqamx_ros.training.stage import StageTraining, Table, stack

_SMALLEST_TAUGHT = 0.06  # picture units along a side; SAM's masks of smaller boxes are blobs
_SMALLEST_RENDERED = 12  # pixels along a side
_MOST_OF_A_CLASS = 3  # in one photograph, or a third of the boxes would be people
_JITTER = 0.04  # of a box's sides: about a detector's error
_FAR_SIDES = (14, 70)  # pixels that a box is shrunk to, in place of the small ones that SAM cannot teach
_SURE = 20  # between the logits outside and inside a true mask


class MaskTraining(StageTraining):
    """Trains `MaskHead`."""

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        pixels, patches, masks = (
            torch.cat([rows[key] for rows in batch]) for key in ("pixels", "patches", "masks")
        )
        # A patch's features hardly depend on where it is, so the three can be turned together.
        if torch.rand(()) < 0.5:
            pixels, patches, masks = pixels.flip(2), patches.flip(3), masks.flip(2)
        if torch.rand(()) < 0.2:
            pixels, patches, masks = pixels.transpose(1, 2), patches.transpose(2, 3), masks.transpose(1, 2)
        truth = masks / 255
        fine, rough = self.network(pixels[..., torch.randperm(3)], patches)
        shared = (fine.sigmoid() * truth).sum((1, 2))
        return {
            "pixels": functional.binary_cross_entropy_with_logits(fine, truth),
            "overlap": 1 - (shared / ((fine.sigmoid() + truth).sum((1, 2)) - shared + 1)).mean(),
            "patches": functional.binary_cross_entropy_with_logits(
                rough, functional.adaptive_avg_pool2d(truth, GRID)
            ),
        }


class MaskExamples:
    """Crops with their features and masks. Those of each picture are kept in `folder`."""

    def __init__(self, folder: Path, encoders: Path | None, device: torch.device) -> None:
        self._folder, self._encoders, self._device = folder, encoders, device

    def of_render(self, record: SceneRecord) -> Table:
        """The things in one of a scene's views. Empty if it shows none."""
        view = VIEWS[record.world.seed % len(VIEWS)]

        def rows(rng: np.random.Generator) -> Iterator[Table]:
            rgb, labels = (read_image(path(view)) for path in (record.image_path, record.labels_path))
            for label, box in enumerate(record.sightings[view].boxes, 1):
                if area(box)[0] > _SMALLEST_RENDERED**2:
                    yield self._row(rgb, labels[..., 0] == label, _shaken(box, rng, _JITTER / 2))

        return self._cached(record.image_path(view).read_bytes(), rows)

    def of_photo(self, photo: Photo) -> Table:
        """A photograph's larger boxes with SAM's masks: as they are, and mirrored as if from afar."""
        chosen = [
            at
            for at, name in enumerate(photo.names)
            if area(photo.boxes[at])[0] > _SMALLEST_TAUGHT**2
            and photo.names[:at].count(name) < _MOST_OF_A_CLASS
        ]

        def rows(rng: np.random.Generator) -> Iterator[Table]:
            rgb = read_image(photo.path)
            size = rgb.shape[1::-1]
            for shares, logits in zip(
                photo.boxes[chosen], self._teacher(rgb, photo.boxes[chosen]), strict=True
            ):
                mask, box = cv2.resize(logits.numpy(), size) > 0, shares * np.tile(size, 2)
                yield self._row(rgb, mask, _shaken(box, rng, _JITTER / 4))
                scale = min(1, rng.uniform(*_FAR_SIDES) / area(box)[0] ** 0.5)
                far = resize(rgb, *(max(1, round(side * scale)) for side in size))
                mirrored = _shaken(shares, rng, _JITTER)[[2, 1, 0, 3]] * (-1, 1, -1, 1) + (1, 0, 1, 0)
                yield self._row(far[:, ::-1].copy(), mask[:, ::-1], mirrored * np.tile(far.shape[1::-1], 2))

        return self._cached(photo.path.read_bytes() + photo.boxes.tobytes(), rows) if chosen else {}

    @cached_property
    def _patches(self) -> PatchEncoder:
        return PatchEncoder(find_encoder(ENCODERS["patches"], self._encoders), self._device)

    @cached_property
    def _teacher(self) -> MaskTeacher:
        return MaskTeacher(self._encoders, self._device)

    def _row(self, rgb: Rgb, mask: NDArray[np.bool_], box: Floats) -> Table:
        """`box` is in the pixels of `rgb`, and `mask` is of the same picture at any size."""
        crop, scale = cut_crop(rgb, box), np.tile(np.divide(mask.shape, rgb.shape[:2])[::-1], 2)
        return {
            "pixels": torch.from_numpy(resize(crop, MASK_SIDE, MASK_SIDE)),
            "patches": self._patches.encode([crop])[0].half(),
            "masks": torch.from_numpy(cut_crop(mask * np.uint8(255), box * scale, MASK_SIDE)),
        }

    def _cached(self, source: bytes, rows: Callable[[np.random.Generator], Iterator[Table]]) -> Table:
        digest = hashlib.sha256(source).hexdigest()[:32]
        path = self._folder / f"{digest}.safetensors"
        if not path.exists():
            made = list(rows(np.random.default_rng(int(digest, 16))))
            write_atomically(path, save(stack(made) if made else {}))
        return load_file(path)


def cohort_of(tables: Sequence[Table], encoders: Encoders) -> list[CropVectors]:
    """The things of a `Cohort`, spread evenly over each of the tables of `MaskExamples`."""
    things = []
    for table in tables:
        count = len(table["masks"])
        for row in torch.linspace(0, count - 1, min(count, COHORT // len(tables))).round().long():
            pixels, logits = table["pixels"][row], (table["masks"][row] / 255 - 0.5) * _SURE
            look = encoders.crop_looks([pixels.numpy()])[0].cpu()
            things.append(describe(Segment(pixels, table["patches"][row].float(), logits, look)))
    return things


def _shaken(box: Floats, rng: np.random.Generator, share: float) -> Floats:
    return np.asarray(box + rng.normal(0, share, 4).clip(-0.15, 0.15) * np.tile(box[2:] - box[:2], 2))
