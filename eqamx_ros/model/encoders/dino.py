"""DINOv2-S/14 in plain scriptable torch, and how to read its published weights."""

from pathlib import Path

from torch import Tensor, nn

from eqamx_ros.model.encoders import checkpoints
from eqamx_ros.model.encoders.transformer import PictureTower, Stack, Stem
from eqamx_ros.model.torchscript import exported

PATCH = 14
PATCH_DIM = 384
_DEPTH, _EPSILON = 12, 1e-6
_MEAN, _STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
_BLOCK = checkpoints.BlockNames(
    ("attention.attention.query", "attention.attention.key", "attention.attention.value"),
    *("attention.output.dense", "mlp.fc1", "mlp.fc2", "norm1", "norm2"),
)


class PatchTower(PictureTower):
    """From pictures to one feature vector for each patch."""

    def __init__(self, depth: int = _DEPTH) -> None:
        super().__init__()
        self.stem = Stem(PATCH_DIM, PATCH, 37, _MEAN, _STD)
        self.stack = Stack(PATCH_DIM, 6, depth, _EPSILON)
        self.norm = nn.LayerNorm(PATCH_DIM, _EPSILON)

    @exported
    def head(self, tokens: Tensor, rows: int) -> Tensor:
        """The patches' features (batch, rows, columns, PATCH_DIM), from the stack's tokens."""
        return self.norm(tokens[:, 1:]).unflatten(1, (rows, -1))


def load_patch_tower(folder: Path) -> PatchTower:
    """DINOv2, with the published weights in `folder`."""
    return checkpoints.load_published(PatchTower, folder, _translate)


def _translate(weights: checkpoints.Weights) -> checkpoints.Tensors:
    stack = checkpoints.blocks(weights, "stack.blocks", "encoder.layer", _BLOCK, _DEPTH)
    for index in range(_DEPTH):
        # A learned gain follows each half of a block, and folds into the product before it.
        for layer, theirs in (("out", "layer_scale1"), ("down", "layer_scale2")):
            gain, ours = weights[f"encoder.layer.{index}.{theirs}.lambda1"], f"stack.blocks.{index}.{layer}"
            stack[f"{ours}.weight"] = stack[f"{ours}.weight"] * gain[:, None]
            stack[f"{ours}.bias"] = stack[f"{ours}.bias"] * gain
    projection = "patch_embeddings.projection"
    names = (f"{projection}.weight", f"{projection}.bias", "cls_token", "position_embeddings")
    stem = checkpoints.stem("stem", *(weights[f"embeddings.{name}"] for name in names))
    return stem | stack | checkpoints.renamed(weights, {"norm": "layernorm"})
