import pytest

from eqamx_ros.core.answer import Answer, GroundedObject
from eqamx_ros.core.query import Intent
from eqamx_ros.core.request import Link, Phrase, Request
from eqamx_ros.core.terms import Role, Status
from eqamx_ros.engine.denials import doubt_denied_place


@pytest.mark.parametrize(
    ("relation", "table_view", "value", "confidence"),
    [
        ("on", "exo", "no", 0.5),
        ("on", "top", "no", 0.7),
        ("on", "top", "0", 0.7),
        ("on", "top", "yes", 0.99),
        ("left", "exo", "no", 0.99),
    ],
)
def test_a_place_is_never_surely_denied(relation, table_view, value, confidence):
    request = Request(Intent.CHECK, Phrase("cup"), Phrase(links=(Link(relation, Phrase("table")),)))
    objects = (
        GroundedObject(0, Role.REFERENT, "top", "cup", "red", 1.0, (0, 0, 9, 9)),
        GroundedObject(1, Role.ANCHOR, table_view, "table", "brown", 1.0, (0, 0, 99, 99)),
    )
    answer = Answer(Status.ANSWERED, value, confidence=0.99, objects=objects)
    assert doubt_denied_place(request, answer, 0.7).confidence == confidence
