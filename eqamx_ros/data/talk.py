"""People's requests to an assistant, which are about no thing in view, from the CLINC150 data set."""

import json
from pathlib import Path

from eqamx_ros.core.errors import InputError

# A robot in a room is rightly asked for a lost phone or to switch a lamp on, and is told yes and no.
_FOR_A_ROBOT = ("find_phone", "smart_home", "yes", "no")


def read_talk(path: Path) -> list[str]:
    """The sentences of the training split of CLINC150's `data_full.json`, less those meant for a robot."""
    try:
        splits = json.loads(path.read_bytes())
        return [str(text) for text, kind in splits["train"] + splits["oos_train"] if kind not in _FOR_A_ROBOT]
    except OSError as error:
        raise InputError(f"cannot read {path} ({error.strerror}); give CLINC150's data_full.json") from error
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not CLINC150's data_full.json ({error!r})") from error
