import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from support.shipped import demo_lines, engine, first_scene, images_of
from torch.utils._pytree import tree_leaves

from eqamx_ros import Engine
from eqamx_ros.core.boxes import iou
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.terms import VIEWS

POINTED = demo_lines()[0]  # "what is that", with its box in the exo view


def exo():
    return images_of(POINTED)["exo"]


def referent_box(answer, view="exo"):
    return next(item.box for item in answer.objects if item.role == "referent" and item.view == view)


def test_the_pointed_at_object_is_named_and_has_one_id_in_every_view():
    answer = engine().ask(first_scene(), "what is that")
    assert (answer.status, answer.task, answer.value) == ("answered", "OG", POINTED["answer"][0])
    assert iou(referent_box(answer), POINTED["box"]) > 0.5
    assert {(item.id, item.view) for item in answer.objects} == {
        (answer.objects[0].id, view) for view in POINTED["images"]
    }
    assert "point" in {gesture.kind for gesture in answer.gestures}
    assert json.loads(json.dumps(answer.to_dict()))["objects"][0]["role"] == "referent"


@pytest.mark.parametrize("views", [("exo",), ("ego",), ("ego", "top")])
def test_any_subset_of_the_cameras_finds_the_same_object(views):
    images = {view: rgb for view, rgb in images_of(POINTED).items() if view in views}
    answer = engine().ask(engine().observe(images, previous=first_scene()), "what is that")
    whole = engine().ask(first_scene(), "what is that")
    assert {item.view for item in answer.objects} == set(views)
    assert iou(referent_box(answer, views[0]), referent_box(whole, views[0])) > 0.5


def test_boxes_are_in_the_callers_pixels_at_any_size():
    large = cv2.resize(exo(), None, fx=4, fy=4)
    answer = engine().ask(engine().observe({"exo": large}), "what is that")
    assert iou(np.array(referent_box(answer)) / 4, POINTED["box"]) > 0.5


@pytest.mark.parametrize("shape", [(1, 1), (2, 2), (3, 900), (700, 2)])
def test_a_picture_of_odd_shape_gets_an_answer(shape):
    rgb = np.random.default_rng(0).integers(256, size=(*shape, 3), dtype=np.uint8)
    assert engine().ask(engine().observe({"exo": rgb}), "is there a banana").value in ("no", "")


