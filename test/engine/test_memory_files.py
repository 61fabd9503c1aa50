import numpy as np
import pytest

from eqamx_ros.core.errors import InputError
from eqamx_ros.engine import memory, memory_files
from eqamx_ros.engine.memory import Memory
from eqamx_ros.engine.memory_files import read_showings
from eqamx_ros.engine.recognition import Recognizer
from eqamx_ros.model.cohort import Cohort
from eqamx_ros.model.settings import Recognition

RGB, BOX = np.random.default_rng(0).integers(256, size=(60, 80, 3), dtype=np.uint8), (20, 20, 40, 30)


def opened(folder, built_in=()):
    return Memory(None, Recognizer(Cohort(), Recognition()), folder, built_in)


def test_a_showing_keeps_its_pixels_over_a_restart_until_it_is_forgotten(tmp_path):
    for name in ("Flux  Pot", "flux pot", "wug"):
        opened(tmp_path).remember(name, RGB, BOX)
    pot, _ = sorted(read_showings(tmp_path).values(), key=lambda showing: showing.name)
    x0, y0, x1, y1 = map(round, pot.box)
    assert (pot.name, (pot.rgb[y0:y1, x0:x1] == RGB[20:30, 20:40]).all()) == ("flux pot", True)
    assert [opened(tmp_path).forget("FLUX POT") for _ in range(2)] == [True, False]
    assert opened(tmp_path).names == ("wug",)


@pytest.mark.parametrize("name", ["../../pot", "/tmp/a/b", "c:\\pot", "zoë's 茶碗", '{"name": "$(x)"}'])
def test_a_name_stays_text_and_never_becomes_a_path(tmp_path, name):
    folder = tmp_path / "a" / "memory"
    opened(folder).remember(name, RGB, BOX)
    (file,) = (path for path in tmp_path.rglob("*") if path.is_file())
    assert (file.parent, opened(folder).names) == (folder, (name,))


@pytest.mark.parametrize(
    ("name", "rgb", "box", "cause"),
    [
        (" ", RGB, BOX, "no name"),
        ("pot\0", RGB, BOX, "no name"),
        ("pot" * 30, RGB, BOX, "90 characters"),
        (None, RGB, BOX, "NoneType"),
        ("pot", RGB / 255, BOX, "uint8"),
        ("pot", RGB, (90, 0, 99, 9), "holds nothing"),
        ("pot", RGB, (0, 0, np.nan, 9), "holds nothing"),
        ("pot", RGB, (1, 2), "holds nothing"),
    ],
)
def test_what_cannot_be_taught_is_refused_and_leaves_nothing(tmp_path, name, rgb, box, cause):
    with pytest.raises(InputError, match=cause):
        opened(tmp_path).remember(name, rgb, box)
    assert not any(tmp_path.iterdir())


def test_a_damaged_file_or_a_later_format_is_named(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(memory_files, "FORMAT_VERSION", 2)
        opened(tmp_path).remember("pot", RGB, BOX)
    with pytest.raises(InputError, match="later release"):
        opened(tmp_path)
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:30])
    with pytest.raises(InputError, match=f"{file.name} is a damaged"):
        opened(tmp_path)


def test_a_full_memory_refuses_and_a_models_own_names_stay(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "MAX_SHOWINGS", 1)
    opened(tmp_path).remember("pot", RGB, BOX)
    with pytest.raises(InputError, match="full"):
        opened(tmp_path).remember("wug", RGB, BOX)
    with pytest.raises(InputError, match="eqamx finetune"):
        opened(None, list(read_showings(tmp_path).values())).forget("pot")
