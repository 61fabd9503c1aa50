from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from support.plain_truth import plain_answer
from support.tabletop import seen, solve, thing, world_of

from eqamx_ros.core.terms import PAPER_TASKS, Perspective, Task
from eqamx_ros.sim.questions.facts import TrueFacts, members
from eqamx_ros.sim.questions.sampling import draw_questions
from eqamx_ros.sim.questions.truth import deduce
from eqamx_ros.sim.world.layout import make_world
from eqamx_ros.sim.world.sight import sight

MIRRORED = {"left": "right", "right": "left", "front": "back", "back": "front"}


@pytest.fixture(scope="module")
def scenes():
    worlds = [make_world(5, index, "test") for index in range(120)]
    return [
        (world, {view: sight(world, camera) for view, camera in world.cameras.items()}) for world in worlds
    ]


def draw(scenes, everyday=False):
    rng = np.random.default_rng(0)
    return [question for scene in scenes for question in draw_questions(*scene, rng, 24, everyday)]


def test_truth_agrees_with_a_plain_implementation(scenes):
    """Each scene also gets its neighbour's questions, which nothing has fitted to it."""
    compared = Counter()
    for index, (world, sightings) in enumerate(scenes):
        facts = TrueFacts(world, sightings)
        visible = [
            item for i, item in enumerate(world.things) if any(s.visibility[i] for s in sightings.values())
        ]
        gestured = world.things[world.target] if members(facts.gestured) else None
        for query, _ in draw([scenes[index], scenes[index - 1]], everyday=True):
            if not (truth := deduce(facts, query)).unclear:
                assert plain_answer(world, visible, gestured, query) == (truth.value or truth.status), query
                compared[query.task] += 1
    assert min(compared[task] for task in PAPER_TASKS) > 300


def from_the_other_side(query):
    def mirrored(mention):
        words = [MIRRORED.get(word, word) for word in mention.location.split()]
        return replace(mention, location=" ".join(words))

    relation = (MIRRORED | {"front": "behind", "behind": "front"}).get(query.relation, query.relation)
    other = Perspective.OBSERVER if query.perspective is Perspective.SPEAKER else Perspective.SPEAKER
    anchor = query.anchor and mirrored(query.anchor)
    return replace(query, target=mirrored(query.target), relation=relation, anchor=anchor, perspective=other)


def test_mirrored_words_from_across_the_table_have_the_same_answer(scenes):
    compared = 0
    for scene in scenes:
        if scene[0].cameras["exo"].side == 2:
            for query, truth in draw([scene], everyday=True):
                if query.perspective:
                    assert (
                        solve(*scene, from_the_other_side(query))._replace(perspective=truth.perspective)
                        == truth
                    )
                    compared += truth.perspective != "neutral"
    assert compared > 100


def test_tasks_and_answers_are_balanced(scenes):
    questions = draw(scenes)
    assert len(questions) == 24 * len(scenes)
    answers = {
        task: Counter(t.value for q, t in questions if q.task is task and t.value) for task in PAPER_TASKS
    }
    for task in PAPER_TASKS:
        assert 0.09 < sum(query.task is task for query, _ in questions) / len(questions) < 0.16
    for task in (Task.EP, Task.OAC, Task.RG):
        assert answers[task]["yes"] / answers[task].total() == pytest.approx(0.5, abs=0.03)
    assert min(answers[Task.PG][value] for value in Perspective) > 0.22 * answers[Task.PG].total()
    assert max(answers[Task.OC].values()) < 0.3 * answers[Task.OC].total()


def test_some_questions_are_ambiguous_but_none_is_merely_unclear(scenes):
    drawn = [[truth for _, truth in draw([scene])] for scene in scenes]
    shares = [np.mean([truth.status == "ambiguous" for truth in truths]) for truths in drawn]
    assert np.mean(shares) > 0.08
    assert max(shares) <= 1 / 3
    assert not any(truth.unclear or truth.status == "not_found" for truths in drawn for truth in truths)


def test_everyday_questions_add_their_own_kinds(scenes):
    questions = draw(scenes[:30], everyday=True)
    assert {"locate", "is_color"} <= {query.intent for query, _ in questions}
    assert any(truth.status == "not_found" for _, truth in questions)
    assert any(query.intent == "count" and query.target.name for query, _ in questions)
    assert any(query.intent == "exists" and query.relation for query, _ in questions)


def test_one_view_has_its_own_truth_and_a_seed_its_own_questions(scenes):
    for world, sightings in scenes[:10]:
        scene = (world, {"top": sightings["top"]})
        questions = draw([scene], everyday=True)
        assert questions == draw([scene], everyday=True)
        assert [solve(*scene, query) for query, _ in questions] == [truth for _, truth in questions]


def test_a_view_that_shows_nothing_gives_no_questions():
    world = world_of(thing("mug", "red", 0), target=0)
    assert draw([(world, seen(world, visibility=[0]))], everyday=True) == []
