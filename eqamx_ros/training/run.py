"""A run's folder: it trains one stage at a time, and takes up again wherever it was stopped."""

import logging
import warnings
from collections.abc import Callable, Iterable
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
import yaml
from lightning import LightningModule, Trainer, seed_everything
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.loggers import CSVLogger
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from eqamx_ros.core.errors import InputError, ModelError
from eqamx_ros.core.files import write_atomically
from eqamx_ros.training.recipe import Recipe, Schedule

RECIPE = "recipe.yaml"
_CHECKPOINT_EVERY = timedelta(seconds=60)

Preparation = Callable[[Schedule], tuple[LightningModule, Iterable[Any]]]


def stage_weights(run: Path, stage: str) -> Path:
    """Where a finished stage's weights are."""
    return run / f"{stage}.safetensors"


def load_stage(run: Path, stage: str, part: nn.Module, whole: bool = True) -> None:
    """Fill a part of the network from a run; with `whole` false, only some of its tensors."""
    try:
        part.load_state_dict(load_file(stage_weights(run, stage)), strict=whole)
    except (OSError, RuntimeError, SafetensorError) as error:
        raise ModelError(
            f"{stage_weights(run, stage)} is missing or damaged; delete it and run `eqamx train` again"
        ) from error


class Run:
    """Starts a run in an empty folder, or continues the one that is there if it has the same recipe."""

    def __init__(self, folder: Path, recipe: Recipe, device: torch.device) -> None:
        self.folder, self.recipe, self._device = folder, recipe, device
        text = yaml.safe_dump(asdict(recipe), sort_keys=False)
        if (folder / RECIPE).is_file():
            if (folder / RECIPE).read_text() != text:
                raise InputError(
                    f"{folder} holds a run with other settings; repeat them, or choose another --out"
                )
        elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} already exists and is not a training run; choose another --out")
        write_atomically(folder / RECIPE, text)

    def stage(self, name: str, part: nn.Module, prepare: Preparation) -> None:
        """Leave `part` trained and on the CPU. `prepare` runs only if there is work to do."""
        if stage_weights(self.folder, name).exists():
            load_stage(self.folder, name, part)
        else:
            seed_everything(self.recipe.seed, verbose=False)
            module, batches = prepare(self.recipe.stages[name])
            self._fit(name, module.train(), batches)
            write_atomically(stage_weights(self.folder, name), save(part.cpu().state_dict()))
            (self.folder / "checkpoints" / f"{name}.ckpt").unlink(missing_ok=True)
        part.eval()

    def _fit(self, name: str, module: LightningModule, batches: Iterable[Any]) -> None:
        logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
        steps, folder = self.recipe.stages[name].steps, self.folder / "checkpoints"
        print(f"Training {name} for {steps} steps", flush=True)
        saver = ModelCheckpoint(
            folder, name, train_time_interval=_CHECKPOINT_EVERY, enable_version_counter=False
        )
        last = folder / f"{name}.ckpt"
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="lightning")  # hints about loader workers, which we lack
            Trainer(
                accelerator=self._device.type,
                devices=[self._device.index or 0] if self._device.type == "cuda" else 1,
                max_steps=steps,
                max_epochs=-1,
                logger=CSVLogger(self.folder / "logs", name),
                log_every_n_steps=min(25, steps),
                callbacks=[saver],
                enable_model_summary=False,
            ).fit(module, batches, ckpt_path=last if last.exists() else None)
