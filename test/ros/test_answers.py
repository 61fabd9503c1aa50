import time

import pytest
from sensor_msgs.msg import Image
from std_msgs.msg import Header, String
from support.stand_in_node import pointed_at
from support.stand_in_squares import BOX, square

from eqamx_ros import msg
from eqamx_ros.core.terms import Perspective, Role, Status, Task
from eqamx_ros.ros.messages import image_message
from eqamx_ros.ros.request_queue import MAX_OPEN
from eqamx_ros.streams.decoding import decode_image
from eqamx_ros.streams.timing import stamp_of

QUESTION = "what colour is that"


def listen(eqa, topic, kind):
    """Messages of a topic, from when one has been shown to get through."""
    messages = eqa.listen(topic, kind)
    eqa.wait_for(lambda: eqa.ask("probe").objects and messages, topic)
    return messages


def test_the_messages_name_every_term():
    for message, terms in [
        (msg.Answer, Status),
        (msg.Answer, Task),
        (msg.Answer, Perspective),
        (msg.GroundedObject, Role),
    ]:
        assert all(getattr(message, f"{terms.__name__.upper()}_{term.name}") == term for term in terms)


def test_a_spoken_question_is_answered_on_every_topic(eqa):
    eqa.show({"ego": square("red"), "exo": square("red")})
    objects = listen(eqa, "/eqa/grounded_objects", msg.GroundedObjectArray)
    pictures = listen(eqa, "/eqa/debug_image", Image)
    answer = eqa.ask_aloud(QUESTION)
    assert (answer.status, answer.value, answer.task, answer.question) == ("answered", "red", "OAQ", QUESTION)
    assert answer.latency > 0
    assert [item.header.frame_id for item in answer.objects] == ["exo", "ego"]
    assert answer.gestures[0].direction.tolist() == [-1, 0]
    eqa.wait_for(lambda: objects[-1].request_id == answer.request_id, "the objects")
    item = objects[-1].objects[0]
    assert ([item.x0, item.y0, item.x1, item.y1], item.has_position) == (BOX, False)
    eqa.wait_for(lambda: stamp_of(pictures[-1]) == stamp_of(answer), "the debug image")
    assert (decode_image(pictures[-1]) == (0, 220, 90)).all(axis=2).any()


def test_a_request_may_bring_its_own_images(eqa):
    image = image_message(square("green"), Header(frame_id="phone"))
    answer = eqa.ask(QUESTION, views=["top"], images=[image], request_id="mine")
    assert (answer.value, answer.request_id, answer.header.frame_id) == ("green", "mine", "phone")
    assert eqa.ask(QUESTION, views=["top"], images=[Image()]).status == "rejected"


def test_late_speech_and_stamps_reach_back_to_the_gesture(eqa):
    eqa.set(gesture_window=60, history=60)
    eqa.show({"exo": pointed_at("green")})
    then = time.time_ns()
    eqa.wait_until_seen(["exo"])
    eqa.show({"exo": square("blue")})
    assert eqa.ask_aloud(QUESTION).value == "green"
    assert eqa.ask(QUESTION, stamp=then).value == "green"
    assert eqa.ask(QUESTION, stamp=time.time_ns()).value == "blue"
    assert eqa.ask(QUESTION, stamp=1).status == "no_images"


def test_conversations_of_different_clients_do_not_mix(eqa):
    def ask(text, color, client):
        return eqa.ask(text, images=[image_message(square(color), Header())], conversation_id=client).value

    assert [ask(QUESTION, "red", "a"), ask(QUESTION, "green", "b")] == ["red", "green"]
    assert [ask("what colour is it", "blue", client) for client in ("a", "b", "")] == ["red", "green", "blue"]


def test_the_robot_is_silent_on_small_talk_and_deaf_to_itself_and_can_need_a_wake_phrase(eqa):
    eqa.show({"exo": square("blue")})
    sentences = listen(eqa, "/eqa/sentence", String)
    assert eqa.ask_aloud("nice weather").status == "unsupported"
    eqa.say("that square is blue")
    assert eqa.ask_aloud("and this").question == "and this"
    eqa.set(wake_phrase="hey robot")
    eqa.say("not for you")
    assert eqa.ask_aloud("Hey robot, and that").question == "and that"
    assert {sentence.data for sentence in sentences} == {"That square is blue."}


def test_open_questions_hold_up_no_other_and_take_no_others_place(eqa, tmp_path):
    eqa.set(max_waiting=1)
    eqa.show({"exo": square("red")})
    assert eqa.ask("ponder too much").sentence == "The vlm failed: RuntimeError: CUDA out of memory"
    gate, calls = tmp_path / "gate", []
    try:
        for count in range(1, MAX_OPEN + 1):
            calls.append(eqa.ask_without_waiting(f"ponder {gate}"))
            eqa.wait_for(lambda n=count: eqa.health("model")["waiting_for_vlm"] == str(n), "the vlm's queue")
        assert eqa.ask(QUESTION).value == "red"
        assert "already waiting for the vlm" in eqa.ask(f"ponder {gate}").sentence
        assert not any(call.done() for call in calls)
    finally:
        gate.touch()
    eqa.wait_for(lambda: all(call.done() for call in calls), "the answers")
    assert {call.result().answer.value for call in calls} == {"empty"}


def test_a_stalled_model_blocks_neither_frames_nor_refusals_and_loses_no_question(eqa, tmp_path):
    eqa.set(max_waiting=3)
    eqa.show({"exo": square("red")})
    gate = tmp_path / "gate"
    texts = [f"wait for {gate}", "run out of memory", QUESTION]
    calls = [eqa.ask_without_waiting(text, request_id=text) for text in texts]
    try:
        eqa.wait_for(lambda: eqa.health("model")["waiting"] == "3", "three waiting questions")
        eqa.show({"exo": square("blue")})
        assert "3 questions are already waiting" in eqa.ask(QUESTION).sentence
    finally:
        gate.touch()
    eqa.wait_for(lambda: all(call.done() for call in calls), "the answers")
    answers = [call.result().answer for call in calls]
    assert [(a.status, a.value) for a in answers] == [("answered", "red"), ("error", ""), ("answered", "red")]
    assert eqa.ask_aloud("and now").status == "answered"
    eqa.wait_for(lambda: eqa.answers[-1].value == "blue", "the newest frame's answer")
    assert [a.request_id for a in eqa.answers if a.request_id in texts] == texts


@pytest.mark.parametrize(("count", "text"), [(200, QUESTION), (30, "")], ids=["questions", "refusals"])
def test_every_call_of_a_burst_gets_an_answer_or_a_rejection(eqa, count, text):
    image = image_message(square("red"), Header())
    calls = [eqa.ask_without_waiting(text, images=[image]) for _ in range(count)]
    eqa.wait_for(lambda: all(call.done() for call in calls), "every response", patience=30)
    statuses = {call.result().answer.status for call in calls}
    assert statuses <= {"answered", "rejected"}
    assert ("answered" in statuses) == bool(text)


@pytest.mark.parametrize("text", ["", "x" * 100_000], ids=["empty", "long"])
def test_an_unfit_question_is_rejected(eqa, text):
    answer = eqa.ask(text)
    assert (answer.status, len(answer.question) <= 400) == ("rejected", True)
