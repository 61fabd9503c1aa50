"""A run's folder: it trains one stage at a time, and takes up again wherever it was stopped."""

import logging
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from dataclasses import asdict
from datetime import timedelta
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any, ClassVar, Protocol

import numpy as np
import torch
import yaml
from lightning import LightningModule, Trainer, seed_everything
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.loggers import CSVLogger
from safetensors import SafetensorError
from safetensors.torch import load, load_file, save
from torch import nn

from eqamx_ros.core.errors import InputError, ModelError
from eqamx_ros.core.files import write_atomically
from eqamx_ros.training.ranks import Ranks
from eqamx_ros.training.recipe import Schedule

RECIPE = "recipe.yaml"
_CHECKPOINT_EVERY = timedelta(seconds=60)

# The batches are either endless and drawn by torch's global generator, or a collection to go through again
# and again.
Preparation = Callable[[Schedule], tuple[LightningModule, Iterable[Any]]]


class RunRecipe(Protocol):
    """A dataclass with all that decides a run's result."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    @property
    def seed(self) -> int: ...

    @property
    def stages(self) -> Mapping[str, Schedule]: ...


def stage_part(network: nn.Module, stage: str) -> nn.Module:
    """The modules of a grounded `network` whose weights the named `stage` trains and saves."""
    together = {"appearance": ("vq_fusion", "objectness", "words"), "relations": ("salience", "relations")}
    together["mask_head"] = ("mask_head", "cohort")
    together["real_people"] = ("gesture_reader", "hand_reader")
    if stage in together:
        return nn.ModuleDict({name: network.get_submodule(name) for name in together[stage]})
    return network.get_submodule(stage)


def stage_weights(run: Path, stage: str) -> Path:
    """Where a finished stage's weights are."""
    return run / f"{stage}.safetensors"


def load_stage(run: Path, stage: str, part: nn.Module, whole: bool = True) -> None:
    """Load a finished stage's weights from the folder `run` into `part`. Raises ModelError.

    With `whole` false, the file and the part may each have tensors that the other lacks.
    """
    try:
        part.load_state_dict(load_file(stage_weights(run, stage)), strict=whole)
    except (OSError, RuntimeError, SafetensorError) as error:
        raise ModelError(
            f"{stage_weights(run, stage)} is missing or damaged; delete it and run `eqamx train` again"
        ) from error


class Run:
    """Starts a run in an empty folder, or continues the one that is there if it has the same recipe.

    `devices` on each of `nodes` machines train together. Whatever else writes into the folder goes through
    `ranks.once`.
    """

    def __init__(
        self, folder: Path, recipe: RunRecipe, device: torch.device, devices: int = 1, nodes: int = 1
    ) -> None:
        self.folder, self.recipe = folder, recipe
        text = yaml.safe_dump(asdict(recipe), sort_keys=False)
        if (folder / RECIPE).is_file():
            if (folder / RECIPE).read_text() != text:
                raise InputError(
                    f"{folder} holds a run with other settings; repeat them, or choose another --out"
                )
        elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} already exists and is not a training run; choose another --out")
        self.ranks = Ranks(device, devices, nodes)
        self.ranks.once(lambda: write_atomically(folder / RECIPE, text))

    def stage(self, name: str, part: nn.Module, prepare: Preparation) -> None:
        """Train `part` as the stage `name`, or load it if that stage is finished. It ends on the CPU.

        `prepare` takes the stage's schedule, and gives its Lightning module and batches. It is called only to
        train.
        """
        if self.ranks.once(stage_weights(self.folder, name).exists):
            load_stage(self.folder, name, part)
        else:
            seed_everything(self.recipe.seed, verbose=False)  # every process prepares the same data
            module, batches = prepare(self.recipe.stages[name])
            self._fit(name, module.train(), batches)
            # DDP shares buffers before each step, so the last step may have left them apart.
            part.cpu().load_state_dict(load(self.ranks.once(lambda: self._finish(name, part))))
        part.eval()

    def _finish(self, name: str, part: nn.Module) -> bytes:
        weights = save(part.state_dict())
        write_atomically(stage_weights(self.folder, name), weights)
        self._checkpoint(name).unlink(missing_ok=True)
        return weights

    def _checkpoint(self, name: str) -> Path:
        return self.folder / "checkpoints" / f"{name}.ckpt"

    def _fit(self, name: str, module: LightningModule, batches: Iterable[Any]) -> None:
        logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
        steps, last = self.recipe.stages[name].steps, self._checkpoint(name)
        self.ranks.once(lambda: print(f"Training {name} for {steps} steps", flush=True))
        saver = ModelCheckpoint(
            last.parent, name, train_time_interval=_CHECKPOINT_EVERY, enable_version_counter=False
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="lightning")  # hints about loader workers, which we lack
            trainer = Trainer(
                **self.ranks.trainer_options(),
                max_steps=steps,
                max_epochs=-1,
                logger=CSVLogger(self.folder / "logs", name),
                log_every_n_steps=min(25, steps),
                callbacks=[saver],
                enable_model_summary=False,
            )
            resumed = last if self.ranks.once(last.exists) else None
            trainer.fit(module, self._own_batches(batches, trainer), ckpt_path=resumed)

    def _own_batches(self, batches: Iterable[Any], trainer: Trainer) -> Iterator[Any]:
        """Batches that no other process draws, and that a resumed run has not drawn before.

        It runs at the first draw, which is after Lightning has reset the seed and restored the step.
        """
        seeds = np.random.SeedSequence([self.recipe.seed, self.ranks.rank, trainer.global_step])
        torch.manual_seed(int(seeds.generate_state(1)[0]))
        if isinstance(batches, Sized):
            batches = islice(chain.from_iterable(repeat(batches)), self.ranks.rank, None, self.ranks.count)
        yield from batches
