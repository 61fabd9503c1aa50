import pytest

from eqamx_ros.core.answer import Answer, GroundedObject
from eqamx_ros.core.query import Intent
from eqamx_ros.core.request import Link, Phrase, Request
from eqamx_ros.core.terms import Role, Status
from eqamx_ros.engine.cross_view import doubted_across_views


@pytest.mark.parametrize(
    ("relation", "table_view", "confidence"), [("on", "exo", 0.5), ("on", "top", 0.99), ("left", "exo", 0.99)]
)
def test_a_place_is_surely_denied_only_by_a_camera_that_sees_both(relation, table_view, confidence):
    request = Request(Intent.CHECK, Phrase("cup"), Phrase(links=(Link(relation, Phrase("table")),)))
    objects = (
        GroundedObject(0, Role.REFERENT, "top", "cup", "red", 1.0, (0, 0, 9, 9)),
        GroundedObject(1, Role.ANCHOR, table_view, "table", "brown", 1.0, (0, 0, 99, 99)),
    )
    answer = Answer(Status.ANSWERED, "no", confidence=0.99, objects=objects)
    assert doubted_across_views(request, answer).confidence == confidence
