import pytest
import torch
from support.demo_table import THINGS, detections, network, views

from eqamx_ros.core.terms import COLORS
from eqamx_ros.model.vq_fusion import COLOR_DIM


def read(codes):
    """The colour that each of (n, CODE_DIM) codes says by itself."""
    fused = network().vq_fusion.fuse(codes[:, None], torch.ones(len(codes), 1, dtype=torch.bool))
    return [COLORS[at] for at in fused.colors[:, :-1].argmax(1)]


def test_every_segment_of_every_box_is_a_code_whatever_the_picture_shows():
    fusion, seen = network().vq_fusion, views().detections
    codebooks = fusion.adapter.quantizer.codebooks
    noise = torch.randn(seen.patches.shape, generator=torch.Generator().manual_seed(0))
    for found in (seen, seen._replace(patches=noise)):
        segments = network().encode(found).flatten(0, 1).unflatten(1, (len(codebooks), -1))
        distances, codes = (segments[:, :, None] - codebooks).abs().amax(-1).min(-1)
        assert distances.max() < 1e-4
        assert min(len(column.unique()) for column in codes.T) > 8


@pytest.mark.parametrize("view", ["ego", "exo", "top"])
def test_the_shared_codebooks_give_each_pitcher_its_colour_from_any_camera(view):
    colors = read(network().encode(views([view]).detections)[0, detections(view)])
    assert [color for color, thing in zip(colors, THINGS, strict=True) if thing != "orange"] == [
        "black",
        "gray",
        "blue",
    ]


def test_repainting_a_crop_changes_its_colour_codes_and_leaves_its_kind():
    seen, blue = views(["top"]).detections, detections("top")[THINGS.index("blue")]
    before, after = (
        network().encode(seen._replace(crops=seen.crops[..., channels]))[0, blue]
        for channels in ([0, 1, 2], [0, 2, 1])
    )
    assert read(torch.stack([before, after])) == ["blue", "green"]
    assert torch.equal(before[COLOR_DIM:], after[COLOR_DIM:])
