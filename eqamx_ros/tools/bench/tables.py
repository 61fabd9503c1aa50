"""The benchmark's figures, with their targets, and as tables."""

from collections.abc import Iterable, Mapping
from typing import Any

from rich.table import Table
from rich.text import Text

from eqamx_ros.tools.bench.runners import ONE_CAMERA, STAGE
from eqamx_ros.tools.bench.timing import Laps, summarize

_ROWS = {
    "smolvlm": "SmolVLM-256M, a new scene",
    "smolvlm_follow_up": "SmolVLM-256M, a further question",
    "dual_encoder": "Dual Encoder, a new scene",
    "new_scene": "A new scene",
    "further_question": "A further question, with a new name",
    "naming": 'The first "what is that" of a scene',
    "live": "The node, words 1 s after a new gesture",
    "live_sudden": "The node, words together with the gesture",
    "smolvlm" + ONE_CAMERA: "One camera: SmolVLM-256M",
    "new_scene" + ONE_CAMERA: "One camera: a new scene",
    "encoders": "The two encoders",
    "scene": "From pixels to a scene",
    "answer": "From pixels to an answer",
}
_TARGETS = {"new_scene": 7, "further_question": 60, "live": 20}  # times as fast as SmolVLM, on a CPU


def race_figures(laps: Iterable[Laps], on_cpu: bool) -> dict[str, Any]:
    """The rows and the stages. Speed-ups are over SmolVLM's new scene with as many cameras."""
    times: dict[str, Any] = summarize(laps)
    rows = {name: times[name] for name in _ROWS if name in times}
    for name, row in rows.items():
        peer = "smolvlm" + ONE_CAMERA * name.endswith(ONE_CAMERA)
        row["speed_up"] = round(rows[peer]["median_ms"] / row["median_ms"], 1)
        if on_cpu and name in _TARGETS:
            row["target"] = _TARGETS[name]
    stages = {name.removeprefix(STAGE): row for name, row in times.items() if name.startswith(STAGE)}
    return {"rows": rows, "stages": stages}


def tables(figures: Mapping[str, Any]) -> list[Table | str]:
    """Whatever `eqamx bench --json` would print, for a person."""
    title = "{pictures}; {device}, {threads} threads, back end {backend}".format_map(figures)
    main = Table("", "Median", "p95", "Speed-up", "Target", title=Text(title))
    for name, row in figures["rows"].items():
        target = f"{row['target']}x" if "target" in row else ""
        main.add_row(_ROWS[name], *_times(row), f"{row['speed_up']:.1f}x", target)
    shown: list[Table | str] = [main]
    if "stages" in figures:
        stages, costs = Table("Stage of a new scene", "Median", "p95"), Table("", "Start-up", "Peak memory")
        for name, row in figures["stages"].items():
            stages.add_row(name, *_times(row))
        for name, cost in figures["processes"].items():
            costs.add_row(name, f"{cost['start_up_s']} s", f"{cost['peak_mb']} MB")
        shown += [stages, costs]
    if "idle_cores" in figures:
        shown.append(
            f"With still cameras and no questions, the node takes {figures['idle_cores']} of a core."
        )
    if "parity" in figures:
        shown.append("Against eager float32: " + ", ".join(f"{k} {v}" for k, v in figures["parity"].items()))
    return shown


def _times(row: Mapping[str, float]) -> list[str]:
    return [f"{row[key]:.{int(row[key] < 100)}f} ms" for key in ("median_ms", "p95_ms")]
