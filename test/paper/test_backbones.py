import numpy as np
import pytest
import torch
import transformers as hf

from eqamx_ros.core.errors import ModelError
from eqamx_ros.model.config import PAPER_KINDS
from eqamx_ros.paper import JOINT_KINDS
from eqamx_ros.paper.backbones.base import Scale
from eqamx_ros.paper.backbones.loading import CHECKPOINTS, choose_weights, fingerprint, load_backbone

PICTURES = list(np.random.default_rng(0).integers(256, size=(2, 32, 32, 3), dtype=np.uint8))
PIXELS = torch.tensor(PICTURES[0]).permute(2, 0, 1)[None] / 127.5 - 1


def backbone_of(kind, encoders, **scale):
    return load_backbone(kind, choose_weights(kind, {}, encoders), Scale(**scale), encoders)


@pytest.mark.parametrize("kind", PAPER_KINDS)
def test_the_published_checkpoints_are_the_default(kind, published, capsys):
    assert choose_weights(kind, {}, published) == {
        role: names[0] for role, names in CHECKPOINTS[kind].items()
    }
    assert not capsys.readouterr().err


def test_a_stand_in_comes_with_a_notice(stand_ins, capsys):
    assert choose_weights("clip", {}, stand_ins) == {"towers": "google/owlvit-base-patch32"}
    assert "openai/clip-vit-base-patch32 cannot be had" in capsys.readouterr().err


def test_weights_that_were_asked_for_have_no_stand_in(stand_ins):
    with pytest.raises(ModelError, match="holds no openai"):
        choose_weights("clip", {"towers": "openai/clip-vit-base-patch32"}, stand_ins)


def test_a_checkpoint_of_another_model_is_refused(published):
    with pytest.raises(ModelError, match="it is no ViltModel"):
        load_backbone("vilt", dict.fromkeys(("joint", "text"), "bert-base-uncased"), Scale(), published)


@pytest.mark.parametrize("source", ["published", "stand_ins"])
@pytest.mark.parametrize("kind", PAPER_KINDS)
def test_an_embedding_depends_on_neither_the_batch_nor_the_loading(kind, source, request):
    backbone, again = (
        backbone_of(kind, request.getfixturevalue(source), columns=3, rows=2) for _ in range(2)
    )
    sights = backbone.see(PICTURES)
    both = backbone.read(
        torch.stack([sights, sights.flip(0)]), ["what is that", "how many are left of the mug"]
    )
    alone = again.read(again.see(PICTURES)[None], ["what is that"])
    assert [part.shape for part in both] == [(2, 2, backbone.visual_dim), (2, backbone.verbal_dim)]
    assert all(torch.allclose(a[:1], b, atol=1e-4) for a, b in zip(both, alone, strict=True))
    assert fingerprint(backbone) == pytest.approx(fingerprint(again), abs=1e-3)


def test_clip_gives_the_embeddings_of_its_own_forward_pass(published):
    folder, backbone = published / "clip-vit-base-patch32", backbone_of("clip", published)
    tokens = hf.AutoTokenizer.from_pretrained(folder)(["what is that"], return_tensors="pt")
    own = hf.CLIPModel.from_pretrained(folder)(**tokens, pixel_values=PIXELS)
    visual, verbal = backbone.read(backbone.see(PICTURES[:1])[None], ["what is that"])
    assert torch.cosine_similarity(visual[0], own.image_embeds) > 0.9999
    assert torch.cosine_similarity(verbal, own.text_embeds) > 0.9999


def test_the_end_of_a_question_counts_though_it_is_past_the_towers_last_position(stand_ins):
    first, second = backbone_of("clip", stand_ins).embed(
        [f"what is that thing next to the {n}" for n in "ab"]
    )
    assert not torch.allclose(first, second, atol=1e-4)


