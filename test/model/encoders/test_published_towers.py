"""Our towers against transformers' own, on the published weights."""

import json

import pytest
import torch
from transformers import AutoModel, AutoTokenizer, OwlViTForObjectDetection, Sam2Model

from eqamx_ros.core.errors import ModelError
from eqamx_ros.core.images import read_image
from eqamx_ros.core.resources import resource
from eqamx_ros.inference.encoders import find_encoder
from eqamx_ros.model.config import ENCODERS
from eqamx_ros.model.encoders import sam
from eqamx_ros.model.encoders.frozen import Encoders
from eqamx_ros.model.encoders.minilm import LAYERS
from eqamx_ros.model.encoders.onnx_stack import OnnxStack
from eqamx_ros.model.encoders.patch_encoder import PatchEncoder
from eqamx_ros.model.encoders.pixels import resize
from eqamx_ros.model.encoders.tower_runner import TextRunner
from eqamx_ros.model.encoders.towers import Published
from eqamx_ros.model.sentence_encoder import SentenceEncoder

CPU = torch.device("cpu")
TEXTS = ["mug", "Crème brûlée", "kid's 42 toy cars"]


@pytest.fixture(autouse=True)
def _no_gradients():
    with torch.no_grad():
        yield


def picture(folder, width, height):
    rgb = resize(read_image(resource("demo") / "table_exo.jpg"), width, height)
    settings = json.loads((folder / "preprocessor_config.json").read_text())
    pixels = (torch.tensor(rgb) / 255 - torch.tensor(settings["image_mean"])) / torch.tensor(
        settings["image_std"]
    )
    return rgb, pixels.permute(2, 0, 1)[None]


@pytest.fixture(scope="module")
def towers():
    return Published({role: find_encoder(repository) for role, repository in ENCODERS.items()})


def test_the_detector_equals_owl_vit_on_its_own_square(towers):
    folder = find_encoder(ENCODERS["detector"])
    rgb, pixels = picture(folder, 768, 768)
    prompts = AutoTokenizer.from_pretrained(folder)(
        [f"a photo of a {x}" for x in TEXTS], padding=True, return_tensors="pt"
    )
    theirs = OwlViTForObjectDetection.from_pretrained(folder)(pixel_values=pixels, **prompts)
    encoders = Encoders(towers, CPU, "onnx")
    boxes, vectors, shift, scale = encoders.boxes([rgb], 24 * 24)[0].split([4, 512, 1, 1], 1)
    center, size = theirs.pred_boxes[0].split(2, 1)
    corners = torch.cat([center - size / 2, center + size / 2], 1).clamp(0, 1)
    torch.testing.assert_close(boxes, corners, atol=1e-3, rtol=0)
    logits = (vectors @ encoders.detector_texts(TEXTS).T + shift) * scale
    torch.testing.assert_close(logits, theirs.logits[0], atol=0.01, rtol=0)


def test_the_patch_encoder_equals_dinov2():
    folder = find_encoder(ENCODERS["patches"])
    rgb, pixels = picture(folder, 140, 98)
    theirs = AutoModel.from_pretrained(folder)(pixels).last_hidden_state[:, 1:]
    ours = PatchEncoder(folder, CPU, "onnx").encode([rgb])
    torch.testing.assert_close(ours.flatten(2).mT, theirs, atol=2e-3, rtol=0)


def test_the_sentence_encoder_equals_minilm():
    folder = find_encoder(ENCODERS["sentences"])
    tokens = AutoTokenizer.from_pretrained(folder)(TEXTS, padding=True, return_tensors="pt")
    theirs = AutoModel.from_pretrained(folder)(**tokens, output_hidden_states=True).hidden_states[LAYERS]
    ours = SentenceEncoder(folder)(TEXTS)
    torch.testing.assert_close(ours.features[ours.mask], theirs[ours.mask], atol=1e-4, rtol=0)


def test_the_namer_equals_siglip(towers):
    folder = find_encoder(ENCODERS["namer"])
    rgb, pixels = picture(folder, 224, 224)
    namer = Encoders(towers, CPU, "plain")
    ids = torch.tensor([towers.tokenizer("captions").encode(f"a photo of a {TEXTS[2]}.").ids])
    theirs = AutoModel.from_pretrained(folder)(input_ids=ids, pixel_values=pixels)
    whole = namer.looks(namer.look_grids([rgb], 14 * 14)[0], torch.tensor([[0.0, 0, 1, 1]]))
    torch.testing.assert_close(whole, theirs.image_embeds, atol=1e-4, rtol=0)
    assert namer.crop_looks([rgb])[0] @ whole[0] > 0.75  # from a quarter of the patches
    torch.testing.assert_close(
        towers.tower("looks")(torch.from_numpy(rgb)[None]), theirs.image_embeds, atol=1e-4, rtol=0
    )
    torch.testing.assert_close(namer.namer_texts(TEXTS[2:]), theirs.text_embeds, atol=1e-4, rtol=0)


def test_damaged_weights_are_blamed_on_their_folder(tmp_path):
    (tmp_path / "model.safetensors").write_bytes(b"half a download")
    with pytest.raises(ModelError, match=f"cannot load the encoder in {tmp_path}"):
        PatchEncoder(tmp_path, CPU)


def test_the_mask_tower_equals_sam_2_on_the_middle_of_its_picture():
    folder, side = find_encoder(sam.REPOSITORY), sam.SIDE
    rgb, pixels = picture(folder, side, side)
    theirs, first = Sam2Model.from_pretrained(folder), (1024 - side) // 2
    backbone, cells = theirs.vision_encoder.backbone, slice(first // 16, (first + side) // 16)
    backbone.pos_embed_window.copy_(backbone.pos_embed_window.roll((first // 4,) * 2, (2, 3)))
    positions = backbone._get_pos_embed((256, 256))[:, first // 4 : -first // 4, first // 4 : -first // 4]
    backbone._get_pos_embed = lambda size: positions
    for block in backbone.blocks:  # a window that is larger than the crop is not padded
        block.window_size = {14: side // 16, 7: side // 32}.get(block.window_size, block.window_size)
    theirs.backbone_feature_sizes = [(side // stride,) * 2 for stride in (4, 8, 16)]
    theirs.mask_decoder.dynamic_multimask_via_stability = False
    *fine, coarse = theirs.get_image_embeddings(pixels)
    reach = torch.tensor([[50.0, 30.0]])
    box, no_mask = theirs.prompt_encoder(None, None, 511.5 + torch.cat([-reach, reach], 1)[None], None)
    places = theirs.get_image_wide_positional_embeddings()[..., cells, cells]
    expected = theirs.mask_decoder(coarse, places, box, no_mask[..., cells, cells], False, fine)[0][0, 0]
    ours = sam.load_mask_tower(folder)(torch.from_numpy(rgb)[None], reach)
    torch.testing.assert_close(ours, expected, atol=1e-3, rtol=0)


def test_a_short_caption_is_run_in_part_and_a_long_one_whole_and_both_keep_their_vectors(monkeypatch):
    towers = Published({"namer": find_encoder(ENCODERS["namer"])})
    captions = ["a photo of a kazoo.", "a photo of a blue metronome with a long wooden handle."]
    lengths, run = [], OnnxStack.last_token
    monkeypatch.setattr(OnnxStack, "last_token", lambda *call: lengths.append(call[1].shape[1]) or run(*call))
    exact, quick = (TextRunner(towers, "captions", CPU, backend)(captions) for backend in ("plain", "int8"))
    assert lengths == [36, 64]
    assert (exact * quick).sum(1).min() > 0.995
