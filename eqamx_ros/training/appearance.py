"""Train VQ-Fusion's encoders and codebooks, and the objectness that reads them."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.terms import COLORS, VIEWS
from eqamx_ros.model.detector import Detections
from eqamx_ros.model.encoders.siglip import LOGIT_SCALE
from eqamx_ros.model.network import Network
from eqamx_ros.model.vq_fusion import COLOR_SEGMENTS, frozen_features
from eqamx_ros.model.words import TYPICAL_BOXES, KnownWords, Rivals
from eqamx_ros.training.box_labels import photo_labels, render_labels
from eqamx_ros.training.examples import PERSON, Example
from eqamx_ros.training.stage import StageTraining, Table, binary_loss, fields_of, joined, masked_mean, stack

_COLOR, _KIND = 0, COLOR_SEGMENTS  # the first codebook of each part of an embedding
_SMOOTHING = 0.03
_NAMER_SHARE = 0.4  # of the namer's logits beside the detector's, where the two label a photograph's boxes
_PHOTO_COLOR = 0.3  # the weight of those colours, against the renders' true ones
_SHADED_SHARE, _DEEPEST_SHADE = 0.25, 0.4  # of things get less light than the picture's brightest part
_DARK_SHADES, _DARK_SHARE = ("red", "green", "blue", "purple", "brown", "black"), 0.3  # they keep their names


def fit_statistics(network: Network, examples: Sequence[Example]) -> None:
    """Standardize the frozen features, and draw the typical boxes that a name's score is held against."""
    views = [view.stored for example in examples for view in example.views.values()]
    drawn = [(views[at], rank) for at, rank in zip(*_draws(len(views), 16 * TYPICAL_BOXES), strict=True)]
    vectors, offsets, patches, looks = (
        torch.stack([getattr(view, name)[rank] for view, rank in drawn]).float()
        for name in ("vectors", "offsets", "patches", "looks")
    )
    features = frozen_features(vectors, patches, looks)
    network.vq_fusion.mean.copy_(features.mean(0))
    network.vq_fusion.spread.copy_(features.std(0).clamp_min(1e-4))
    network.words.typical_vectors.copy_(vectors[:TYPICAL_BOXES])
    network.words.typical_offsets.copy_(offsets[:TYPICAL_BOXES])
    network.words.typical_looks.copy_(looks[:TYPICAL_BOXES])


def _draws(views: int, count: int) -> tuple[list[int], list[int]]:
    return torch.randint(views, (count,)).tolist(), torch.randint(32, (count,)).tolist()


def view_table(
    examples: Sequence[Example], words: KnownWords, names: Sequence[str], classes: Tensor
) -> Table:
    """One row a view. `names` are those of `words`, and `classes` the detector vectors of the labelled ones.

    The codes learn a photograph's names from the frozen encoders and not from its labels. They would
    otherwise know the labelled classes better than all other names.
    """
    rows = []
    for example in examples:
        for name, view in example.views.items():
            found = view.detections
            told = found.vectors @ words.detector.T + found.looks @ words.namer.T * LOGIT_SCALE * _NAMER_SHARE
            taught = told.softmax(1)
            labels = (
                render_labels(example, name)
                if example.record
                else photo_labels(example, name, words, classes)
            )
            weights = torch.where(labels["whole"] == 0, 0.05, 0.3)
            if example.record:
                shown = view.shows >= 0
                true = torch.tensor([names.index(kind) for kind in example.names])[view.shows[shown]]
                taught[shown], weights[shown] = functional.one_hot(true, len(names)).float(), 1.0
            rivals = words(found.vectors, found.offsets, found.looks)._asdict()
            shape = {key: getattr(found, key) for key in ("boxes", "half_size", "person_cover")}
            texts = {"features": _features(found).half(), "names": taught.half(), "name_weights": weights}
            rows.append(labels | rivals | shape | texts)
    return stack(rows)


