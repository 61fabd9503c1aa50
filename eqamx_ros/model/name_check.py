"""A second opinion on which objects a name fits, from the namer's look at the crops of the doubtful ones.

A crop multiplies the odds of its object. The number of objects that the name fits follows by Bayes' rule, so
"where", "how many" and "is there" still agree.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.model.encoders.siglip import LOGIT_BIAS, LOGIT_SCALE
from eqamx_ros.model.layers import mlp
from eqamx_ros.model.settings import Thresholds

DOUBTED = 4  # objects that may be cropped for one name
_CUES = 9


class CropCues(NamedTuple):
    """How a name scores on the crops of its shortlist. Fields begin with (names, SHORTLIST)."""

    checked: Tensor  # 1 if the object is in doubt and has a crop, and otherwise 0
    crop_cues: Tensor  # (cues,)


class NameCheck(nn.Module):
    """Revises what `NameFit` makes of a name, by SigLIP's look at the doubtful objects' crops.

    It takes and gives `fits` (names, SHORTLIST) and `counts` (names, SHORTLIST + 1).
    """

    def __init__(self, thresholds: Thresholds, width: int = 24) -> None:
        super().__init__()
        self.most, self.least_doubt = DOUBTED, thresholds.least_doubt
        self.look_scale, self.look_bias = LOGIT_SCALE, LOGIT_BIAS
        # Two lifts: among the objects, and of there being any. A name's thing may have no box at all.
        self.direct, self.lifts = nn.Linear(_CUES, 2), mlp(_CUES, width, 2)

    def doubted(self, fits: Tensor, counts: Tensor) -> Tensor:
        """Which of the shortlist are worth a crop: those that the name neither surely fits nor surely not."""
        chances = fits.sigmoid() * (1 - counts[:, :1].exp())
        doubt, places = (chances * (1 - chances)).topk(self.most)
        return torch.zeros_like(fits).scatter(1, places, (doubt > self.least_doubt).to(fits.dtype))

    def cues(self, fits: Tensor, counts: Tensor, crops: Tensor, names: Tensor, known: Tensor) -> CropCues:
        """How `names` score on `crops` (names, SHORTLIST, LOOK_DIM), which is 0 where none was cut.

        `names` are the namer's vectors of those asked, and `known` of those that the model carries.
        """
        checked = self.doubted(fits, counts) * (crops != 0).any(-1)
        own, rivals = (crops * names[:, None]).sum(-1) * self.look_scale, crops @ known.T * self.look_scale
        lead = own - rivals.logsumexp(-1)
        # A crop that is surely a "mug" speaks for "cup", however far that name trails.
        kinship = (rivals.softmax(-1) * (names @ known.T)[:, None]).sum(-1)
        cues = [
            (own + self.look_bias) / 4 + 1,
            lead.clamp(-14, 4) / 4 + 1,
            (own - rivals.mean(-1)) / 4 - 2,
            (rivals.amax(-1) + self.look_bias) / 4 + 0.5,
            (own - own.masked_fill(checked == 0, -1e4).amax(1, True)).clamp(-12, 0) / 4,
            (kinship - 0.85) * 10,
            fits.clamp(-6, 6) / 3,
            counts[:, :1].clamp_min(-6).expand_as(own) / 2 + 0.5,
            checked.sum(1, True).expand_as(own) / 2 - 1,
        ]
        return CropCues(checked, torch.stack(cues, -1))

    def forward(self, fits: Tensor, counts: Tensor, crops: CropCues) -> tuple[Tensor, Tensor]:
        """The revised `fits` and `counts`. Both are unchanged for a name with no crop `checked`."""
        lifts = (self.direct(crops.crop_cues) + self.lifts(crops.crop_cues)) * crops.checked[..., None]
        before, after = _log_set_odds(torch.stack([fits, fits + lifts[..., 1]])).unbind(0)
        return fits + lifts[..., 0], (counts + after - before).log_softmax(1)


def _log_set_odds(logits: Tensor) -> Tensor:
    """For logits (..., n): the log of the summed odds of all sets of 0, 1 and so on to n, (..., n + 1)."""
    sums = functional.pad(torch.full_like(logits, -1e4), (1, 0))
    for at in range(logits.shape[-1]):
        with_it = functional.pad(sums[..., :-1], (1, 0), value=-1e4) + logits[..., at : at + 1]
        sums = torch.logaddexp(sums, with_it)
    return sums
