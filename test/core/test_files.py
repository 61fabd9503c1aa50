import subprocess
import sys

import pytest

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import (
    atomic_path,
    check_writable,
    refuse_overwrite,
    scratch_folder,
    write_atomically,
)

KILLED_WRITER = """
import os, pathlib, signal, sys
from eqamx_ros.core.files import atomic_path, scratch_folder
with atomic_path(pathlib.Path(sys.argv[1])) as file, scratch_folder(pathlib.Path(sys.argv[2])) as folder:
    file.write_text("half")
    (folder / "part").write_text("half")
    os.kill(os.getpid(), signal.SIGKILL)
"""


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_what_a_killed_writer_left_is_removed_when_it_runs_again(tmp_path):
    subprocess.run([sys.executable, "-c", KILLED_WRITER, tmp_path / "eqa.v2.pt", tmp_path / "bag"])
    assert len(names(tmp_path)) == 2
    refuse_overwrite(tmp_path, force=False)  # they are not the user's files
    (tmp_path / ".notes.1.partial.txt").touch()
    write_atomically(tmp_path / "eqa.v2.pt", "whole")
    with scratch_folder(tmp_path / "bag"):
        pass
    assert names(tmp_path) == [".notes.1.partial.txt", "eqa.v2.pt"]


def test_a_writer_that_is_still_at_work_is_left_alone(tmp_path):
    with atomic_path(tmp_path / "eqa.pt") as slower:
        slower.write_text("slower")
        write_atomically(tmp_path / "eqa.pt", "quicker")
    assert (names(tmp_path), (tmp_path / "eqa.pt").read_text()) == (["eqa.pt"], "slower")


def test_trying_a_path_leaves_nothing_and_refuses_a_folder(tmp_path):
    check_writable(tmp_path / "new" / "eqa.pt")
    with pytest.raises(InputError, match="it is a folder"):
        check_writable(tmp_path / "new")
    assert (names(tmp_path), names(tmp_path / "new")) == (["new"], [])
