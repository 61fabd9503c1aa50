"""Tiny random checkpoints under the hub's names, and a dataset whose pictures are of one hue each."""

import json
import shutil
import string

import numpy as np
import pytest
import torch
import transformers as hf
from typer.testing import CliRunner

from eqamx_ros.cli.main import app
from eqamx_ros.core.images import write_image
from eqamx_ros.core.terms import VIEWS

SMALL = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
PICTURE = {"image_size": 32, "patch_size": 8}
COLORS = {"red": (220, 20, 20), "blue": (20, 20, 220)}
ASKED = {
    "EP": ("is there a mug", "yes"),
    "OG": ("what is that", "mug"),
    "POG": ("from my side what is that thing", "mug"),
    "OC": ("how many are left of it", "2"),
    "OAQ": ("what colour is it", None),
    "OAC": ("is that the same colour as the cup", "no"),
    "PG": ("whose perspective", "observer"),
    "RG": ("do my words fit", "yes"),
}
WORDS = sorted({word for question, _ in ASKED.values() for word in question.split()})
PUBLISHED = ("clip-vit-base-patch32", "visualbert-vqa-coco-pre", "resnet-101", "vilt-b32-mlm")


@pytest.fixture(scope="session")
def eqamx():
    def run(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    return run


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """A folder for --encoders with every checkpoint, each with the head that the real one has."""
    folder = tmp_path_factory.mktemp("published")
    torch.manual_seed(0)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    bert = hf.BertTokenizer(vocab={word: at for at, word in enumerate(words)})
    letters = [a + end for a in string.ascii_lowercase for end in ("", "</w>")]
    letters += ["<|startoftext|>", "<|endoftext|>"]
    clip = hf.CLIPTokenizer(vocab={letter: at for at, letter in enumerate(letters)}, merges=[])
    text = SMALL | {"vocab_size": len(words), "max_position_embeddings": 40}
    ends = {"bos_token_id": len(letters) - 2, "eos_token_id": len(letters) - 1}
    spelling = SMALL | ends | {"vocab_size": len(letters), "max_position_embeddings": 16}
    towers = {"text_config": spelling, "vision_config": SMALL | PICTURE, "projection_dim": 32}
    resnet = hf.ResNetConfig(embedding_size=8, hidden_sizes=[8, 8, 16, 48], depths=[1, 1, 1, 1])
    visualbert = hf.VisualBertConfig(**text, visual_embedding_dim=48)
    checkpoints = {
        "bert-base-uncased": (hf.BertForMaskedLM(hf.BertConfig(**text)), bert),
        "vit-base-patch16-224": (hf.ViTForImageClassification(hf.ViTConfig(**SMALL, **PICTURE)), None),
        "clip-vit-base-patch32": (hf.CLIPModel(hf.CLIPConfig(**towers)), clip),
        "owlvit-base-patch32": (hf.OwlViTForObjectDetection(hf.OwlViTConfig(**towers)), clip),
        "visualbert-vqa-coco-pre": (hf.VisualBertForPreTraining(visualbert), None),
        "resnet-101": (hf.ResNetForImageClassification(resnet), None),
        "resnet-50": (hf.ResNetForImageClassification(resnet), None),
        "vilt-b32-mlm": (hf.ViltForMaskedLM(hf.ViltConfig(**text, **PICTURE)), bert),
    }
    for name, (model, tokenizer) in checkpoints.items():
        model.save_pretrained(folder / name)
        if name.startswith(("visualbert", "vilt")):  # as on the hub, where these predate safetensors
            (folder / name / "model.safetensors").unlink()
            torch.save(model.state_dict(), folder / name / "pytorch_model.bin")
        if tokenizer is not None:
            tokenizer.save_pretrained(folder / name)
        processor = {"image_mean": [0.5] * 3, "image_std": [0.5] * 3}
        (folder / name / "preprocessor_config.json").write_text(json.dumps(processor))
    return folder


@pytest.fixture(scope="session")
def stand_ins(published, tmp_path_factory):
    """The same folder without the published checkpoints."""
    folder = tmp_path_factory.mktemp("stand_ins") / "encoders"
    return shutil.copytree(published, folder, ignore=shutil.ignore_patterns(*PUBLISHED))


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """Only the pictures tell the colour."""
    folder = tmp_path_factory.mktemp("data")
    for color, rgb in COLORS.items():
        picture = np.full((24, 32, 3), rgb, np.uint8)
        picture[10:14, 14:18] //= 2  # one flat colour would be a covered camera
        for scene in range(6):
            write_image(folder / f"{color}{scene}.png", picture + np.uint8(scene))
    for split in ("train", "test"):
        lines = [
            {
                "images": dict.fromkeys(VIEWS, f"{color}{scene}.png"),
                "question": question,
                "answer": answer or color,
                "task": task,
                "situation": "both" if scene else "gaze",
                "scene": f"{split}-{color}{scene}",
            }
            for scene in range(6)
            for color in COLORS
            for task, (question, answer) in ASKED.items()
        ]
        (folder / f"{split}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return folder
