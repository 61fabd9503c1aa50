"""Turn a finished run of one of the paper's models into a model folder."""

from pathlib import Path

from safetensors.torch import save

from eqamx_ros.core.errors import ModelError
from eqamx_ros.model.config import GRAPH, WEIGHTS, ModelConfig
from eqamx_ros.model.torchscript import to_torchscript
from eqamx_ros.paper import TUNED_BACKBONE
from eqamx_ros.paper.vq_fusion import PaperNetwork
from eqamx_ros.training.export import write_files
from eqamx_ros.training.run import load_stage

CALIBRATED = "calibrated"  # the finished network, which a run writes last


def export_paper_model(run: Path, config: ModelConfig, out: Path) -> None:
    """Write the model's folder. The backbone is in no graph, as transformers' models do not script."""
    network = PaperNetwork(**config.options["network"])
    load_stage(run, CALIBRATED, network)
    files = {WEIGHTS: save(network.state_dict()), GRAPH: to_torchscript(network)}
    if not config.options["frozen"]:
        try:
            files[TUNED_BACKBONE] = (run / TUNED_BACKBONE).read_bytes()
        except OSError as error:
            raise ModelError(f"cannot read {run / TUNED_BACKBONE}; run `eqamx train` again") from error
    write_files(out, config, files)
