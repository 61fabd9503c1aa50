"""The executor and the tally, on facts that a test sets."""

import numpy as np
import pytest
import torch
from support.notation import request_of
from torch.nn.functional import one_hot, pad

from eqamx_ros.core.places import PLACEMENTS, STATES
from eqamx_ros.core.program import COMPARISONS, MAX_NAMES, PLACE_WORDS, Ask
from eqamx_ros.core.query import LOCATIONS, Deixis, Intent, Mention, Query
from eqamx_ros.core.request import Request
from eqamx_ros.core.terms import COLORS, Perspective, Status
from eqamx_ros.core.writer import write_program
from eqamx_ros.engine.verdict import program_steps
from eqamx_ros.model.executor import Executor
from eqamx_ros.model.facts import OBJECTS, Facts
from eqamx_ros.model.outcome import Conclusion, Tally
from eqamx_ros.model.settings import Priors
from eqamx_ros.sim.questions.facts import TrueFacts, members
from eqamx_ros.sim.questions.sampling import draw_questions
from eqamx_ros.sim.world import relations
from eqamx_ros.sim.world.layout import make_world
from eqamx_ros.sim.world.sight import sight

SURE = 20.0
EXECUTOR, TALLY, CPU = Executor(), Tally(Priors()), torch.device("cpu")
THAT = Mention(deixis=Deixis.THAT)


def run(query, facts):
    request = Request.of(query) if isinstance(query, Query) else query
    steps, question = program_steps(write_program(request), Priors(), CPU)
    tallied = TALLY(EXECUTOR(facts, steps), facts, question, question.side, torch.arange(OBJECTS))
    value, chance = Conclusion()(tallied, question, torch.eye(OBJECTS), facts.colors[:, :-1])
    return tallied._replace(value=value, chance=chance)


def with_prior(present):
    return present * Priors().name / (present * Priors().name + 1 - present)


def row(*values, rest=0.0):
    return pad(torch.tensor(values, dtype=torch.float32), (0, OBJECTS - len(values)), value=rest)


def three_things(mugs=(0.0, 1.0), meant=(), **changes):
    """Red, blue and red from the speaker's left. `mugs` are the chances of none, one and so on."""
    across = row(-1, 0, 1)
    comparisons = torch.full((2, OBJECTS, OBJECTS, len(COMPARISONS)), -SURE)
    for side, sign in enumerate((1, -1)):
        comparisons[side, ..., 0] = sign * SURE * (across - across[:, None]).sign()
        comparisons[side, ..., 1] = -comparisons[side, ..., 0]
    return Facts(
        thing=row(1, 1, 1),
        same=torch.eye(OBJECTS),
        whole=row(1, 1, 1),
        given=row()[None],
        spots=pad(across[:, None], (0, 2)),
        name_fits=row(3, 0, rest=-30).expand(MAX_NAMES, -1),
        name_counts=pad(torch.tensor(mugs), (0, 5 - len(mugs))).expand(MAX_NAMES, -1),
        colors=one_hot(row(3, 7, 3).long(), len(COLORS) + 1).float(),
        places=torch.full((2, OBJECTS, len(LOCATIONS) + len(STATES)), -SURE),
        comparisons=comparisons,
        meant=torch.cat([row(*meant), torch.tensor([1.0 - sum(meant)])]),
    )._replace(**changes)


def true_facts(world, truth, names):
    count = len(world.things)
    layouts = [relations.layout(world, side) for side in truth.sides.values()]
    places = np.stack([relations.all_locations(layout).T for layout in layouts]) * SURE
    pairs = np.stack([relations.all_relations(world, layout).transpose(1, 2, 0) for layout in layouts]) * SURE
    for side, layout in enumerate(
        layouts
    ):  # which of two is the leftmost is known even where "left of" is not
        for at, (column, sign) in enumerate([(3, -1), (3, 1), (4, -1), (4, 1)]):
            pairs[side, ..., at] += (
                sign * 100 * (layout[:, None, column] - layout[:, column]) * (pairs[side, ..., at] == 0)
            )
    sizes = layouts[0][:, relations.LOG_SIZE]
    pairs = np.concatenate(
        [pairs, np.broadcast_to((sizes[:, None] - sizes)[..., None] * 200, (2, count, count, 1))], -1
    )
    named = [members(truth.named.get(name, 0) & truth.seen) for name in names or [""]]
    spare = OBJECTS - count

    def mask(things):
        return row(*(at in things for at in range(count)))

    return Facts(
        thing=mask(members(truth.seen)),
        same=torch.eye(OBJECTS),
        whole=mask(members(truth.seen)),
        given=row()[None],
        spots=torch.zeros(OBJECTS, 3),
        name_fits=torch.stack([mask(things) * 60 - 30 for things in named]),
        name_counts=one_hot(torch.tensor([len(things) for things in named]), 12).float(),
        colors=one_hot(row(*((*COLORS, "").index(thing.color) for thing in world.things)).long(), 12).float(),
        places=pad(torch.tensor(places).float(), (0, len(STATES), 0, spare), value=-SURE),
        comparisons=pad(torch.tensor(pairs).float(), (0, len(PLACEMENTS), 0, spare, 0, spare), value=-SURE),
        meant=torch.cat([mask(members(truth.gestured)), torch.tensor([not truth.gestured])]),
    )


