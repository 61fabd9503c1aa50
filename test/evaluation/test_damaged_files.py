"""However a bag or a question file is damaged, a run ends in a result or in an InputError."""

import json
from collections import Counter

import pytest
from support.damage import damaged
from support.square_bags import QUESTION, record, story
from support.stand_in_squares import BOX, StandInSquareEngine, line, write_questions

from eqamx_ros.core.errors import InputError
from eqamx_ros.evaluation import results, scoring
from eqamx_ros.evaluation.bags.reader import open_bag
from eqamx_ros.evaluation.replay import offline
from eqamx_ros.evaluation.replay.plan import make_plan
from eqamx_ros.streams.session import Session
from eqamx_ros.streams.timing import Timing

BAGS = [
    *(("mcap", compression) for compression in (None, "STORAGE", "FILE", "MESSAGE")),
    *(("ros1", compression) for compression in (None, "LZ4", "BZ2")),
    ("sqlite3", None),
]
SHEETS = {
    "jsonl": json.dumps(line("red", answer=["red", 3], box=BOX, view="exo", may_decline=True, time=0.5)),
    "csv": f'time;exo;question;answer;box;status\n0,5;red.png;{QUESTION};"red|a cup";16 16 32 32;answered',
}
TEXT_PIECES = (
    *(bytes([mark]) for mark in b"\"',;\t\n\r{}[]:#|\\/\0\xff-."),
    *(
        b"null",
        b"true",
        b"1e999",
        b"1e308",
        b"NaN",
        b"9" * 5000,
        b"[" * 2000,
        b"\\ud800",
        b"\\u0000",
        b"{}",
        b"[[]]",
    ),
)


def whole_bag(folder, storage, compression):
    bag = record(
        folder / "whole", story(["red", "green"], ["/camera/image/compressed"]), storage, compression
    )
    return (
        bag if bag.is_file() else next(file for file in bag.iterdir() if file.suffix != ".yaml")
    ).read_bytes()


def replayed(path, sheet=None):
    warnings = []
    with open_bag(path, warnings.append) as bag:
        plan = make_plan(bag, warnings.append, cameras={}, sheet=sheet)
        respond = offline.timed(Session(StandInSquareEngine()))
        return results.collect(offline.replay_plan(plan, respond, Timing(), "", warnings.append))


def evaluated(path):
    scenes = scoring.load_scenes(path)
    scoring.check_images(scenes)
    return results.collect(scoring.predict(StandInSquareEngine(), scenes))


def outcomes(run, path, contents):
    """How many of `contents` gave a result and how many an InputError. Any other error fails the test."""
    counts = Counter()
    for content in contents:
        path.write_bytes(content)
        try:
            json.dumps(run(path)[1].records, allow_nan=False)
            counts["result"] += 1
        except InputError:
            counts["refusal"] += 1
    return counts


@pytest.mark.parametrize(("storage", "compression"), BAGS)
def test_a_damaged_bag_gives_answers_or_a_refusal(tmp_path, storage, compression):
    whole = whole_bag(tmp_path, storage, compression)
    contents = [whole, whole[:9], *(damaged(whole, seed) for seed in range(20))]
    assert set(outcomes(replayed, tmp_path / "x.bag", contents)) == {"result", "refusal"}


@pytest.mark.parametrize("form", SHEETS)
def test_a_damaged_question_file_gives_a_score_or_a_refusal(tmp_path, form):
    path, bag = write_questions(tmp_path / "questions", []), record(tmp_path / "bag", story(["red"]))
    contents = [damaged(SHEETS[form].encode(), seed, TEXT_PIECES) for seed in range(60)]
    for run in (evaluated, lambda sheet: replayed(bag, sheet)):
        assert set(outcomes(run, path, contents)) == {"result", "refusal"}
