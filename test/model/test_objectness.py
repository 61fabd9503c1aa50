import pytest
import torch
from support.demo_table import BOXES, THINGS, network, overlaps, views


def judged(view):
    return network().judge_boxes(views([view]).detections)[1]


@pytest.mark.parametrize("view", ["ego", "top"])
def test_each_thing_has_exactly_one_box_that_counts_and_no_other_box_does(view):
    counts = judged(view).thing[0] > 0
    on_things = torch.stack([overlaps(view, BOXES[thing][view]) > 0.5 for thing in THINGS])
    assert (on_things & counts).sum(1).tolist() == [1] * len(THINGS)
    assert counts.sum() == len(THINGS)


def test_the_speaker_is_a_person_and_no_thing_and_a_pitcher_is_the_reverse():
    facts = judged("exo")
    speaker, pitcher = (overlaps("exo", box).argmax() for box in ((270, 20, 522, 300), BOXES["blue"]["exo"]))
    assert facts.person[0, speaker] > 0 > facts.thing[0, speaker]
    assert facts.person[0, pitcher] < 0 < facts.thing[0, pitcher]