@pytest.mark.parametrize("index", range(6))
def test_on_true_facts_it_gives_the_simulators_answers(index):
    world = make_world(3, index)
    sightings = {view: sight(world, camera) for view, camera in world.cameras.items()}
    questions = draw_questions(world, sightings, np.random.default_rng(index), 16, everyday=True)
    assert len(questions) > 8
    for query, truth in questions:
        program = write_program(Request.of(query))
        outcome = run(query, true_facts(world, TrueFacts(world, sightings), program.names))
        status = Status.ANSWERED if outcome.clear >= 0.5 else Status.AMBIGUOUS
        assert (status if outcome.found > 0.5 else Status.NOT_FOUND) == truth.status, query
        if truth.status is not Status.ANSWERED:
            continue
        values = {Ask.COUNT: range(99), Ask.COLOR: COLORS, Ask.PERSPECTIVE: tuple(Perspective)}
        if program.ask in (Ask.NAME, Ask.LOCATE):
            assert outcome.referent.argmax() == truth.referent, query
        else:
            assert str(values.get(program.ask, ("no", "yes"))[outcome.value]) == truth.value, query


@pytest.mark.parametrize("none", [0.1, 0.6, 0.7, 0.9])
@pytest.mark.parametrize("color", ["", "red", "blue"])
def test_whether_how_many_where_and_which_colour_agree(none, color):
    facts, mug = three_things(mugs=(none, 0.6 * (1 - none), 0.4 * (1 - none))), Mention("mug", color)
    exists, count, where, colour = (
        run(Query(intent, mug), facts)
        for intent in (Intent.EXISTS, Intent.COUNT, Intent.LOCATE, Intent.COLOR)
    )
    assert bool(exists.value) == bool(count.value) == bool(where.found > 0.5) == bool(colour.found > 0.5)
    if not color:
        assert float(where.found) == pytest.approx(with_prior(1 - none), abs=0.005)


def test_a_doubtful_name_gives_a_doubtful_no():
    outcome = run(Query(Intent.EXISTS, Mention("mug")), three_things(mugs=(0.8, 0.2)))
    assert (int(outcome.value), float(outcome.chance)) == (0, pytest.approx(1 - with_prior(0.2), abs=0.005))


def test_that_mug_considers_only_mugs():
    facts = three_things(mugs=(0, 0, 1), meant=(0.05, 0.25, 0.7))
    assert run(Query(Intent.COLOR, THAT), facts).referent.argmax() == 2
    assert run(Query(Intent.COLOR, Mention("mug", deixis=Deixis.THAT)), facts).referent.argmax() == 1


def test_a_bare_that_is_unclear_when_nobody_points():
    assert run(Query(Intent.NAME, THAT), three_things()).clear < 0.01
    assert run(Query(Intent.NAME, THAT), three_things(meant=(0, 0.9))).clear == pytest.approx(0.9, abs=0.02)


def test_left_flips_when_the_robot_faces_the_speaker():
    left_mug, facts = Mention("mug", location="left"), three_things(mugs=(0, 0, 1))
    chosen = [
        run(Query(Intent.LOCATE, left_mug, perspective=whose), facts) for whose in list(Perspective)[:2]
    ]
    assert [int(outcome.referent.argmax()) for outcome in chosen] == [0, 1]


def test_two_boxes_of_one_thing_share_the_gesture_and_are_not_left_of_each_other():
    same = torch.eye(OBJECTS)
    same[0, 1] = same[1, 0] = 1
    facts = three_things(meant=(0.3, 0.3, 0.4), same=same)
    assert run(Query(Intent.NAME, THAT), facts).referent[:2].max() == pytest.approx(0.6, abs=0.01)
    pointed = facts._replace(meant=pad(row(0, 1), (0, 1)))
    assert run(Query(Intent.COUNT, Mention(), "left", THAT, Perspective.SPEAKER), pointed).value == 0


# From the left, each with its colour, its size, and what it is on or in.
KITCHEN = [
    ("cup", "red", 2, ("on", 5)),
    ("bowl", "white", 4, ("on", 5)),
    ("apple", "green", 1, ("in", 1)),
    ("cup", "blue", 3, ("on", 5)),
    ("cup", "red", 2, None),  # on the floor
    ("bench", "brown", 9, None),
]


