"""Turn a finished run into a model folder."""

from dataclasses import replace
from pathlib import Path

from safetensors.torch import save

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import refuse_overwrite, write_atomically
from eqamx_ros.inference.loading import checksum
from eqamx_ros.model.config import GRAPH, WEIGHTS, ModelConfig
from eqamx_ros.model.grounded import GroundedNetwork
from eqamx_ros.model.paper import KINDS
from eqamx_ros.model.torchscript import to_torchscript
from eqamx_ros.training.paper.export import paper_files
from eqamx_ros.training.run import RECIPE, load_stage


def export(run: Path, out: Path, force: bool = False) -> None:
    """Write the config, the weights and their TorchScript."""
    if not (run / RECIPE).is_file():
        raise InputError(f"{run} is not a training run; name the --out folder of `eqamx train`")
    if out.resolve() == run.resolve():
        raise InputError(f"{out} is the run itself; choose another --out")
    refuse_overwrite(out, force)
    config = ModelConfig.read(run)
    files = paper_files(run, config) if config.kind in KINDS else _grounded_files(run, config)
    for name, content in files.items():
        write_atomically(out / name, content)
    # The config comes last, so a folder that has one is complete.
    replace(config, checksums={name: checksum(content) for name, content in files.items()}).write(out)


def _grounded_files(run: Path, config: ModelConfig) -> dict[str, bytes]:
    network = GroundedNetwork(**config.options)
    load_stage(run, "probes", network, whole=False)
    for name, part in network.named_children():
        load_stage(run, name, part)
    return {WEIGHTS: save(network.state_dict()), GRAPH: to_torchscript(network)}
