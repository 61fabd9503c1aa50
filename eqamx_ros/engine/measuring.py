"""Distances and sizes in metres, from the entries of an answer's objects. None where depth is lacking."""

import math
from collections.abc import Sequence

from eqamx_ros.core.answer import GroundedObject
from eqamx_ros.core.terms import Role


def distance(entries: Sequence[GroundedObject]) -> float | None:
    """Metres from the referent's centre to the anchor's, or with no anchor to the camera."""
    centres = {(item.role, item.view): item.position for item in entries if item.position}
    anchored = any(item.role is Role.ANCHOR for item in entries)
    for (role, view), centre in centres.items():
        origin = centres.get((Role.ANCHOR, view)) if anchored else (0.0, 0.0, 0.0)
        if role is Role.REFERENT and origin:
            return math.dist(centre, origin)
    return None


def extent(entries: Sequence[GroundedObject], which: str) -> float | None:
    """The referent's size in metres: `which` is "tall", "wide", or anything else for its longer seen side."""
    for item in entries:
        if item.role is Role.REFERENT and item.size:
            across, down, deep = item.size
            tall = deep if item.view == "top" else down
            return {"tall": tall, "wide": across}.get(which, max(across, down))
    return None
