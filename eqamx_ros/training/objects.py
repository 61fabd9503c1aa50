"""Train the networks that judge single objects: screening, and appearance with its codebooks."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from eqamx_ros.core.terms import COLORS, VIEWS
from eqamx_ros.model.appearance import Appearance
from eqamx_ros.model.candidates import Candidates
from eqamx_ros.model.screening import Screening, raw_looks
from eqamx_ros.training.sightings import SeenScene
from eqamx_ros.training.stage import StageTraining, Table, masked_mean, stack

UNFAMILIAR_SHARE = 0.35  # of samples rehearse a photograph, for which deep features are switched off
_FAMILIAR_RANGE = (1.3, 1.55)  # times a typical render's strangeness: all is familiar, and nothing is
_GROUPED_SHARE = 0.5  # of views also appear with a made-up box round two neighbouring things
_SMOOTHING = 0.03
_SHADED_SHARE, _DEEPEST_SHADE = 0.25, 0.4  # of things get less light than the picture's brightest part
_DARK_SHADES, _DARK_SHARE = ("red", "green", "blue", "purple", "brown", "black"), 0.3  # they keep their names


def fit_familiarity(screening: Screening, scenes: Sequence[SeenScene]) -> None:
    """Standardize the deep features, and find the subspace that says what a render looks like."""
    views = [view.candidates for scene in scenes for view in scene.views.values()]
    raw = torch.stack([raw_looks(view.embeddings, view.patches) for view in views])
    screening.mean.copy_(raw.mean((0, 1)))
    screening.spread.copy_(raw.std((0, 1)).clamp_min(1e-4))
    looks = (raw - screening.mean) / screening.spread
    scatter = looks.flatten(0, 1).T @ looks.flatten(0, 1)
    screening.directions.copy_(torch.linalg.eigh(scatter)[1][:, -screening.directions.shape[1] :])
    typical = screening.strangeness(looks).median().clamp_min(1e-3)
    screening.familiar_range.copy_(typical * torch.tensor(_FAMILIAR_RANGE))


def random_trust(count: int) -> Tensor:
    """Scales for familiarity: mostly one, often zero, sometimes between."""
    return ((torch.rand(count) - UNFAMILIAR_SHARE) * 8).clamp(0, 1)


def screening_table(screening: Screening, scenes: Sequence[SeenScene]) -> Table:
    """One row a view, and more with groups."""
    rows = []
    for view in (view for scene in scenes for view in scene.views.values()):
        looks, familiarity = screening.looks(view.candidates.embeddings, view.candidates.patches)
        row = {"boxes": view.candidates.boxes, "cues": view.candidates.cues, "looks": looks.half()}
        rows.append(row | {"familiarity": familiarity, "best": view.best.float(), "scenery": view.scenery})
        if view.best.sum() > 1 and not view.best[-1] and torch.rand(()) < _GROUPED_SHARE:
            rows.append(_with_group(rows[-1]))
    return stack(rows)


def _with_group(row: Table) -> Table:
    """The detector often likes things that touch better as one box. Rendered things never touch."""
    row = {key: column.clone() for key, column in row.items()}
    things = row["best"].nonzero()[:, 0]
    centers = row["boxes"][things, :2] + row["boxes"][things, 2:]
    pair = things[(centers - centers[torch.randint(len(things), ())]).norm(dim=1).argsort()[:2]]
    low, high = row["boxes"][pair, :2].amin(0), row["boxes"][pair, 2:].amax(0)
    sides = (high - low).clamp_min(1e-3).log()
    row["boxes"][-1], row["looks"][-1] = torch.cat([low, high]), row["looks"][pair].mean(0)
    row["cues"][-1], row["scenery"][-1] = row["cues"][pair].amax(0), False
    row["cues"][-1, 5:7] = torch.stack([sides.mean() + 2, sides.diff().abs()[0]])
    row["cues"][pair, :2] -= torch.rand(2, 1) * 0.5
    return row


class ScreeningTraining(StageTraining):
    """A batch is one table of views."""

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        (table,) = batch
        count = len(table["cues"])
        # The detector is surer or less sure of a whole photograph, and things are nearer or farther.
        drift = torch.randn(count, 1, table["cues"].shape[2]) * torch.tensor(
            [0.3, 0, 0.1, 0.1, 0, 0.45, 0, 0]
        )
        # Real things also vary more in size than ours, and are cut off by the frame more often.
        noise = torch.randn(table["cues"].shape) * torch.tensor([0.04, 0.04, 0.04, 0.04, 0.08, 0.3, 0.1, 0.4])
        cues = table["cues"] + (drift + noise).to(self.device)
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
        columns = [_appearance_inputs(screening, view.candidates) for view in views]
        for index, thing in enumerate(scene.record.world.things):
            hits = torch.stack([view.best & (view.shows == index) for view in views])
            picks = zip(columns, hits.int().argmax(1), strict=True)
            row = stack([{name: column[at] for name, column in view.items()} for view, at in picks])
            labels = {"name": probes.index(thing.category), "color": (*COLORS, "").index(thing.color)}
            if hits.any():
                rows.append(row | labels | {"present": hits.any(1)})
    return stack(rows)


def _appearance_inputs(screening: Screening, candidates: Candidates) -> Table:
    looks, familiarity = screening.looks(candidates.embeddings, candidates.patches)
    pixels = {"crops": candidates.crops, "white": candidates.white}
    return pixels | {"embeddings": candidates.embeddings, "looks": looks, "familiarity": familiarity}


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
        crops = _darken(crops.unflatten(0, present.shape), table["color"]).flatten(0, 1)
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
