import pytest
import torch
from support.demo_table import BOXES, network, overlaps, views

from eqamx_ros.core.speaker import KNUCKLE


def meant(seen):
    """(detections + 2,) the probability that each box is meant; then an unseen thing; then nothing."""
    facts = network().judge_boxes(seen.detections)[1]
    return network().pointing(seen.detections.boxes, facts, seen.gesture, seen.view)[0]


def turned_to(seen, box):
    """The view with the speaker's arm and eyes turned about the knuckle, until the hand aims at a box."""
    points, directions = seen.gesture.points[0], seen.gesture.directions[0].clone()
    wanted = seen.detections.boxes[0, box].view(2, 2).mean(0) - points[KNUCKLE]
    turn = torch.sgn(torch.view_as_complex(wanted) / torch.view_as_complex(directions[0, :2].clone()))

    def turned(vectors):
        return torch.view_as_real(torch.view_as_complex(vectors.contiguous()) * turn)

    directions[:, :2] = turned(directions[:, :2])
    points = points[KNUCKLE] + turned(points - points[KNUCKLE])
    return seen._replace(gesture=seen.gesture._replace(points=points[None], directions=directions[None]))


@pytest.mark.parametrize("thing", ["blue", "orange"])
def test_the_thing_that_the_hand_is_turned_to_is_meant(thing):
    on_it = overlaps("top", BOXES[thing]["top"])
    assert on_it[meant(turned_to(views(["top"]), on_it.argmax()))[:-2].argmax()] > 0.5


def test_nothing_is_meant_when_no_hand_or_face_shows():
    seen = views(["top"])
    absent = {name: torch.full_like(getattr(seen.gesture, name), -9) for name in ("presence", "aimed")}
    assert meant(seen._replace(gesture=seen.gesture._replace(**absent)))[-1] > 0.5 > meant(seen)[-1]
