import pytest

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.nouns import plural, singular
from eqamx_ros.core.resources import resource
from eqamx_ros.core.vocabulary import MAX_NAMES, read_vocabulary
from eqamx_ros.sim.world.catalogue import CATEGORIES

SHIPPED = read_vocabulary(resource("config") / "vocabulary.txt")
PLAIN = "mug\ncrêpe pan\n"


def read(tmp_path, data):
    path = tmp_path / "names.txt"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_vocabulary(path)


@pytest.mark.parametrize(
    "data",
    [
        *(PLAIN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        "mug\r\ncrêpe pan",
        "# Kitchen, mostly\n\nmug  # the tall one, too\ncrêpe pan\n",
        '"Mug";;\n;;\n"CRÊPE\u00a0 PAN";;\nmug;;\n',
        "Things in our lab\n\nName\nmug\ncrêpe pan\n",
        "Stock,,\nid,name,shelf\n1,mug,top\n2,crêpe pan,\n",
        'id,name,shelf\n1,"mug #2, tall",top\n2,"crêpe\tpan","low\nor none"\n',
        "- mug\n- cre\u0302pe pan\n",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, data):
    assert read(tmp_path, data) == ("mug", "crêpe pan")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("# nothing yet\n", "holds no names"),
        ("mug\ncup, bowl\n", "line 2 has several entries"),
        ("mug\n42\n", "line 2 has '42'"),
        ("mug " * 30, "line 1 is over 60 characters"),
        (b"\x89PNG\x01\x02", "not readable text"),
        (b"PK\x03\x04", "workbook"),
        pytest.param("".join(f"part {n}\n" for n in range(MAX_NAMES + 1)), "keep at most", id="too many"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(tmp_path, data, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, data)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match="absent"):
        read_vocabulary(tmp_path / "absent.txt")


def test_the_shipped_list_names_everything_in_the_simulator():
    assert set(CATEGORIES) <= set(SHIPPED)


def test_every_shipped_name_is_found_again_from_its_plural():
    lost = [name for name in SHIPPED if singular(plural(name), SHIPPED, counting=True) != name]
    assert lost == ["glasses"]  # counted, they are for drinking
