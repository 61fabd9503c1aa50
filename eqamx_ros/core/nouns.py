"""English plurals of object names, both ways."""

_IRREGULAR = {
    "knife": "knives",
    "leaf": "leaves",
    "loaf": "loaves",
    "shelf": "shelves",
    "scarf": "scarves",
    "mouse": "mice",
    "tomato": "tomatoes",
    "potato": "potatoes",
    "mango": "mangoes",
    "cactus": "cacti",
    "person": "people",
}


def plural(name: str) -> str:
    """The name of several: "cans of soda". A name that is plural already ("scissors") stays."""
    head, of, rest = name.partition(" of ")
    for one, many in _IRREGULAR.items():
        if head.endswith(one):
            return head.removesuffix(one) + many + of + rest
    if head.endswith(("ss", "us", "x", "z", "ch", "sh")):
        head += "es"
    elif head.endswith("y") and not head.endswith(("ay", "ey", "oy", "uy")):
        head = head[:-1] + "ies"
    elif not head.endswith("s"):
        head += "s"
    return head + of + rest
