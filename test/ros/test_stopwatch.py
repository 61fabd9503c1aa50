import time

from support.stand_in_node import node_command, pointed_at

from eqamx_ros.ros import private, stopwatch


def test_the_node_is_timed_over_dds_for_each_lead_and_when_idle(monkeypatch):
    monkeypatch.setattr(private, "NODE_COMMAND", node_command())
    monkeypatch.setattr(stopwatch.Timing, "gesture_window", 0)
    for name, value in (("SETTLED", 0), ("_IDLE_SECONDS", 0.2), ("_TRIES", 50)):
        monkeypatch.setattr(stopwatch, name, value)
    start = time.perf_counter()
    poses = {"exo": pointed_at("red")}, {"exo": pointed_at("blue")}
    (laps,), idle = stopwatch.time_node(*poses, "what colour is that", 1, {"gesture_window": 0})
    assert list(laps) == ["live", "live_sudden"]
    assert 0 < min(laps.values()) < sum(laps.values()) < time.perf_counter() - start
    assert idle >= 0
