from itertools import product

import torch

from eqamx_ros.core.resources import resource
from eqamx_ros.engine.loading import load_eager
from eqamx_ros.model.config import ModelConfig
from eqamx_ros.model.name_check import DOUBTED, CropCues, NameCheck
from eqamx_ros.model.settings import Thresholds

FITS = torch.tensor([[6.0, 0.5, 0.0, -0.5, -1.0, -1.5, -8.0]])
SURELY_SOME = torch.tensor([[1e-4, 0.2, 0.3, 0.3, 0.1, 0.05, 0.03, 0.02]]).log()


def independent_counts(fits):
    """The log probability of each count if every object fits or not by itself, by trying every set."""
    sets = torch.tensor([*product((0.0, 1.0), repeat=fits.shape[1])])
    return torch.bincount(sets.sum(1).long(), (sets @ fits[0]).softmax(0)).log()[None]


def test_only_a_few_objects_in_doubt_are_worth_a_crop():
    check = NameCheck(Thresholds())
    assert check.doubted(FITS, SURELY_SOME)[0].nonzero()[:, 0].tolist() == [1, 2, 3, 4][:DOUBTED]
    surely_none = torch.tensor([[0.999, 1e-3, *[1e-9] * 6]]).log()
    assert not check.doubted(FITS, surely_none).any()


def test_the_count_follows_a_crops_evidence_by_bayes_rule():
    check, checked = NameCheck(Thresholds()), torch.tensor([[0.0, 1, 0, 1, 0, 0, 0]])
    for parameter in check.parameters():
        parameter.data.zero_()
    check.direct.bias.data.fill_(1.5)
    fits, counts = check(FITS, independent_counts(FITS), CropCues(checked, torch.zeros(1, 7, 9)))
    torch.testing.assert_close(fits, FITS + 1.5 * checked)
    torch.testing.assert_close(counts, independent_counts(fits), atol=1e-3, rtol=0)


def test_a_crop_that_looks_like_the_name_speaks_for_it_and_no_crop_changes_nothing():
    config = ModelConfig.read(resource("models"))
    network = load_eager(resource("models"), config)
    known, check = network.words.namer, network.name_check
    mug, shoe = (known[config.options["names"].index(name)] for name in ("mug", "shoe"))
    counts, fits = torch.tensor([[0.5, 0.5, *[1e-6] * 6]]).log(), torch.tensor([[1.0, *[-8.0] * 6]])

    def chance_of_a_mug(crop):
        cues = check.cues(fits, counts, crop.expand(1, 7, -1), mug[None], known)
        return 1 - check(fits, counts, cues)[1][0, 0].exp().item()

    # Of a picture's vector, only a small part lies along a caption's.
    like_mug, like_shoe = (0.3 * word - 0.18 * known.mean(0) for word in (mug, shoe))
    assert chance_of_a_mug(like_mug) > chance_of_a_mug(like_shoe) + 0.2
    assert abs(chance_of_a_mug(0 * mug) - 0.5) < 1e-3