def test_vilt_gives_the_embeddings_of_its_own_forward_pass(published):
    folder, backbone = published / "vilt-b32-mlm", backbone_of("vilt", published)
    tokens = hf.AutoTokenizer.from_pretrained(folder)(["what is that"], return_tensors="pt")
    hidden = hf.ViltModel.from_pretrained(folder)(**tokens, pixel_values=PIXELS)[0][0]
    visual, verbal = backbone.read(backbone.see(PICTURES[:1])[None], ["what is that"])
    assert torch.allclose(verbal[0], hidden[:5].mean(0), atol=1e-4)
    assert torch.allclose(visual[0, 0], hidden[5:].mean(0), atol=1e-4)


def test_the_stand_in_for_vilt_is_vit_when_there_are_no_words(stand_ins):
    backbone = backbone_of("vilt", stand_ins)
    ours = backbone.transformer.layernorm(backbone.transformer.encoder(backbone.see(PICTURES[:1]))[0])
    vit = hf.ViTModel.from_pretrained(stand_ins / "vit-base-patch16-224")(PIXELS)[0]
    assert torch.allclose(ours[:, 0], vit[:, 0], atol=1e-4)


def test_the_stand_in_for_visualbert_is_bert_when_there_is_no_picture(stand_ins):
    ids = torch.tensor([[2, 7, 9, 3]])
    bert = hf.BertModel.from_pretrained(stand_ins / "bert-base-uncased")
    assert torch.allclose(backbone_of("visualbert", stand_ins).transformer(ids)[0], bert(ids)[0], atol=1e-4)


@pytest.mark.parametrize("source", ["published", "stand_ins"])
@pytest.mark.parametrize("kind", PAPER_KINDS)
def test_neither_a_word_nor_a_patch_depends_on_the_other_words(kind, source, request):
    backbone = backbone_of(kind, request.getfixturevalue(source), columns=3, rows=2, spots=4)
    sights = backbone.see(PICTURES)
    (patches, words), (again, alone) = (backbone.read_words(sights, w) for w in (["the", "mug"], ["mug"]))
    assert (patches.shape, words.shape) == ((2, 6, 2 + backbone.visual_dim), (2, backbone.verbal_dim))
    assert torch.allclose(patches, again, atol=1e-4)
    assert torch.allclose(words[1:], alone, atol=1e-4)
    first, beside_one = backbone.read_words(sights[:1], ["mug"])
    assert torch.allclose(first, patches[:1], atol=1e-4)
    assert torch.equal(beside_one, alone) != (kind in JOINT_KINDS)  # only there do words look at the views


@pytest.mark.parametrize("kind", JOINT_KINDS)
def test_a_word_is_likest_to_itself_whatever_the_views_show(kind, stand_ins):
    backbone = backbone_of(kind, stand_ins, columns=3, rows=2, spots=4)
    first, second = (backbone.read_words(view[None], ["the", "mug"])[1] for view in backbone.see(PICTURES))
    assert (first @ second.T).argmax(1).tolist() == [0, 1]


def test_the_stand_in_for_vilt_gives_the_patches_of_vit_row_by_row(stand_ins):
    ours, vit = (
        backbone_of(kind, stand_ins, columns=3, rows=2, spots=4) for kind in ("vilt", "dual_encoder")
    )
    patches = ours.read_words(ours.see(PICTURES), ["mug"])[0]
    assert torch.allclose(patches, vit.see(PICTURES), atol=1e-4)
    assert patches[0, 3, :2].tolist() == pytest.approx([1 / 6, 3 / 4])


def test_the_detector_gives_the_boxes_and_embeddings_of_its_own_forward_pass(stand_ins):
    model = hf.OwlViTForObjectDetection.from_pretrained(stand_ins / "owlvit-base-patch32")
    own = model(input_ids=torch.tensor([[52, 1, 53]]), pixel_values=PIXELS)
    patches = backbone_of("clip", stand_ins, spots=4).see(PICTURES[:1])
    center, size = own.pred_boxes.chunk(2, -1)
    middle = ((center - size / 2).clamp(0, 1) + (center + size / 2).clamp(0, 1)) / 2
    assert torch.allclose(patches[..., :2], middle, atol=1e-4)
    assert torch.cosine_similarity(patches[..., 2:-4], own.class_embeds, -1).min() > 0.9999
