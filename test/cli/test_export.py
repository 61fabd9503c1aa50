import pytest
from support.stand_in_squares import eqamx

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import write_atomically


@pytest.fixture
def packed(monkeypatch):
    """The paths that were packed. A few bytes stand in for the bundle."""
    paths = []

    def pack(source, out, encoders):
        paths.append(out)
        write_atomically(out, "bundle")

    monkeypatch.setattr("eqamx_ros.engine.packing.pack_bundle", pack)
    return paths


def test_exporting_again_removes_the_hidden_file_of_a_killed_export(packed, tmp_path):
    (tmp_path / ".eqa.4242.partial.pt").write_text("half")
    eqamx("export", "--format", "bundle", "--out", tmp_path / "eqa.pt")
    assert list(tmp_path.iterdir()) == packed == [tmp_path / "eqa.pt"]


def test_a_place_that_cannot_be_written_is_refused_before_packing(packed, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot write"):
        eqamx("export", "--format", "bundle", "--out", tmp_path / "file/eqa.pt")
    assert not packed
