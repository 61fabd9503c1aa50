"""What the name of a place implies: whether it has a box, and whether one can see into it or under it."""

from eqamx_ros.core.request import Link

_FLOORS = ("floor", "ground")
# These often fill the picture, and then no box is theirs.
_TABLES = ("table", "desk", "counter", "countertop", "tabletop", "worktop", "workbench", "surface", "shelf")
# People say both "on" and "in" of these, and all that they hold shows.
_SHALLOW = (
    *("plate", "dish", "saucer", "tray", "bowl", "basket", "pan", "sink", "colander", "rack", "shelf"),
    *("bookshelf", "bookcase", "chair", "armchair", "sofa", "couch", "bed", "bathtub", "hand"),
)
_OPEN_TOPPED = ("cup", "mug", "glass", "vase", "pot", "holder")  # what stands in one sticks out
_ON_LEGS = (*_TABLES, "chair", "stool", "bench", "lamp", "window", "umbrella", "monitor", "television", "tv")


def is_floor(name: str) -> bool:
    """Whether `name` is that of the floor, which things stand on although the detector gives it no box."""
    return _is_one_of(name, _FLOORS)


def is_table(name: str) -> bool:
    """Whether `name` is that of a table or the like, which may fill a close view and then has no box."""
    return _is_one_of(name, _TABLES)


def is_shallow(name: str) -> bool:
    """Whether `name` is that of a thing, such as a plate, for which "on it" and "in it" mean the same."""
    return _is_one_of(name, _SHALLOW)


def hides(link: Link, named: bool) -> bool:
    """Whether the place in `link`, such as "in the drawer", could hide a thing from the camera.

    A place that is not known to be open is taken to be closed. `named` says that a particular thing is
    sought, which would stick out of a cup or a vase.
    """
    if link.anchor.options:
        return any(hides(Link(link.relation, option), named) for option in link.anchor.options)
    if link.relation == "in":
        return not _is_one_of(link.anchor.name, (*_SHALLOW, *_OPEN_TOPPED * named))
    return link.relation == "under" and not _is_one_of(link.anchor.name, _ON_LEGS)


def _is_one_of(name: str, kinds: tuple[str, ...]) -> bool:
    return name.rpartition(" ")[2] in kinds
