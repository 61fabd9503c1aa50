"""Call a network's parts from the host, wherever and in whichever form the network runs."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from eqamx_ros.model.torchscript import unprofiled


class Parts:
    """A `GroundedNetwork`, eager or TorchScript, on any device. Tensors come back on the CPU."""

    def __init__(self, network: Any, device: torch.device) -> None:
        self._device = device
        self.probes: Tensor = network.probes.cpu()
        self.color_probes: Tensor = network.color_probes.cpu()
        self.captions: Tensor = network.captions.cpu().float()
        self.read_question = self._wrap(network.question_reader)
        self.read_gesture = self._wrap(network.gesture_reader)
        self.read_hand = self._wrap(network.hand_reader)
        self.read_face = self._wrap(network.face_reader)
        self.looks = self._wrap(network.screening.looks)
        self.screen = self._wrap(network.screening)
        self.encode = self._wrap(network.appearance)
        self.fuse = self._wrap(network.appearance.fuse)
        self.geometry = self._wrap(network.geometry)
        self.match = self._wrap(network.matcher)
        self.reason = self._wrap(network.reasoner)
        self.calibrate = self._wrap(network.calibration)

    def _wrap(self, part: Callable[..., Any]) -> Callable[..., Any]:
        def call(*inputs: Any) -> Any:
            with torch.no_grad(), unprofiled():
                return _move(part(*_move(inputs, self._device)), torch.device("cpu"))

        return call


def _move(value: Any, device: torch.device) -> Any:
    if isinstance(value, Tensor):
        return value.to(device)
    if isinstance(value, dict):
        return {key: _move(item, device) for key, item in value.items()}
    items = [_move(item, device) for item in value]
    return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
