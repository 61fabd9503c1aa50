"""The real node and the shipped model, over real DDS."""

from support.running_node import running_node

from eqamx_ros.core.images import read_image
from eqamx_ros.core.resources import resource
from eqamx_ros.data.questions import read_questions, spell_answer
from eqamx_ros.tools.local_node import NODE_COMMAND


def test_the_shipped_model_answers_a_conversation_rightly_by_topic_and_by_service():
    lines = read_questions(resource("demo") / "questions.jsonl")
    moment = [line for line in lines if line.images == lines[0].images]
    assert all(line.expected.answers for line in moment)
    # The cameras never stop, so only a busy machine could make their frames stale.
    with running_node({"gesture_window": 0, "max_age": 60}, command=NODE_COMMAND, rate=2) as eqa:
        eqa.wait_for_model()
        eqa.show({view: read_image(path) for view, path in lines[0].images.items()})
        for line in moment:
            for answer in (eqa.ask_aloud(line.text), eqa.ask(line.text, conversation_id="test")):
                assert (answer.question, answer.status) == (line.text, "answered")
                assert spell_answer(answer.value) in line.expected.answers, line.source
                assert all(item.header.frame_id == item.view for item in answer.objects)
