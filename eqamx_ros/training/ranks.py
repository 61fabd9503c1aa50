"""The processes that train one run together, one for each device."""

import atexit
import gc
import logging
import os
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any, TypeVar

import torch
from lightning import Fabric
from lightning.fabric.plugins.environments import LightningEnvironment
from lightning.fabric.strategies import DDPStrategy as Launcher
from lightning.pytorch.strategies import DDPStrategy

from eqamx_ros.core.errors import InputError

Item = TypeVar("Item")

_PATIENCE = timedelta(hours=6)  # between stages, one process may wait for another to encode a dataset
_MEETING_PLACE = ("MASTER_ADDR", "MASTER_PORT", "NODE_RANK")


class Ranks:
    """The processes of a run. With several devices, it starts the command again for each further one.

    From then on every process must call the same methods in the same order.
    """

    def __init__(self, device: torch.device, devices: int = 1, nodes: int = 1) -> None:
        self._hardware: dict[str, Any] = {
            "accelerator": device.type,
            "devices": _gpus(device, devices) if device.type == "cuda" else devices,
            "num_nodes": nodes,
        }
        self.device, self.rank, self.count = device, 0, devices * nodes
        self._fabric = _launch(self._hardware) if self.count > 1 else None
        if self._fabric:
            self.device, self.rank = self._fabric.device, self._fabric.global_rank

    def trainer_options(self) -> dict[str, Any]:
        """What makes a `Trainer` use these processes."""
        if not self._fabric:
            # Or a lone process in a cluster's job would take itself for one of that job's ranks.
            return self._hardware | {"plugins": [LightningEnvironment()]}
        # Some weights get no gradient in some stages, such as the codebooks under --no-vq.
        return self._hardware | {"strategy": DDPStrategy(find_unused_parameters=True, timeout=_PATIENCE)}

    def once(self, action: Callable[[], Item]) -> Item:
        """Call `action` in the first process alone. All processes wait for it, and get its result."""
        if not self._fabric:
            return action()
        result: Any = action() if self.rank == 0 else None
        return self._fabric.broadcast(result)

    def share(self, action: Callable[[Item], object], items: Sequence[Item]) -> None:
        """Call `action` on each item in just one of the processes, and wait until all are done."""
        for item in items[self.rank :: self.count]:
            action(item)
        if self._fabric:
            self._fabric.barrier()


def _gpus(first: torch.device, count: int) -> list[int]:
    numbers = list(range(first.index or 0, (first.index or 0) + count))
    if numbers[-1] >= (present := torch.cuda.device_count()):
        raise InputError(f"{count} GPUs from {first} on are wanted, but there are {present}; lower --devices")
    return numbers


def _launch(hardware: dict[str, Any]) -> Fabric:
    logging.getLogger("lightning.fabric").setLevel(logging.WARNING)
    strategy = Launcher(timeout=_PATIENCE)
    fabric = Fabric(strategy=strategy, **hardware)
    by_hand = isinstance(strategy.cluster_environment, LightningEnvironment)  # not by SLURM or torchrun
    if hardware["num_nodes"] > 1 and by_hand and not all(name in os.environ for name in _MEETING_PLACE):
        raise InputError(
            f"the machines of --nodes cannot find each other; set {', '.join(_MEETING_PLACE)} on each"
        )
    fabric.launch()
    atexit.register(_disband)
    return fabric


def _disband() -> None:
    """End gloo's threads while Python still runs. One that frees a tensor any later aborts the process."""
    gc.collect()  # finished trainers hold the group, and its threads end only with its last holder
    if torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()
