"""`--fail-under`: turn a run into a regression test."""

from eqamx_ros.core.errors import InputError
from eqamx_ros.evaluation.figures import fraction, percent
from eqamx_ros.evaluation.metrics import Metrics


def read_floor(value: float | None) -> float | None:
    """The floor as a share. Above 1, it was given in percent."""
    if value is not None and not 0 <= value <= 100:
        raise InputError(
            f"--fail-under {value:g} is not an accuracy; give a share such as 0.9, or a percentage"
        )
    return value / 100 if value is not None and value > 1 else value


def check_labelled(floor: float | None, labelled: bool) -> None:
    """A run with nothing to score must not pass the gate."""
    if floor is not None and not labelled:
        raise InputError(
            "--fail-under has nothing to judge, as no question has an expected answer; give some"
        )


def shortfall(metrics: Metrics, floor: float | None) -> str:
    """Why the run fails the gate, or "" when it passes."""
    accuracy = metrics["accuracy"]
    check_labelled(floor, accuracy["total"] > 0)
    if floor is None:
        return ""
    return f"accuracy {fraction(accuracy)} is under {percent(floor)}" if accuracy["share"] < floor else ""
