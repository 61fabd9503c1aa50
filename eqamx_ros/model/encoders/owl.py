"""OWL-ViT B/32 in plain scriptable torch, and how to read its published files."""

from functools import partial
from pathlib import Path

import torch
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.model.encoders import checkpoints
from eqamx_ros.model.encoders.transformer import PictureTower, Stack, Stem, Table
from eqamx_ros.model.torchscript import exported

TEXT_DIM = 512
PATCH = 32
SIDE = 24  # patches along each side of the square that it was trained on
_WIDTH, _DEPTH, _EPSILON = 768, 12, 1e-5
_MEAN, _STD = [0.48145466, 0.4578275, 0.40821073], [0.26862954, 0.26130258, 0.27577711]
_WORDS, _PROMPT_TOKENS = 49408, 16  # all that the text tower has positions for
_START, _END = "<|startoftext|>", "<|endoftext|>"
_PIECES = r"'s|'t|'re|'ve|'m|'ll|'d|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+"  # how CLIP cuts a text before merging
BLOCK = checkpoints.BlockNames(
    ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    *("self_attn.out_proj", "mlp.fc1", "mlp.fc2", "layer_norm1", "layer_norm2"),
)


class _CornerStem(Stem):
    """Takes the picture for a corner of the square, as it was in the mosaics that OWL-ViT learnt from.

    Stretching the positions to a coarser grid instead loses a quarter of the objects at 192 patches.
    """

    @exported
    def positions(self, rows: int, columns: int) -> Tensor:
        square = self.learned_positions[1:].view(self.side, self.side, -1)
        return torch.cat([self.learned_positions[:1], square[:rows, :columns].flatten(0, 1)])


class BoxTower(PictureTower):
    """From pictures to one box and one embedding for each patch."""

    def __init__(self, depth: int = _DEPTH) -> None:
        super().__init__()
        self.stem = _CornerStem(_WIDTH, PATCH, SIDE, _MEAN, _STD)
        self.stack = Stack(_WIDTH, 12, depth, _EPSILON, "quick")
        self.first_norm, self.last_norm, self.head_norm = (nn.LayerNorm(_WIDTH) for _ in range(3))
        self.box = nn.Sequential(
            nn.Linear(_WIDTH, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, 4)
        )
        self.name, self.shift, self.scale = (nn.Linear(_WIDTH, size) for size in (TEXT_DIM, 1, 1))

    @exported
    def tokens(self, pictures: Tensor, positions: Tensor) -> Tensor:
        """The stack's input (batch, tokens, width), from uint8 pictures (batch, height, width, 3)."""
        return self.first_norm(self.stem(pictures, positions))

    @exported
    def head(self, tokens: Tensor, rows: int) -> Tensor:
        """Each patch's box, embedding, shift and scale, (batch, rows, columns, 4 + TEXT_DIM + 2)."""
        tokens = self.last_norm(tokens)
        tokens = self.head_norm(tokens[:, 1:] * tokens[:, :1]).unflatten(1, (rows, -1))
        side, columns = self.stem.side, tokens.shape[2]
        center, size = (self.box(tokens) + _cell_logits(tokens, side)).sigmoid().chunk(2, -1)
        cells = torch.stack([center - size / 2, center + size / 2], -2) * side
        boxes = torch.stack([cells[..., 0] / columns, cells[..., 1] / rows], -1).flatten(-2).clamp(0, 1)
        name = functional.normalize(self.name(tokens), dim=-1)
        return torch.cat([boxes, name, self.shift(tokens), functional.elu(self.scale(tokens)) + 1], -1)


def _cell_logits(tokens: Tensor, side: int) -> Tensor:
    """Each box starts out as large as its patch, and centred on that patch's far corner."""
    rows, columns = tokens.shape[1], tokens.shape[2]
    x = (torch.arange(1, columns + 1, device=tokens.device) / side).expand(rows, columns)
    y = (torch.arange(1, rows + 1, device=tokens.device) / side)[:, None].expand(rows, columns)
    shares = torch.stack([x, y, torch.ones_like(x) / side, torch.ones_like(y) / side], -1)
    return (shares + 1e-4).log() - (1e-4 - shares).log1p()


