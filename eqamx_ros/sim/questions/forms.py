"""The shapes that questions take, before a scene fills in their words."""

from typing import NamedTuple

from eqamx_ros.core.query import Intent
from eqamx_ros.core.terms import Task


class Form(NamedTuple):
    """Which words a question has. A mention lists any of: that, location, size, color, name."""

    intent: Intent
    target: str
    anchor: str | None = None
    stated: bool = False  # the question names its perspective


def _forms(intent: Intent, *shapes: str, stated: bool = False) -> list[Form]:
    """One form for each "target" or "target / anchor"."""
    parts = (shape.partition("/") for shape in shapes)
    return [Form(intent, target, anchor if slash else None, stated) for target, slash, anchor in parts]


_GROUNDING = ("that", "color", "that location color", "that location color / location color name")
# CAESAR's referring expressions.
_PLACED = ("location size name", "location color name", "size name / color name", "color name / size name")
_EXPRESSIONS = ("name", "color name", "name / name", *_PLACED)
_ONE_OF_SEVERAL = ("location name", "size name", "size", "color name", "name / name")

# Table 11 of the paper. OAC also compares two named things, because the one pointed at seldom shares
# its colour, and POG also takes a relation.
TEMPLATE_FORMS = {
    Task.EP: _forms(Intent.EXISTS, "name", "color name"),
    Task.OG: _forms(Intent.NAME, *_GROUNDING, "that location color / color name"),
    Task.POG: _forms(Intent.NAME, *_GROUNDING, "location color", stated=True),
    Task.OC: _forms(Intent.COUNT, "/", "/ color", "/ color"),
    Task.OAQ: _forms(Intent.COLOR, "that", "name"),
    Task.OAC: _forms(Intent.SAME_COLOR, "that / name", "that name / name", "name / name"),
    Task.PG: _forms(Intent.PERSPECTIVE, *_EXPRESSIONS),
    Task.RG: _forms(Intent.VERIFY, *_EXPRESSIONS)
    + _forms(Intent.VERIFY, *_PLACED, "name / name", stated=True),
}

EVERYDAY_FORMS = {
    Task.EP: [
        *_forms(Intent.EXISTS, "name", "color", "name / name", "name / that", "/ name", "color name / name"),
        *_forms(Intent.EXISTS, "name / name", stated=True),
    ],
    Task.OG: [
        *_forms(Intent.NAME, "that", "that", "that", "that color", "size", "location", "/ name", "/ that"),
        *_forms(Intent.LOCATE, "name", "name", "name", "color", "size color name", *_ONE_OF_SEVERAL),
    ],
    Task.POG: _forms(
        Intent.NAME, "location", "that location", "/ name", "/ that", "color / name", stated=True
    ),
    Task.OC: [
        *_forms(Intent.COUNT, "", "name", "name", "name", "color", "color name"),
        *_forms(Intent.COUNT, "/ that", "/ name", "name / name", "name / that", "color / name"),
        *_forms(Intent.COUNT, "/ that", "/ name", "/ color name", stated=True),
    ],
    Task.OAQ: [
        *_forms(Intent.COLOR, "that", "that", "that name", "name", "location name", "size name", "size"),
        *_forms(Intent.COLOR, "name / name", "/ name", "/ that"),
        *_forms(Intent.COLOR, "location name", "name / name", stated=True),
    ],
    Task.OAC: [
        *_forms(Intent.IS_COLOR, "that", "that name", "name", "location name", "size name"),
        *_forms(Intent.SAME_COLOR, "that / name", "name / name", "name / that"),
    ],
    Task.PG: _forms(
        Intent.PERSPECTIVE, "name", "color name", "location name", "name / name", "color name / name"
    ),
    Task.RG: [
        *_forms(Intent.VERIFY, "name", "name", "name", "color", *_ONE_OF_SEVERAL),
        *_forms(Intent.VERIFY, "location name", stated=True),
    ],
}
