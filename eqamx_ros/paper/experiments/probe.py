"""Find where CLIP's stand-in loses the things in a picture: in its patches, their mean, or VQ-Fusion.

python -m eqamx_ros.paper.experiments.probe DATASET CACHE
"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from eqamx_ros.core.images import read_image
from eqamx_ros.core.terms import COLORS, VIEWS
from eqamx_ros.data.records import SceneRecord, scene_folder
from eqamx_ros.inference.encoders import find_encoder
from eqamx_ros.model.encoders import owl
from eqamx_ros.model.encoders.cache import EncoderCache, Tower
from eqamx_ros.model.encoders.pixels import resize
from eqamx_ros.model.encoders.tower_runner import TowerRunner
from eqamx_ros.model.layers import overlaps
from eqamx_ros.paper.backbones.base import Scale
from eqamx_ros.paper.backbones.loading import load_backbone
from eqamx_ros.paper.training.recipe import read_paper_recipe
from eqamx_ros.paper.vq_fusion import PaperNetwork
from eqamx_ros.sim.world.catalogue import CATEGORIES

STAND_IN = "google/owlvit-base-patch32"
TRAIN_SCENES, TEST_SCENES = (16, 32, 64), 60
LARGER = (16 * owl.PATCH, 12 * owl.PATCH)  # pixels
LABELS = {"category": list(CATEGORIES), "color": list(COLORS)}
STEPS, SEEDS = 300, (33, 34, 35)
RECIPE = replace(read_paper_recipe("clip"), batch=64, lr=0.003, vq_weight=0.25, dropout=0.1)
SMALL = Scale(7, 5)  # patches of a picture that is pooled whole


class ProbedScene(NamedTuple):
    """What the frozen tower makes of a scene, and the truth."""

    embedding: Tensor  # (dim,) what a model without spots is given, averaged over the views
    patches: Tensor  # (views, patches, dim) at the larger size, in the space of the words
    overlap: Tensor  # (views, patches, things) of each patch's box with each thing's
    labels: dict[str, Tensor]  # (things, classes) one-hot, or zero for a thing of no one colour


def read_scene(folder: Path, embed: Tower, detect: Tower) -> ProbedScene:
    """Encode a scene's three views in both ways."""
    record = SceneRecord.read(folder)
    pictures = [read_image(record.image_path(view)) for view in VIEWS]
    found = torch.stack(detect([resize(rgb, *LARGER) for rgb in pictures])).flatten(1, 2)
    true = np.stack([record.sightings[view].boxes for view in VIEWS]) / np.tile(pictures[0].shape[1::-1], 2)
    things = record.world.things
    overlap = overlaps(torch.cat([torch.tensor(true).float(), found[..., :4]], 1))[0]
    labels = {
        field: torch.tensor([[getattr(thing, field) == name for name in names] for thing in things]).float()
        for field, names in LABELS.items()
    }
    embedding = torch.stack(embed(pictures)).mean(0)
    return ProbedScene(embedding, found[..., 4:-2], overlap[:, len(things) :, : len(things)], labels)


def ridge(features: Tensor, targets: Tensor, asked: Tensor) -> Tensor:
    """Fit (rows, classes) to (rows, dim), and predict for (..., dim)."""
    mean, spread, dim = features.mean(0), features.std(0), features.shape[1]
    rows = (features - mean) / spread
    return (
        (asked - mean) / spread @ torch.linalg.solve(rows.T @ rows + dim * torch.eye(dim), rows.T @ targets)
    )


def auc(scores: Tensor, present: Tensor) -> float:
    """How often a scene with a class outranks one without, averaged over the classes of (scenes, classes)."""
    gaps = [score[has, None] - score[~has] for score, has in zip(scores.T, present.T.bool(), strict=True)]
    return float(np.mean([(gap.sign().mean() + 1) / 2 for gap in gaps if gap.numel()]))