def test_a_blind_view_is_left_out_and_with_no_other_there_is_no_answer():
    blind = engine().observe({"exo": exo() // 40})
    answer = engine().ask(blind, "is there a banana")
    assert (answer.status, answer.value, "dark" in answer.sentence) == ("no_images", "", True)
    scene = engine().observe({"exo": exo(), "top": exo() | 255}, previous=blind)
    assert (list(scene.blind), engine().ask(scene, "what is that").value) == (["top"], POINTED["answer"][0])


def test_only_a_question_that_leaves_its_object_to_the_gesture_needs_it():
    questions = ("what is that", "what colour is it", "is there a banana", "where is the red mug")
    assert [*map(engine().needs_gesture, questions)] == [True, True, False, False]
    assert not engine().needs_gesture("what colour is it", after=engine().ask(first_scene(), "what is that"))


def test_it_means_the_last_referent_and_not_the_gesture():
    other = next(line for line in demo_lines() if line["question"].startswith("where is"))
    scene = engine().observe(images_of(other), previous=first_scene())
    found = engine().ask(scene, other["question"])
    follow_up = engine().ask(scene, "what colour is it", after=found)
    assert follow_up.objects[0].id == found.objects[0].id != engine().ask(scene, "what is that").objects[0].id
    assert follow_up.value == found.objects[0].color


def test_two_fitting_objects_are_offered_and_a_reply_settles_the_earlier_question():
    scene = engine().observe(images_of(demo_lines()[-1]))
    which = engine().ask(scene, "what is the red thing")
    assert which.status == "ambiguous"
    first, second = {item.id: item for item in which.objects}.values()
    assert which.sentence == f"Do you mean the red {first.label} or the red {second.label}?"
    hat, other = (first, second) if first.label == "hat" else (second, first)
    assert engine().ask(scene, "the right one", after=which).objects[0].id == other.id
    count = engine().ask(scene, "how many things are right of the red thing")
    settled = engine().ask(scene, "the hat", after=count)
    assert (count.status, settled.status, settled.task) == ("ambiguous", "answered", "OC")
    assert settled.objects[0].id == hat.id
    assert engine().ask(scene, "the right one", after=count).value == "0" != settled.value


def test_a_landmark_that_is_not_there_gets_no_box():
    answer = engine().ask(first_scene(), "is the pitcher in the bathtub")
    assert (answer.value, {item.role for item in answer.objects}) == ("no", {"referent"})


def gesturing_at_two(shares):
    objects = first_scene().objects
    meant = torch.zeros_like(objects.meant)
    meant[objects.thing.topk(2).indices] = torch.tensor(shares)
    return replace(first_scene(), objects=objects._replace(meant=meant))


@pytest.mark.parametrize(("shares", "status"), [((0.49, 0.49), "ambiguous"), ((0.7, 0.28), "answered")])
def test_a_gesture_between_two_things_is_asked_about(shares, status):
    scene = gesturing_at_two(shares)
    assert engine().ask(scene, "bring me that").status == status


def test_a_corrected_gesture_gets_another_object():
    scene = gesturing_at_two((0.8, 0.2))
    first = engine().ask(scene, "what is that")
    second = engine().ask(scene, "no, not that one", after=first)
    assert (first.status, second.status) == ("answered", "answered")
    assert second.objects[0].id != first.objects[0].id


def test_a_bare_phrase_repeats_a_count_for_other_things():
    scene = engine().observe(images_of(demo_lines()[-1]))
    red = engine().ask(scene, "how many red things are there")
    assert (red.value, engine().ask(scene, "and the purple ones", after=red).value) == ("2", "1")


def test_other_talk_is_unsupported_and_a_missing_thing_is_not_found():
    talk = engine().ask(first_scene(), "what is the capital of france")
    missing = engine().ask(first_scene(), "what colour is the umbrella")
    assert (talk.status, talk.value, talk.objects) == ("unsupported", "", ())
    assert (missing.status, missing.value, missing.objects) == ("not_found", "", ())


@pytest.mark.parametrize("name", ["pitcher", "wallet", "key", "umbrella", "cup", "book"])
def test_where_which_colour_how_many_and_whether_agree(name):
    forms = ("is there a {}", "how many {}s are there", "where is the {}", "what colour is the {}")
    exists, count, where, colour = (engine().ask(first_scene(), form.format(name)) for form in forms)
    there = [
        exists.value == "yes",
        count.value != "0",
        where.status != "not_found",
        colour.status != "not_found",
    ]
    assert len(set(there)) == 1
    assert there[0] == (name == "pitcher") or name in ("cup", "book")


def test_the_speaker_is_found_and_counted_once_and_is_given_no_things_name():
    scene = engine().observe({"exo": exo()})
    anybody = engine().ask(scene, "is anybody here")
    assert (anybody.value, anybody.objects[0].color) == ("yes", "")
    assert [engine().ask(each, "how many people are there").value for each in (scene, first_scene())] == [
        "1"
    ] * 2
    bodies = (scene.objects.person > 0).nonzero()[:, 0]
    cues = engine().network.shortlist(
        scene.objects,
        words := engine().lexicon.words(["glove", "hand"]),
        (torch.zeros(2, 2),) * 2,
        words.namer,
    )
    assert torch.isin(cues.objects, bodies).any(1).tolist() == [False, True]


def test_it_is_not_found_once_it_is_gone_and_is_found_where_it_was_moved():
    (x0, y0, x1, y1), before = (
        (int(side) + margin for side, margin in zip(POINTED["box"], (-6, -6, 6, 6), strict=True)),
        exo(),
    )
    mask = np.zeros(before.shape[:2], np.uint8)
    mask[y0:y1, x0:x1] = 1
    first = engine().ask(engine().observe({"exo": before}), "what is that")
    gone = engine().observe({"exo": cv2.inpaint(before, mask, 3, cv2.INPAINT_TELEA)})
    assert engine().ask(gone, "what colour is it", after=first).status == "not_found"
    panned = engine().ask(
        engine().observe({"exo": np.roll(before, 24, axis=1)}), "what colour is it", after=first
    )
    assert iou(referent_box(panned), np.add(POINTED["box"], (24, 0, 24, 0))) > 0.5


def test_asking_changes_no_scene_and_gives_the_same_answer_again():
    before = [tensor.clone() for tensor in tree_leaves(first_scene().objects)]
    answers = [
        engine().ask(first_scene(), text) for text in ("what is that", "where is the hat", "what is that")
    ]
    assert answers[0] == answers[2]
    torch.testing.assert_close(tree_leaves(first_scene().objects), before, atol=0, rtol=0)


def test_a_crop_of_the_referent_shows_the_namer_what_it_is():
    answer = engine().ask(first_scene(), "what is that")
    (look,) = engine().solver(first_scene()).crop_looks({first_scene().row(answer.objects[0].id): 3})
    assert (engine().lexicon.words([answer.value, "banana", "laptop", "shoe"]).namer @ look).argmax() == 0


def test_a_grey_camera_makes_up_no_colour():
    scene = engine().observe({"exo": cv2.cvtColor(exo(), cv2.COLOR_RGB2GRAY)[..., None].repeat(3, 2)})
    assert engine().ask(scene, "what colour is that").value == ""
    assert {item.color for item in engine().ask(scene, "what is that").objects} == {""}


def test_sensor_noise_reuses_perception_and_a_moved_object_does_not():
    def encoded(rgb):
        return engine().observe({"exo": rgb}, previous=first_scene()).poses["exo"][0]

    noisy = (exo() + np.random.default_rng(0).normal(0, 4, exo().shape)).clip(0, 255).astype(np.uint8)
    moved, (x0, y0, x1, y1) = exo(), map(int, POINTED["box"])
    moved[y0:y1, x0:x1] = np.roll(moved[y0:y1, x0:x1], 8, axis=1)
    assert encoded(noisy) is first_scene().poses["exo"][0]
    assert encoded(moved) is not first_scene().poses["exo"][0]


def test_depth_in_millimetres_or_metres_gives_the_same_position():
    def position(depth):
        camera = {"exo": [[500, 0, 320], [0, 500, 240], [0, 0, 1]]}
        scene = engine().observe(
            {"exo": exo()}, depth={"exo": depth}, intrinsics=camera, previous=first_scene()
        )
        return engine().ask(scene, "what is that").objects[0].position

    metres = position(np.full((480, 640), 1.5, np.float32))
    assert metres[2] == pytest.approx(1.5, abs=0.01)
    assert position(np.full((240, 320), 1500, np.uint16)) == pytest.approx(metres)
    with pytest.warns(UserWarning, match="1500 m away"):
        assert position(np.full((480, 640), 1500, np.float32)) is None


def test_depth_reaches_the_places_of_its_own_camera_though_no_picture_has_changed():
    camera, depth = [[500, 0, 320], [0, 500, 240], [0, 0, 1]], np.full((480, 640), 1.5, np.float32)
    scene = engine().observe(
        images_of(demo_lines()[0]), depth={"top": depth}, intrinsics={"top": camera}, previous=first_scene()
    )
    around = scene.objects_with_depth.surroundings
    assert around.view[around.points.flatten(1).any(1)].tolist() == [VIEWS.index("top")]
    assert not first_scene().objects_with_depth.surroundings.points.any()


def test_an_edited_vocabulary_names_the_answer(tmp_path):
    (tmp_path / "names.txt").write_text(f"toy {POINTED['answer'][0]}\nsubmarine\n")
    engine().set_vocabulary(tmp_path / "names.txt")
    try:
        assert engine().ask(first_scene(), "what is that").value == f"toy {POINTED['answer'][0]}"
    finally:
        engine().set_vocabulary(None)


def test_a_pointing_person_is_clearer_than_an_empty_wall():
    assert engine().gesture_clarity({"exo": exo()}) > 0.5 > engine().gesture_clarity({"exo": exo() * 0 + 128})


@pytest.mark.parametrize(
    ("images", "message"),
    [
        ({}, "no images"),
        ({"left": np.zeros((4, 4, 3), np.uint8)}, "unknown view 'left'"),
        ({"exo": np.zeros((4, 4, 3))}, "float64"),
        ({"exo": np.zeros((4, 4), np.uint8)}, r"shape \(4, 4\)"),
        ({"exo": np.zeros((0, 4, 3), np.uint8)}, "4x0 pixels"),
        ({"exo": "a.jpg"}, "is str"),
    ],
)
def test_unusable_images_are_refused_with_the_cause(images, message):
    with pytest.raises(InputError, match=message):
        engine().observe(images)


@pytest.mark.parametrize(
    ("question", "message"), [(" ", "empty"), ("x" * 401, "401 char"), (None, "NoneType")]
)
def test_unusable_questions_are_refused_with_the_cause(question, message):
    with pytest.raises(InputError, match=message):
        engine().ask(first_scene(), question)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_cuda_is_chosen_and_agrees_with_the_cpu():
    on_gpu = Engine.load()
    answer = on_gpu.ask(on_gpu.observe(images_of(POINTED)), "what is that")
    assert on_gpu.device == "cuda"
    assert answer.value == POINTED["answer"][0]
    assert iou(referent_box(answer), referent_box(engine().ask(first_scene(), "what is that"))) > 0.8
