"""Find the folders that ship beside the code, however the package was installed, and its cache."""

import os
from pathlib import Path

from eqamx_ros.core.errors import SetupError

_PACKAGE = "eqamx_ros"
_NAMES = ("models", "config", "launch", "demo", "msg", "srv")


def resource(name: str) -> Path:
    """The shipped folder `name`: "models", "config", "launch", "demo", "msg" or "srv"."""
    if name not in _NAMES:
        raise ValueError(f"no resource is called {name!r}; choose from {', '.join(_NAMES)}")
    return _root(Path(__file__).resolve().parents[1]) / name


def cache_folder() -> Path:
    """Where to keep what is slow to compute, and can be computed again."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / _PACKAGE


def _root(package: Path) -> Path:
    # A checkout, an editable install, or the target of colcon's symbolic links.
    if (package.parent / "package.xml").is_file():
        return package.parent
    # pip and colcon both install to <prefix>/share, and put the code somewhere below <prefix>.
    for prefix in package.parents:
        if (prefix / "share" / _PACKAGE / "config").is_dir():
            return prefix / "share" / _PACKAGE
    raise SetupError(f"no share/{_PACKAGE} folder lies above {package}; install {_PACKAGE} again")
