import importlib
import time

import pytest
from support.stand_in_node import node_command, pointed_at

from eqamx_ros.tools import local_node

pytest.importorskip("rclpy", reason="pip installs no node on macOS and Arm")
stopwatch = importlib.import_module("eqamx_ros.tools.stopwatch")


def test_the_node_is_timed_over_dds_for_each_lead_and_when_idle(monkeypatch):
    monkeypatch.setattr(local_node, "NODE_COMMAND", node_command())
    monkeypatch.setattr(stopwatch.Timing, "gesture_window", 0)
    for name, value in (("SETTLED", 0), ("_IDLE_SECONDS", 0.2), ("_TRIES", 50)):
        monkeypatch.setattr(stopwatch, name, value)
    start = time.perf_counter()
    poses = {"exo": pointed_at("red")}, {"exo": pointed_at("blue")}
    laps, costs, idle = stopwatch.time_node(poses, "what colour is that", 1, {"gesture_window": 0})
    assert [list(lap) for lap in laps] == [["live"], ["live_sudden"]]
    seconds = [laps[0]["live"], laps[1]["live_sudden"], costs["start_up_s"]]
    assert 0 < min(seconds) < sum(seconds) < time.perf_counter() - start
    assert idle >= 0
    assert 20 < costs["peak_mb"] < 1000
