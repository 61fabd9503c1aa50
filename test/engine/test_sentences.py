import pytest
from support.notation import request_of

from eqamx_ros.core.answer import GroundedObject
from eqamx_ros.core.request import Phrase
from eqamx_ros.core.terms import Role
from eqamx_ros.engine import sentences
from eqamx_ros.engine.sentences import Whereabouts

ON_THE_FLOOR = Whereabouts("on", "floor", "bowl")


def things(*labels, role=Role.REFERENT):
    return [
        GroundedObject(at, role, "exo", label, "blue", 1.0, (0, 0, 1, 1)) for at, label in enumerate(labels)
    ]


@pytest.mark.parametrize(
    ("intent", "pattern", "value", "labels", "sentence"),
    [
        ("locate", "name[cup]", "cup", ["cup"], "The cup is on the floor, next to the bowl."),
        ("name", "that[that]", "apple", ["apple"], "That is an apple."),
        ("name", "that[that]", "scissors", ["scissors"], "Those are scissors."),
        ("check", "that[that] second[name[cup]]", "no", ["bottle"], "No, that is a bottle."),
        ("check", "name[cup] second[red[red]]", "no", ["cup"], "No, the cup is blue."),
        (
            *("check", "name[cup] second[anchor[in[in] name[sink]]]", "no", ["cup"]),
            "No, the cup is not in the sink. It is on the floor.",
        ),
        ("count", "name[knives] anchor[on[on] name[tray]]", "2", [], "I see 2 knives on the tray."),
        (
            "check",
            "name[man] second[anchor[holding[holding] name[axe]]]",
            "no",
            ["man"],
            "No, the man is not holding an axe.",
        ),
        ("count", "name[scissors]", "1", [], "I see 1 pair of scissors."),
        ("exists", "name[saw] or[or] name[drill]", "yes", ["drill"], "Yes, I see a drill."),
        ("exists", "name[saw] or[or] name[axe]", "no", [], "No, I do not see a saw or an axe."),
        ("exists", "thing[anything] red[red]", "no", [], "No, I do not see anything red."),
        (
            "list",
            "anchor[in[in] name[bowl]]",
            "",
            ["egg", "pear", "pear"],
            "I see an egg and 2 pears in the bowl.",
        ),
        ("all", "name[cups] second[red[red]]", "no", [], "No, not all of the cups are red."),
        ("more", "more[more] name[cups] second[name[forks]]", "yes", [], "Yes, I see more cups than forks."),
    ],
)
def test_an_answer_says_what_was_checked(intent, pattern, value, labels, sentence):
    assert (
        sentences.answered(request_of(intent, pattern), value, things(*labels), {}, (), ON_THE_FLOOR)
        == sentence
    )


def test_a_missing_landmark_is_named_in_place_of_the_thing():
    request = request_of("exists", "name[cup] anchor[on[on] name[piano]]")
    assert (
        sentences.answered(request, "no", [], {}, [Phrase("piano")], Whereabouts())
        == "No, I do not see a piano."
    )


def test_a_command_is_repeated_with_its_negation_and_its_destination():
    request = request_of("command", "not[never] verb[put] that[that] second[anchor[in[in] name[bin]]]")
    objects = things("cup") + things("bin", role=Role.DESTINATION)
    assert sentences.command(request, objects) == "You do not want me to put the blue cup in the bin."
