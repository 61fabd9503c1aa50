"""Train the networks that judge single objects: screening, and appearance with its codebooks."""

import warnings
from collections.abc import Sequence

import torch
from scipy.cluster.vq import kmeans2
from torch import Tensor
from torch.nn import functional

from eqamx_ros.core.terms import COLORS, VIEWS
from eqamx_ros.model.appearance import Appearance
from eqamx_ros.model.screening import Screening, raw_looks
from eqamx_ros.training.sightings import SeenScene
from eqamx_ros.training.stage import StageTraining, Table, masked_mean, stack

UNFAMILIAR_SHARE = 0.35  # of samples rehearse a photograph, for which deep features are switched off
_FAMILIAR_QUANTILES = (0.002, 0.08)  # of the renders' own likeness: nothing is familiar, and all is
_SMOOTHING = 0.03


def fit_familiarity(screening: Screening, scenes: Sequence[SeenScene]) -> None:
    """Standardize the deep features, and place the landmarks that say what a render looks like."""
    views = [view for scene in scenes for view in scene.views.values()]
    raw = torch.cat([raw_looks(view.candidates.embeddings, view.candidates.patches) for view in views])
    things = torch.cat([view.best for view in views])
    screening.mean.copy_(raw[things].mean(0))
    screening.spread.copy_(raw[things].std(0).nan_to_num(1).clamp_min(1e-4))
    looks = functional.normalize((raw - screening.mean) / screening.spread, dim=1)
    # Half of the landmarks go to things, though most candidates are junk.
    half = len(screening.landmarks) // 2
    for at, group in ((0, looks[things]), (half, looks[~things])):
        sample = group[torch.randint(len(group), (8000,))].numpy()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # a small dataset leaves clusters empty, which does no harm
            centers = kmeans2(sample, sample[:half], minit="matrix")[0]
        screening.landmarks[at : at + half] = functional.normalize(torch.from_numpy(centers), dim=1)
    likeness = (looks[things] @ screening.landmarks.T).amax(1)
    low, high = likeness.quantile(torch.tensor(_FAMILIAR_QUANTILES)).tolist()
    screening.familiar_range.copy_(torch.tensor([low, max(high, low + 0.01)]))


def random_trust(count: int) -> Tensor:
    """Scales for familiarity: mostly one, often zero, sometimes between."""
    return ((torch.rand(count) - UNFAMILIAR_SHARE) * 8).clamp(0, 1)


def screening_table(screening: Screening, scenes: Sequence[SeenScene]) -> Table:
    """One row a view."""
    rows = []
    for view in (view for scene in scenes for view in scene.views.values()):
        looks, familiarity = screening.looks(view.candidates.embeddings, view.candidates.patches)
        inputs = {"boxes": view.candidates.boxes, "cues": view.candidates.cues, "looks": looks.half()}
        rows.append(inputs | {"familiarity": familiarity, "best": view.best.float(), "scenery": view.scenery})
    return stack(rows)


class ScreeningTraining(StageTraining):
    """A batch is one table of views."""

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        (table,) = batch
        count = len(table["cues"])
        # The detector is surer or less sure of a whole photograph, and things are nearer or farther.
        drift = torch.randn(count, 1, table["cues"].shape[2]) * torch.tensor(
            [0.3, 0, 0.1, 0.1, 0, 0.35, 0, 0]
        )
        cues = table["cues"] + (drift + torch.randn(table["cues"].shape) * 0.04).to(self.device)
        familiarity = table["familiarity"] * random_trust(count)[:, None].to(self.device)
        logits = self.network(table["boxes"], cues, table["looks"], familiarity)
        errors = functional.binary_cross_entropy_with_logits(
            logits, table["best"][..., None].expand_as(logits), reduction="none"
        )
        return {"thing": errors[..., 0].mean(), "whole": masked_mean(errors[..., 1], ~table["scenery"])}


