"""What the simulator can put on a table. Importing this needs neither mesh files nor a renderer."""

from dataclasses import dataclass
from pathlib import Path

import yaml

from eqamx_ros.data.world import Vector


@dataclass(frozen=True)
class CatalogueEntry:
    """One mesh of catalogue.yaml."""

    category: str
    size: Vector  # width, depth and height in metres
    color: str = ""  # unpainted: one of COLORS, or empty when no one colour dominates
    paintable: bool = True
    unseen: bool = False  # held out of every split but "unseen"
    file: str = ""  # inside a Sweet Home 3D library; empty for a mesh that is built in code
    pair: bool = False  # the file holds two side by side, and one is kept


def _read_catalogue() -> dict[str, CatalogueEntry]:
    entries = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    return {key: CatalogueEntry(**{**entry, "size": tuple(entry["size"])}) for key, entry in entries.items()}


CATALOGUE = _read_catalogue()
CATEGORIES = tuple(sorted({model.category for model in CATALOGUE.values()}))

# Other names that a person would accept for every mesh of the category.
SYNONYMS: dict[str, tuple[str, ...]] = {
    "block": ("toy block", "building block"),
    "can": ("tin", "tin can"),
    "clock": ("alarm clock",),
    "coffee maker": ("coffee machine",),
    "cup": ("drinking cup",),
    "cutting board": ("chopping board",),
    "doughnut": ("donut",),
    "drill": ("power drill",),
    "eggplant": ("aubergine",),
    "bell pepper": ("pepper", "capsicum"),
    "bread": ("loaf", "loaf of bread"),
    "flashlight": ("torch",),
    "frying pan": ("pan", "skillet"),
    "game controller": ("controller", "gamepad"),
    "gift": ("present", "gift box"),
    "hamburger": ("burger",),
    "handbag": ("bag", "purse"),
    "headphones": ("headset",),
    "kitchen scale": ("scale",),
    "lamp": ("table lamp", "desk lamp"),
    "laptop": ("computer", "laptop computer"),
    "marker": ("highlighter", "marker pen"),
    "milk carton": ("carton", "milk"),
    "mug": ("cup", "coffee mug", "coffee cup"),
    "paper towel": ("paper towel roll", "kitchen roll"),
    "phone": ("cell phone", "mobile phone", "smartphone"),
    "picture frame": ("photo frame", "picture", "photo"),
    "pitcher": ("jug",),
    "plant": ("potted plant", "houseplant"),
    "plate": ("dish",),
    "pot": ("cooking pot",),
    "remote control": ("remote",),
    "sunglasses": ("glasses",),
    "tape": ("roll of tape", "adhesive tape"),
    "teddy bear": ("teddy", "stuffed animal"),
    "toy airplane": ("airplane", "plane", "toy plane"),
    "toy car": ("car",),
    "wine glass": ("glass",),
}
