"""The real node and the shipped model, over real DDS."""

import itertools

from support.running_node import running_node

from eqamx_ros.core.images import read_image
from eqamx_ros.core.resources import resource
from eqamx_ros.data.questions import read_questions, spell_answer
from eqamx_ros.ros.private import NODE_COMMAND


def test_the_shipped_model_answers_the_recording_rightly_by_topic_and_by_service():
    lines = read_questions(resource("demo") / "questions.jsonl")
    assert any(line.expected.answers for line in lines)
    # The recording cuts between moments, so an earlier gesture belongs to another question.
    # Its cameras never stop, so only a busy machine could make their frames stale.
    assert len({tuple(line.images) for line in lines}) == 1
    with running_node({"gesture_window": 0, "max_age": 60}, command=NODE_COMMAND) as eqa:
        eqa.wait_for_model()
        for images, moment in itertools.groupby(lines, lambda line: line.images):
            eqa.show({view: read_image(path) for view, path in images.items()})
            for line in moment:
                for answer in (eqa.ask_aloud(line.text), eqa.ask(line.text, conversation_id="test")):
                    expected = line.expected
                    assert (answer.question, answer.status) == (line.text, expected.status or "answered")
                    assert not expected.answers or spell_answer(answer.value) in expected.answers, line.source
                    assert all(item.header.frame_id == item.view for item in answer.objects)