def presence(train: list[ProbedScene], test: list[ProbedScene], field: str) -> dict[str, float]:
    """How well linear probes tell which names or colours a scene has."""
    taught, truth = (torch.stack([scene.labels[field].amax(0) for scene in part]) for part in (train, test))
    embeddings = [torch.stack([scene.embedding for scene in part]) for part in (train, test)]
    known, asked = (torch.stack([scene.patches for scene in part]) for part in (train, test))
    shown = torch.stack([(scene.overlap > 0.5).float() @ scene.labels[field] for scene in train])
    scores = {
        "the whole picture's embedding": ridge(embeddings[0], taught, embeddings[1]),
        "mean of larger pictures": ridge(known.mean((1, 2)), taught, asked.mean((1, 2))),
        "best patch": ridge(known.flatten(0, 2), shown.flatten(0, 2), asked).amax(2).mean(1),
    }
    return {name: round(auc(score, truth), 2) for name, score in scores.items()}


def own_patches(scenes: list[ProbedScene], field: str) -> tuple[Tensor, Tensor]:
    """Each labelled thing's best-fitting patch in each view (things, views, dim), and its class."""
    patches = [scene.patches[range(len(VIEWS)), scene.overlap.argmax(1).T] for scene in scenes]
    labelled, classes = torch.cat([scene.labels[field] for scene in scenes]).max(1)
    return torch.cat(patches)[labelled > 0], classes[labelled > 0]


def fusion(
    train: list[ProbedScene], test: list[ProbedScene], field: str, codebooks: int, seed: int
) -> list[float]:
    """The paper's network, given a thing's own patches and no words: its accuracy in training and test."""
    torch.manual_seed(seed)
    parts = [own_patches(part, field) for part in (train, test)]
    visual, classes = parts[0]
    sizes = RECIPE.embedding, codebooks, RECIPE.codes, RECIPE.beta, RECIPE.dropout
    network = PaperNetwork(visual.shape[-1], 1, {field: LABELS[field]}, *sizes)
    network.visual_standard.fit(visual)
    optimizer = torch.optim.AdamW(
        network.parameters(), RECIPE.lr, weight_decay=RECIPE.weight_decay, fused=True
    )
    for rows in torch.randint(len(classes), (STEPS, RECIPE.batch)):
        (logits,), _, fused = network(visual[rows], torch.zeros(len(rows), 1))
        network.adapter.revive(fused)
        optimizer.zero_grad()
        (functional.cross_entropy(logits, classes[rows]) + RECIPE.vq_weight * fused.loss).backward()
        optimizer.step()
    network.eval()
    return [float((network(x, torch.zeros(len(x), 1))[0][0].argmax(1) == y).float().mean()) for x, y in parts]


def main(dataset: Path, cache: Path) -> None:
    """Print both experiments. The towers' results are kept in `cache`."""
    backbone, kept = load_backbone("clip", {"towers": STAND_IN}, SMALL), EncoderCache(cache)
    embed = kept.around(lambda pictures: list(backbone.see(pictures)))
    tower = owl.load_box_tower(find_encoder(STAND_IN, None))
    detect = kept.around(TowerRunner(tower, torch.device("cpu"), "plain"))
    train, test = (
        [read_scene(scene_folder(dataset, split, index), embed, detect) for index in range(count)]
        for split, count in (("train", TRAIN_SCENES[-1]), ("test", TEST_SCENES))
    )
    for field in LABELS:
        for count in TRAIN_SCENES:
            print(f"AUC of {field}, {count} scenes: {presence(train[:count], test, field)}", flush=True)
        for codebooks in (0, RECIPE.codebooks):
            runs = 100 * np.array([fusion(train, test, field, codebooks, seed) for seed in SEEDS])
            (fitted, right), spread = runs.mean(0), runs[:, 1].std(ddof=1)
            print(
                f"{field}, {codebooks} codebooks: train {fitted:.0f}%, test {right:.0f}% ±{spread:.0f}",
                flush=True,
            )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