def in_the_kitchen(intent, pattern):
    request = request_of(intent, pattern, Perspective.SPEAKER)
    names, colors, sizes, hosts = zip(*KITCHEN, strict=True)
    across, sizes = row(*range(5), 2), row(*sizes)
    facts = three_things(thing=row(*[1] * 5), whole=row(*[1] * 6), spots=pad(across[:, None], (0, 2)))
    gaps, pairs = across - across[:, None], facts.comparisons
    for word, logits in (
        ("left", gaps),
        ("right", -gaps),
        ("next", 2 - gaps.abs()),
        ("large", sizes[:, None] - sizes),
    ):
        pairs[..., COMPARISONS.index(word)] = SURE * (logits - 0.5)
    for at, (relation, host) in ((at, host) for at, host in enumerate(hosts) if host):
        pairs[:, at, host, COMPARISONS.index(relation)] = SURE
    facts.places[:, 4:6, PLACE_WORDS.index("floor")] = SURE
    named = torch.stack(
        [row(*(name == each for each in names)) for name in write_program(request).names or [""]]
    )
    colors = one_hot(row(*map(COLORS.index, colors)).long(), 12).float()
    counts = one_hot(named.sum(1).long(), 5).float()
    return run(request, facts._replace(name_fits=named * 60 - 30, name_counts=counts, colors=colors))


@pytest.mark.parametrize(
    ("intent", "pattern", "value"),
    [
        ("exists", "name[saw] or[or] name[bowl]", 1),
        ("exists", "name[saw] and[and] name[bowl]", 0),
        ("exists", "name[cup] and[and] name[bowl]", 1),
        ("exists", "name[apple] anchor[in[in] name[cup]]", 0),
        ("exists", "number[three] name[cups]", 1),
        ("exists", "more[more than] number[three] name[cups]", 0),
        ("count", "name[cups] not[not] denied[red[red]]", 1),
        ("count", "name[cups] not[not] denied[anchor[on[on] name[floor]]]", 2),
        ("count", "name[cups] and[and] name[bowls] anchor[on[on] name[bench]]", 3),
        ("count", "name[cups] anchor[on[on] name[bench] right[right of] name[bowl]]", 1),
        ("check", "name[bowl] second[anchor[in[in] name[dishwasher]]]", 0),
        ("check", "name[apple] second[anchor[in[in] name[bowl]]]", 1),
        ("check", "name[bowl] second[anchor[larger[bigger than] name[apple]]]", 1),
        ("check", "name[apple] second[anchor[larger[bigger than] name[bowl]]]", 0),
        ("all", "name[cups] second[red[red]]", 0),
        ("all", "name[cups] second[not[not] denied[green[green]]]", 1),
        ("more", "more[more] red[red] name[cups] second[blue[blue] thing[ones]]", 1),
        ("more", "fewer[fewer] name[cups] second[name[bowls]]", 0),
        ("same_color", "name[cups]", 0),
    ],
)
def test_composed_questions_get_sure_answers_from_sure_facts(intent, pattern, value):
    outcome = in_the_kitchen(intent, pattern)
    assert (int(outcome.value), float(outcome.chance * outcome.found) > 0.95) == (value, True)


@pytest.mark.parametrize(
    ("intent", "pattern", "things"),
    [
        ("locate", "rank[second] name[cup] @left[from the left]", [3]),
        ("locate", "large[biggest] name[cup]", [3]),
        ("locate", "name[cup] anchor[nearest[nearest] name[bowl]]", [0]),
        ("locate", "name[cup] anchor[farthest[farthest from] name[bowl]]", [4]),
        ("locate", "red[red] name[cups]", [0, 4]),
        ("name", "anchor[between[between] name[bowl] and[and] blue[blue] name[cup]]", [2]),
        ("name", "what is anchor[name[apple] containing[in]]", [1]),
        ("list", "anchor[in[in] name[bowl]]", [2]),
        ("list", "anchor[on[on] name[bench]]", [0, 1, 3]),
        ("list", "anchor[under[under] name[bench]]", []),
    ],
)
def test_composed_descriptions_pick_out_their_things(intent, pattern, things):
    outcome = in_the_kitchen(intent, pattern)
    assert (outcome.fitting * outcome.found > 0.9).nonzero()[:, 0].tolist() == things


def test_computing_every_operation_as_a_gpu_does_gives_the_same_outcome(monkeypatch):
    pattern = "rank[second] name[cup] @left[from the left] not[not] denied[anchor[in[in] name[bowl]]]"
    lazily = in_the_kitchen("locate", pattern)
    monkeypatch.setattr(torch.compiler, "is_compiling", lambda: True)
    torch.testing.assert_close(in_the_kitchen("locate", pattern), lazily)
