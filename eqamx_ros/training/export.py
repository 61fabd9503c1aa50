"""Turn a finished run into a model folder."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from eqamx_ros.core.errors import InputError, ModelError
from eqamx_ros.core.files import refuse_overwrite, write_atomically
from eqamx_ros.engine.loading import checksum, from_format_1
from eqamx_ros.engine.migration import FORMAT_1_PARTS
from eqamx_ros.model.config import GRAPH, WEIGHTS, ModelConfig
from eqamx_ros.model.network import Network
from eqamx_ros.model.torchscript import to_torchscript
from eqamx_ros.training.recipe import read_recipe
from eqamx_ros.training.run import RECIPE, load_stage, stage_part, stage_weights


def run_config(run: Path, out: Path, force: bool = False) -> ModelConfig:
    """The config of a run of any kind of model, if it may be exported to `out`."""
    if not (run / RECIPE).is_file():
        raise InputError(f"{run} is not a training run; name the --out folder of `eqamx train`")
    if out.resolve() == run.resolve():
        raise InputError(f"{out} is the run itself; choose another --out")
    refuse_overwrite(out, force)
    return ModelConfig.read(run)


def export(run: Path, config: ModelConfig, out: Path) -> None:
    """Write a grounded model's config, its weights and their TorchScript."""
    if config.format_version == 1:
        write_network(out, *from_format_1(config, _format_1_weights(run), run))
    else:
        write_network(out, config, _trained_network(run, config))


def write_network(out: Path, config: ModelConfig, network: Network) -> None:
    """Write a grounded model's folder."""
    write_files(out, config, {WEIGHTS: save(network.state_dict()), GRAPH: to_torchscript(network)})


def write_files(out: Path, config: ModelConfig, files: Mapping[str, bytes]) -> None:
    """Write a model's files into `out`. The config comes last, so a folder that has one is complete."""
    for name, content in files.items():
        write_atomically(out / name, content)
    replace(config, checksums={name: checksum(content) for name, content in files.items()}).write(out)


def _trained_network(run: Path, config: ModelConfig) -> Network:
    network = Network(**config.options, settings=config.settings)
    for name in read_recipe().stages:
        load_stage(run, name, stage_part(network, name))
    return network


def _format_1_weights(run: Path) -> dict[str, Tensor]:
    """What the migration reads, under the keys of a format 1 model."""
    weights: dict[str, Tensor] = {}
    for stage in ("probes", *FORMAT_1_PARTS):
        try:
            tensors = load_file(stage_weights(run, stage))
        except (OSError, SafetensorError) as error:
            raise ModelError(
                f"{run} is a format 1 run whose {stage_weights(run, stage).name} is missing or damaged, and "
                "this release cannot continue it; run `eqamx train` with another --out"
            ) from error
        weights |= {key if stage == "probes" else f"{stage}.{key}": value for key, value in tensors.items()}
    return weights
