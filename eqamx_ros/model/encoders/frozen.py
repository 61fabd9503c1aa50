"""The frozen encoders of a grounded model, behind one object."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import torch
from torch import Tensor

from eqamx_ros.core.images import Rgb
from eqamx_ros.model.encoders import cuda_graphs, owl, siglip
from eqamx_ros.model.encoders.backends import ON_ONNX, choose_backend
from eqamx_ros.model.encoders.cache import EncoderCache
from eqamx_ros.model.encoders.glosses import caption
from eqamx_ros.model.encoders.patch_encoder import PatchEncoder
from eqamx_ros.model.encoders.pixels import Picture, as_batch, coverage, fit_to_grid, grid_for, resize
from eqamx_ros.model.encoders.threads import side_by_side
from eqamx_ros.model.encoders.tower_runner import PictureRunner, TextRunner, TowerRunner, coarse_tower
from eqamx_ros.model.encoders.towers import Towers
from eqamx_ros.model.torchscript import unprofiled

_FEWEST_CELLS = 120  # for the detector, however thin the picture
_MOST_STRETCH = 1.8  # of a picture's shorter side: 16:9 still fills the detector's square
CROP_BATCHES = (4, 12)  # on a GPU, crops are padded to the least of these, so that two graphs serve


def detector_grid(rgb: Picture, cells: int) -> tuple[int, int]:
    """Columns and rows of about `cells` patches, within the square of 24 that the detector knows.

    Patches that are left once the longer side has 24 go to stretch the shorter one.
    """
    fitting = round(owl.SIDE**2 * min(rgb.shape[:2]) / max(rgb.shape[:2]))
    columns, rows = grid_for(rgb, max(min(cells, fitting), _FEWEST_CELLS), owl.SIDE)
    if cells <= fitting:
        return columns, rows
    shorter = max(
        min(columns, rows), min(cells // owl.SIDE, round(fitting / owl.SIDE * _MOST_STRETCH), owl.SIDE)
    )
    return (owl.SIDE, shorter) if columns >= rows else (shorter, owl.SIDE)


class Encoders:
    """The detector (OWL-ViT), the patch encoder (DINOv2) and the namer (SigLIP). Results are float32.

    The detector and the namer each have a text space, in which a name's product with a box says how well
    it fits. The text towers load when they are first needed.
    """

    def __init__(self, towers: Towers, device: torch.device, backend: str | None = None) -> None:
        self.device, self.backend = device, choose_backend(backend, device)
        self._towers = towers
        self.patches: PatchEncoder
        self.patches, (detector, detector_stack), (self._namer, namer_stack) = self._together(
            partial(PatchEncoder, towers, device, self.backend),
            *(partial(coarse_tower, towers, name, device, self.backend) for name in ("boxes", "looks")),
        )
        self._detect: Callable[..., list[Tensor]] = TowerRunner(
            detector, device, self.backend, detector_stack
        )
        self._look: Callable[..., list[Tensor]] = TowerRunner(self._namer, device, self.backend, namer_stack)
        crops = siglip.CropTower(self._namer)

        def look_at_crops(batch: Tensor) -> Tensor:
            return crops.head(namer_stack(crops.tokens(batch)))

        self._crop: Callable[..., list[Tensor]] = PictureRunner(look_at_crops, device, self.backend)
        self._crop_graphs = cuda_graphs.Replayer(look_at_crops, device, self.backend, to_host=False)

    def use_cache(self, cache: EncoderCache) -> None:
        """From now on, encode only the pictures that `cache` does not hold."""
        self.patches.use_cache(cache)
        self._detect, self._look = cache.around(self._detect), cache.around(self._look)
        self._crop = cache.around(self._crop, siglip.CROP_SIDE)

    def boxes(self, pictures: Sequence[Picture], cells: int) -> list[Tensor]:
        """For each picture, cut into at most about `cells` patches, a row (4 + TEXT_DIM + 2) for each patch.

        A row is a box in shares of the picture's sides, a unit vector, and the shift and scale of its logits.
        """
        sized = [resize(rgb, *(side * owl.PATCH for side in detector_grid(rgb, cells))) for rgb in pictures]
        return [grid.flatten(0, 1) for grid in self._detect(sized)]

    def look_grids(self, pictures: Sequence[Picture], cells: int) -> list[Tensor]:
        """The namer's patches of each picture, (rows, columns, channels), for `looks` to pool."""
        return self._look([fit_to_grid(rgb, siglip.PATCH, cells) for rgb in pictures])

    def looks(self, grid: Tensor, boxes: Tensor) -> Tensor:
        """Unit vectors (n, LOOK_DIM) on the device, for boxes (n, 4) in shares of the picture's sides."""
        cover = coverage(boxes.to(self.device), *grid.shape[:2])
        with torch.no_grad(), unprofiled():
            return self._namer.regions(grid[None].to(self.device), cover[None])[0]

    def crop_looks(self, crops: Sequence[Rgb]) -> Tensor:
        """The namer's unit vectors (crops, LOOK_DIM) on the device, of one or more crops, made square."""
        squares = [resize(crop, siglip.CROP_SIDE, siglip.CROP_SIDE) for crop in crops]
        if not cuda_graphs.is_gpu(self.device):
            return torch.stack(self._crop(squares))
        if len(crops) > CROP_BATCHES[-1]:
            return torch.cat(
                [self.crop_looks(crops[: CROP_BATCHES[-1]]), self.crop_looks(crops[CROP_BATCHES[-1] :])]
            )
        spare = next(count for count in CROP_BATCHES if count >= len(crops)) - len(crops)
        return self._crop_graphs(as_batch(squares + squares[:1] * spare))[: len(crops)]

    def detector_texts(self, names: Sequence[str]) -> Tensor:
        """The detector's unit vectors of `names`, (names, TEXT_DIM), on the device."""
        return self._read_names([caption(name) for name in names])

    def namer_texts(self, names: Sequence[str]) -> Tensor:
        """The namer's unit vectors of `names`, (names, LOOK_DIM), on the device."""
        return self._read_captions([f"{caption(name)}." for name in names])

    def texts(self, names: Sequence[str]) -> list[Tensor]:
        """`detector_texts` and `namer_texts`. The first is too small to share out, so both run at once."""
        return self._together(partial(self.detector_texts, names), partial(self.namer_texts, names))

    def load_text_towers(self) -> None:
        """Load the text encoders now, so that the first new name need not."""
        self._together(lambda: self._read_captions, lambda: self._read_names)

    def _together(self, *jobs: Callable[[], Any]) -> list[Any]:
        """Run the jobs at once, and return their results. ONNX Runtime leaves Python free for the others."""
        return side_by_side(lambda job: job(), jobs) if self.backend in ON_ONNX else [job() for job in jobs]

    @cached_property
    def _read_names(self) -> TextRunner:
        return TextRunner(self._towers, "names", self.device, self.backend)

    @cached_property
    def _read_captions(self) -> TextRunner:
        return TextRunner(self._towers, "captions", self.device, self.backend)
