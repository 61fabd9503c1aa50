"""Train a quantizer in two processes, which note what they drew, wrote and ended with.

Usage: FOLDER [STEP], where STEP is the step of the second stage at which both die.
"""

import atexit
import json
import os
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import torch
from torch import nn

from eqamx_ros.model.quantizer import Quantizer
from eqamx_ros.training import run as runs
from eqamx_ros.training.recipe import Schedule
from eqamx_ros.training.stage import StageTraining, batches

STEPS = 8
folder, fatal_step = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else None
notes = {"drawn": {}, "steps": {}, "weights": {}, "kept": {}, "written": [], "shared": []}


@dataclass
class Settings:
    seed: int
    stages: dict


def note_writing(event, arguments):
    if event == "open" and str(arguments[0]).startswith(str(folder / "run")) and arguments[2] & os.O_CREAT:
        notes["written"].append(str(arguments[0]))


def write_notes():
    (folder / f"rank-{run.ranks.rank}.json").write_text(json.dumps(notes))


def thread_names():
    for task in Path("/proc/self/task").glob("*"):
        with suppress(OSError):
            yield (task / "comm").read_text().strip()


def note_threads():
    """Registered before the run starts, so it comes after the run's own clean-up."""
    if run.ranks.rank == 0:
        deadline = time.monotonic() + 10  # a thread that has been joined is listed a moment longer
        while any("gloo" in name for name in thread_names()) and time.monotonic() < deadline:
            time.sleep(0.05)
        notes["threads"] = list(thread_names())
        write_notes()


def numbers(named):
    return {name: tensor.tolist() for name, tensor in named}


class Coding(StageTraining):
    def __init__(self, name, network):
        super().__init__(network, 0.05, STEPS)
        self.name = name

    def losses(self, batch):
        if (self.name, self.global_step) == ("drawn", fatal_step):
            write_notes()
            self.trainer.strategy.barrier()
            os._exit(9)
        (table,) = batch
        notes["drawn"].setdefault(self.name, []).append(table["row"].tolist())
        notes["steps"].setdefault(self.name, []).append(self.global_step)
        embedding = self.network["encoder"](table["x"])
        codes, indices, loss = self.network["quantizer"](embedding)
        self.seen = embedding.detach(), indices
        return {"fit": (codes - table["x"]).square().mean(), "codebooks": loss.mean()}

    def on_train_batch_end(self, *_):
        self.network["quantizer"].revive(*self.seen)

    def on_train_end(self):
        notes["weights"][self.name] = numbers(self.network.named_parameters())


sys.addaudithook(note_writing)
atexit.register(note_threads)
runs._CHECKPOINT_EVERY = timedelta(microseconds=1)
schedule = Schedule(STEPS, 6, 0.05)
settings = Settings(0, {"listed": schedule, "drawn": schedule})
run = runs.Run(folder / "run", settings, torch.device("cpu"), devices=2)
run.ranks.share(notes["shared"].append, range(5))
torch.manual_seed(0)
rows = {"x": torch.randn(600, 4), "row": torch.arange(600)}
listed = [[{key: column[at : at + 6] for key, column in rows.items()}] for at in range(0, 90, 6)]
for name, source in (("listed", listed), ("drawn", batches((rows, 6)))):
    encoder = nn.Sequential(nn.Linear(4, 4), nn.BatchNorm1d(4))
    part = nn.ModuleDict({"encoder": encoder, "quantizer": Quantizer(4, 2, 8), "unused": nn.Linear(1, 1)})
    run.stage(name, part, lambda _, name=name, part=part, source=source: (Coding(name, part), source))
    notes["kept"][name] = numbers(part.state_dict().items())
write_notes()
run.ranks.once(lambda: None)  # the first process ends last