class NameTower(nn.Module):
    """From a prompt's tokens to a unit vector in the boxes' space."""

    def __init__(self, depth: int = _DEPTH) -> None:
        super().__init__()
        self.words, self.places = Table(_WORDS, TEXT_DIM), Table(_PROMPT_TOKENS, TEXT_DIM)
        self.stack = Stack(TEXT_DIM, 8, depth, _EPSILON, "quick", causal=True)
        self.norm, self.projection = nn.LayerNorm(TEXT_DIM), nn.Linear(TEXT_DIM, TEXT_DIM, bias=False)

    def forward(self, ids: Tensor) -> Tensor:
        """(names, tokens), padded on the right with zeros, to (names, TEXT_DIM)."""
        return self.head(self.stack(self.tokens(ids)), ids)

    @exported
    def tokens(self, ids: Tensor) -> Tensor:
        """The stack's input (names, tokens, width), from the prompts' `ids` (names, tokens)."""
        return self.words(ids) + self.places(torch.arange(ids.shape[1], device=ids.device))

    @exported
    def head(self, tokens: Tensor, ids: Tensor) -> Tensor:
        """Unit vectors (names, TEXT_DIM), from the stack's output at the end mark: the highest id."""
        last = tokens[torch.arange(ids.shape[0], device=ids.device), ids.argmax(1)]
        return functional.normalize(self.projection(self.norm(last)), dim=-1)


def load_box_tower(folder: Path, depth: int = _DEPTH) -> BoxTower:
    """OWL-ViT's picture tower, with the published weights in `folder` and the first `depth` blocks."""

    def translate(weights: checkpoints.Weights) -> checkpoints.Tensors:
        tower = "owlvit.vision_model"
        layers = {"first_norm": f"{tower}.pre_layernorm", "last_norm": f"{tower}.post_layernorm"}
        layers |= {"head_norm": "layer_norm", "name": "class_head.dense0"}
        layers |= {"shift": "class_head.logit_shift", "scale": "class_head.logit_scale"}
        layers |= {f"box.{2 * index}": f"box_head.dense{index}" for index in range(3)}
        kernel, summary, positions = (
            weights[f"{tower}.embeddings.{name}"]
            for name in ("patch_embedding.weight", "class_embedding", "position_embedding.weight")
        )
        return (
            checkpoints.renamed(weights, layers)
            | checkpoints.stem("stem", kernel, torch.zeros(_WIDTH), summary, positions)
            | checkpoints.blocks(weights, "stack.blocks", f"{tower}.encoder.layers", BLOCK, depth)
        )

    return checkpoints.load_published(partial(BoxTower, depth), folder, translate)


def load_name_tower(folder: Path, depth: int = _DEPTH) -> NameTower:
    """OWL-ViT's text tower, with the published weights in `folder` and the first `depth` blocks."""

    def translate(weights: checkpoints.Weights) -> checkpoints.Tensors:
        tower = "owlvit.text_model"
        layers = {"norm": f"{tower}.final_layer_norm", "projection": "owlvit.text_projection"}
        layers |= {"words": f"{tower}.embeddings.token_embedding"}
        layers |= {"places": f"{tower}.embeddings.position_embedding"}
        stack = checkpoints.blocks(weights, "stack.blocks", f"{tower}.encoder.layers", BLOCK, depth)
        return checkpoints.renamed(weights, layers) | stack

    return checkpoints.load_published(partial(NameTower, depth), folder, translate)


def load_name_tokenizer(folder: Path) -> Tokenizer:
    """CLIP's byte-pair tokenizer, which is published as a vocabulary and its merges."""
    files = str(folder / "vocab.json"), str(folder / "merges.txt")
    tokenizer = Tokenizer(models.BPE.from_file(*files, unk_token=_END, end_of_word_suffix="</w>"))
    tokenizer.normalizer = normalizers.Sequence([normalizers.NFC(), normalizers.Lowercase()])
    cut = pre_tokenizers.Split(Regex(_PIECES), behavior="removed", invert=True)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([cut, pre_tokenizers.ByteLevel(add_prefix_space=False)])
    marks = [(mark, tokenizer.token_to_id(mark)) for mark in (_START, _END)]
    tokenizer.post_processor = processors.TemplateProcessing(f"{_START} $A {_END}", special_tokens=marks)
    tokenizer.enable_truncation(_PROMPT_TOKENS)
    tokenizer.enable_padding()
    return tokenizer
