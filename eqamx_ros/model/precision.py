"""Run a frozen encoder in the fastest precision that the device has."""

import warnings

import torch
from torch import nn

_X86_ENGINES = ("x86", "fbgemm", "onednn")


def freeze(encoder: nn.Module, device: torch.device, int8: bool) -> nn.Module:
    """Half precision on a GPU. On an x86 CPU, int8 matrix products if `int8`, otherwise float32."""
    encoder.eval().requires_grad_(False)
    if device.type == "cuda":
        return encoder.to(device, torch.float16)
    if int8 and torch.backends.quantized.engine in _X86_ENGINES:
        _quantize(encoder)
    return encoder


def _quantize(encoder: nn.Module) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # deprecated, but torch itself has no successor
        try:
            from torch.ao.quantization import per_channel_dynamic_qconfig, quantize_dynamic
        except ImportError:
            return
        quantize_dynamic(encoder, {nn.Linear: per_channel_dynamic_qconfig}, inplace=True)
