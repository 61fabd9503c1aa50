import pytest
import torch
from support.demo_table import THINGS, network, objects, rows
from support.shipped import engine

from eqamx_ros.core.terms import COLORS


def fitted(name):
    """The rows of the objects that a name fits if any does, and the probabilities of 0, 1, 2 and so on."""
    cues = network().name_cues(objects(), engine().lexicon.words([name]))
    fits, counts = network().name_fit(cues)
    return set(cues.objects[fits > 0].tolist()), counts[0].exp()


@pytest.mark.parametrize(("name", "things"), [("pitcher", ["black", "gray", "blue"]), ("orange", ["orange"])])
def test_a_name_fits_just_its_things_and_counts_them(name, things):
    found, counts = fitted(name)
    assert found == {int(rows()[THINGS.index(thing)]) for thing in things}
    assert (counts.argmax(), counts.sum()) == (len(things), pytest.approx(1))


def test_a_name_of_nothing_there_fits_none():
    assert fitted("laptop")[1][0] > 0.8


def test_objects_get_their_names_and_colours_without_a_crop():
    scene, at, words = objects(), rows(), network().words
    names, uncropped = ["banana", "pitcher", "orange", "shoe"], torch.zeros_like(scene.looks[at])
    seen = scene.vectors[at], scene.looks[at]
    logits = network().naming(
        *seen, scene.name_vectors[at], scene.name_certainty[at], uncropped, engine().lexicon.words(names)
    )
    colors = network().naming.colors(
        scene.pixel_colors[at], *seen, uncropped, words.detector_colors, words.namer_colors
    )
    assert [names[best] for best in logits.argmax(1)] == ["pitcher", "pitcher", "orange", "pitcher"]
    assert [COLORS[best] for best in colors.argmax(1)] == THINGS