def thing_table(examples: Sequence[Example], names: Sequence[str]) -> Table:
    """One row a rendered thing, with its best box in each of VIEWS that sees it."""
    rows = []
    for example in examples:
        assert example.record is not None
        views = [example.views.get(view, example.views["exo"]) for view in VIEWS]
        columns = [_appearance(view.detections) for view in views]
        for index, thing in enumerate(example.record.world.things):
            hits = torch.stack([view.best & (view.shows == index) for view in views])
            picks = zip(columns, hits.int().argmax(1), strict=True)
            row = stack([{name: column[at] for name, column in view.items()} for view, at in picks])
            labels = {"name": names.index(thing.category), "color": (*COLORS, "").index(thing.color)}
            if hits.any():
                rows.append(
                    row | labels | {"seen": hits.any(1) & torch.tensor([v in example.views for v in VIEWS])}
                )
    return stack(rows)


def photo_color_table(examples: Sequence[Example], words: KnownWords) -> Table:
    """One row a labelled thing of a photograph, with the colours that the frozen encoders give it."""
    rows = []
    for example in examples:
        things = torch.tensor([*(name != PERSON for name in example.names), False])
        for view in example.views.values():
            found = view.detections
            told = found.vectors @ words.detector_colors.T * 2
            told += found.looks @ words.namer_colors.T * LOGIT_SCALE * _NAMER_SHARE
            for at in (view.best & things[view.shows]).nonzero()[:, 0]:
                rows.append({"crops": found.crops[at], "white": found.white, "colors": told[at].softmax(0)})
    return stack(rows)


def _features(found: Detections) -> Tensor:
    return frozen_features(found.vectors, found.patches, found.looks)


def _appearance(found: Detections) -> Table:
    return {
        "features": _features(found).half(),
        "crops": found.crops,
        "white": found.white.expand(len(found.crops), 3),
    }


class AppearanceTraining(StageTraining):
    """Trains the codes and the objectness.

    A batch is rendered things and rendered views; with photographs, then their views and their things.
    """

    weight_decay = 0.1
    names: Tensor

    def __init__(self, network: nn.Module, lr: float, steps: int, names: Tensor) -> None:
        """`network` holds `vq_fusion` and `objectness`, and `names` is `KnownWords.detector`."""
        super().__init__(network, lr, steps)
        self.register_buffer("names", names, persistent=False)
        self._used: dict[int, list[tuple[Tensor, Tensor]]] = {}
        self._codebook_losses: list[Tensor] = []

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        self._used, self._codebook_losses = {}, []
        things, *views = batch[:3]
        losses = self._things(things) | self._views(joined(views))
        for photos in batch[3:]:
            fusion = self.network.vq_fusion
            codes = self._codes(_COLOR, fusion.embed_color(photos["crops"] / 255, photos["white"]))
            logits = fusion.color_head(codes)[:, : len(COLORS)]
            losses["photo_color"] = _PHOTO_COLOR * functional.cross_entropy(logits, photos["colors"])
        return losses | {"codebooks": 0.05 * sum(self._codebook_losses, torch.zeros((), device=self.device))}

    def on_train_batch_end(self, *_: object) -> None:
        for first, used in self._used.items():
            self.network.vq_fusion.adapter.quantizer.revive(*map(torch.cat, zip(*used, strict=True)), first)
        if self._used:
            self.log("codes_in_use", self.network.vq_fusion.adapter.perplexity())

    def _codes(self, first: int, embeddings: Tensor) -> Tensor:
        if not self.network.vq_fusion.quantize:
            return embeddings
        codes, indices, loss = self.network.vq_fusion.adapter.quantizer(embeddings, first)
        some = torch.randperm(loss.numel())[:96]  # enough to tell the dead codes, and cheaper than all
        sample = (embeddings.detach().flatten(0, -2)[some], indices.flatten(0, -2)[some])
        self._used.setdefault(first, []).append(sample)
        self._codebook_losses.append(loss.mean() / 2)
        return codes

    def _things(self, table: Table) -> dict[str, Tensor]:
        fusion, seen = self.network.vq_fusion, table["seen"]
        crops, white = _relight(table["crops"].flatten(0, 1) / 255, table["white"].flatten(0, 1))
        crops = _darken(crops.unflatten(0, seen.shape), table["color"]).flatten(0, 1)
        colors = self._codes(_COLOR, fusion.embed_color(crops, white)).unflatten(0, seen.shape)
        codes = torch.cat([colors, self._codes(_KIND, fusion.embed_kind(table["features"]))], -1)
        # Most robots have one camera, so views are dropped, but never the last.
        luck = torch.rand(seen.shape, device=self.device) * seen
        used = seen & (
            luck >= luck.amax(1, keepdim=True) * torch.rand_like(luck[:, :1]).mul(1.5).clamp_max(1)
        )
        fused = fusion.fuse(codes, used)
        names = fused.name_vectors @ self.names.T
        return {
            "color": functional.cross_entropy(fused.colors, table["color"], label_smoothing=_SMOOTHING),
            "name": functional.cross_entropy(names, table["name"], label_smoothing=_SMOOTHING),
            "alike": 0.2 * _contrast(codes, seen),
        }

    def _views(self, table: Table) -> dict[str, Tensor]:
        fusion = self.network.vq_fusion
        kinds = self._codes(_KIND, fusion.embed_kind(table["features"]))
        mirror = torch.where(torch.rand_like(table["boxes"][:, :1, :1]) < 0.5, -1, 1)
        x0, y0, x1, y1 = table["boxes"].split(1, -1)
        across = torch.cat([x0 * mirror, x1 * mirror], -1).sort(-1).values
        boxes = torch.cat([across[..., :1], y0, across[..., 1:], y1], -1)
        rivals = fields_of(Rivals, table)
        facts = self.network.objectness(boxes, table["half_size"], table["person_cover"], rivals, kinds)
        surprise = -((fusion.name_head(kinds) @ self.names.T).log_softmax(-1) * table["names"]).sum(-1)
        return {
            "thing": 4 * binary_loss(facts.thing, table["thing"]),
            "whole": 4 * binary_loss(facts.whole, table["whole"]),
            "person": 2 * binary_loss(facts.person, table["person"]),
            "box_name": 0.5 * masked_mean(surprise, table["name_weights"]),
        }