def appearance_table(screening: Screening, scenes: Sequence[SeenScene], probes: Sequence[str]) -> Table:
    """One row a thing, with its best box in each of VIEWS."""
    rows = []
    for scene in scenes:
        views = [scene.views[view] for view in VIEWS]
        for index, thing in enumerate(scene.record.world.things):
            hits = [view.best & (view.shows == index) for view in views]
            picked = [
                {name: column[hit.int().argmax()] for name, column in view.candidates._asdict().items()}
                for view, hit in zip(views, hits, strict=True)
            ]
            row, present = stack(picked), torch.stack(hits).any(1)
            looks, familiarity = screening.looks(row["embeddings"], row["patches"])
            labels = {"name": probes.index(thing.category), "color": (*COLORS, "").index(thing.color)}
            kept = {name: row[name] for name in ("embeddings", "crops", "white")}
            rows += [kept | labels | {"looks": looks, "familiarity": familiarity, "present": present}] * bool(
                present.any()
            )
    return stack(rows)


class AppearanceTraining(StageTraining):
    """A batch is one table of things. Logs how many codes are in use."""

    weight_decay = 0.1
    probes: Tensor

    def __init__(self, network: Appearance, lr: float, steps: int, probes: Tensor) -> None:
        super().__init__(network, lr, steps)
        self.register_buffer("probes", probes, persistent=False)

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        (table,) = batch
        present, losses = table["present"], {}
        crops, white = _relight(table["crops"].flatten(0, 1) / 255, table["white"].flatten(0, 1))
        codes = self.network.embed(table["looks"].flatten(0, 1), crops, white).unflatten(0, present.shape)
        if self.network.quantize:
            embedding, (codes, indices, loss) = codes, self.network.quantizer(codes)
            self._seen = embedding.detach()[present], indices[present]
            losses["codebooks"] = 0.05 * masked_mean(loss, present)
        # Most robots have one camera, so views are dropped, but never the last.
        luck = torch.rand(present.shape, device=self.device) * present
        used = present & (
            luck >= luck.amax(1, keepdim=True) * torch.rand_like(luck[:, :1]).mul(1.5).clamp_max(1)
        )
        familiarity = table["familiarity"] * random_trust(len(present))[:, None].to(self.device).sqrt()
        colors, names = self.network.fuse(codes, used, familiarity, table["embeddings"])
        losses["color"] = functional.cross_entropy(colors, table["color"], label_smoothing=_SMOOTHING)
        losses["name"] = functional.cross_entropy(
            names @ self.probes.T, table["name"], label_smoothing=_SMOOTHING
        )
        return losses | {"alike": 0.2 * _contrast(codes, present)}

    def on_train_batch_end(self, *_: object) -> None:
        if self.network.quantize:
            self.network.quantizer.revive(*self._seen)
            self.log("codes_in_use", self.network.quantizer.perplexity())


def _contrast(codes: Tensor, present: Tensor) -> Tensor:
    """One thing in two views should get like codes, and two things unlike ones."""
    unit = functional.normalize(codes, dim=-1).transpose(0, 1)
    logits = unit @ unit.roll(1, 0).transpose(1, 2) * 10
    return masked_mean(-logits.log_softmax(2).diagonal(dim1=1, dim2=2), present.T & present.T.roll(1, 0))


def _relight(crops: Tensor, white: Tensor) -> tuple[Tensor, Tensor]:
    """Another camera under another lamp: exposure, white balance, contrast and saturation."""
    pixels = torch.cat([crops.flatten(1, 2), white[:, None]], 1)

    def factor(spread: float, channels: int = 1) -> Tensor:
        return (torch.randn(len(pixels), 1, channels, device=pixels.device) * spread).exp()

    grey = pixels.mean(-1, keepdim=True)
    pixels = (grey + (pixels - grey) * factor(0.18) * 0.92).clamp_min(1e-3) ** factor(0.14)
    pixels = (pixels * factor(0.12) * factor(0.04, 3) + (factor(0.02) - 0.99)).clamp(0, 1)
    return pixels[:, :-1].view_as(crops), pixels[:, -1]
