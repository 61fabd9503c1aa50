"""What the encoders are told for a name whose commonest meaning on the web is not the household one."""

from eqamx_ros.core.terms import COLORS

COLOR_NAMES = tuple(f"{color} thing" for color in COLORS)
_GLOSSES = {
    "block": "toy block",
    "can": "tin can",
    "fan": "electric fan",
    "glass": "drinking glass",
    "iron": "clothes iron",
    "marker": "marker pen",
    "mixer": "kitchen mixer",
    "monitor": "computer monitor",
    "mouse": "computer mouse",
    "notebook": "paper notebook",
    "pitcher": "water pitcher",
    "pot": "cooking pot",
    "speaker": "loudspeaker",
    "straw": "drinking straw",
    "tablet": "tablet computer",
    "tape": "roll of tape",
}


def caption(name: str) -> str:
    """The text that stands for a name."""
    return f"a photo of a {_GLOSSES.get(name, name)}"