def _contrast(codes: Tensor, present: Tensor) -> Tensor:
    """A contrastive loss: one thing in two views should get like codes, and two things unlike ones."""
    unit = functional.normalize(codes, dim=-1).transpose(0, 1)
    logits = unit @ unit.roll(1, 0).transpose(1, 2) * 10
    return masked_mean(-logits.log_softmax(2).diagonal(dim1=1, dim2=2), present.T & present.T.roll(1, 0))


def _darken(crops: Tensor, colors: Tensor) -> Tensor:
    """Navy, maroon and walnut from the simulator's brighter paints. `crops` has a row for each colour."""
    lasting = torch.isin(colors, colors.new_tensor([COLORS.index(color) for color in _DARK_SHADES]))
    chance, depth, dullness = torch.rand(3, len(colors), 1, 1, 1, 1, device=crops.device)
    dull = torch.lerp(crops, crops.mean(-1, keepdim=True), dullness * 0.35)
    return torch.where(lasting.view_as(chance) & (chance < _DARK_SHARE), dull * (0.25 + 0.45 * depth), crops)


def _relight(crops: Tensor, white: Tensor) -> tuple[Tensor, Tensor]:
    """Another camera under another lamp: exposure, white balance, contrast and saturation."""
    pixels = torch.cat([crops.flatten(1, 2), white[:, None]], 1)

    def factor(spread: float, channels: int = 1) -> Tensor:
        return (torch.randn(len(pixels), 1, channels, device=pixels.device) * spread).exp()

    grey = pixels.mean(-1, keepdim=True)
    shaded = (torch.rand_like(grey[:, :1]) < _SHADED_SHARE) * torch.rand_like(grey[:, :1]) * _DEEPEST_SHADE
    pixels = (grey + (pixels - grey) * factor(0.18) * 0.92).clamp_min(1e-3) ** factor(0.14)
    pixels = (pixels * factor(0.12) * factor(0.04, 3) + (factor(0.02) - 0.99)).clamp(0, 1)
    return (pixels[:, :-1] * (1 - shaded)).view_as(crops), pixels[:, -1]
