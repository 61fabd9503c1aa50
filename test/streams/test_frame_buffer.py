import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.camera_messages import raw
from support.stand_in_squares import square

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.streams import topic_buffer
from eqamx_ros.streams.frame import Frame
from eqamx_ros.streams.frame_buffer import FrameBuffer, Moment
from eqamx_ros.streams.timing import SECOND, Timing

RED = square("red")


def ns(seconds):
    return round(seconds * SECOND)


def film(history, start, end, **offsets):
    """10 Hz cameras whose stamps are off by so many seconds, or zero for None."""
    for tick in range(round(start * 10), round(end * 10) + 1):
        for view, offset in offsets.items():
            history.add_image(
                view, raw(RED, stamp=0 if offset is None else tick / 10 + offset), ns(tick / 10)
            )
    return history


def times(moment, clock="arrival"):
    return {view: round(getattr(frame, clock) / SECOND, 3) for view, frame in moment.frames.items()}


def test_a_camera_that_delivers_late_is_matched_by_stamp():
    history = film(FrameBuffer(Timing(slop=0.01)), 100, 102, exo=0, top=-0.2)
    assert times(history.moments(ns(102))[0], "stamp") == {"exo": 101.8, "top": 101.8}


@pytest.mark.parametrize("offset", [-0.5, 1.5, 3600, -5, 5, None])
def test_a_camera_with_a_wrong_clock_still_gives_its_current_frame(offset):
    history = film(FrameBuffer(), 100, 108, exo=0, top=offset)
    assert times(history.moments(ns(108))[0]) == {"exo": 108, "top": 108}


def test_skew_is_measured_and_syncing_by_arrival_ignores_it():
    history = film(FrameBuffer(Timing(sync_by="arrival")), 100, 104, exo=0, top=0.5, ego=None)
    assert times(history.moments(ns(104))[0]) == {"exo": 104, "ego": 104, "top": 104}
    cameras = history.cameras(ns(104))
    assert [cameras[view].skew for view in VIEWS] == [None, 0, pytest.approx(0.5)]
    assert cameras["top"].rate == pytest.approx(10)


def test_a_dead_camera_is_left_out_and_taken_back():
    history = film(film(FrameBuffer(), 100, 101, exo=0, top=0), 101.1, 104, top=0)
    assert times(history.moments(ns(104))[0]) == {"top": 104}
    assert not history.cameras(ns(104))["exo"].live
    assert set(film(history, 104.1, 104.1, exo=0, top=0).moments(ns(104.1))[0].frames) == {"exo", "top"}


def test_stale_frames_are_not_passed_off_as_current():
    assert film(FrameBuffer(), 100, 101, exo=0).moments(ns(104)) == []


def test_a_stamp_picks_the_frames_of_its_time():
    history = film(FrameBuffer(), 100, 108, exo=0, ego=0)
    assert [times(moment) for moment in history.moments(ns(108), ns(102.52))] == [
        {"exo": 102.5, "ego": 102.5}
    ]


@pytest.mark.parametrize("stamp", [95, 109, 125])
def test_a_stamp_outside_the_history_has_no_frames(stamp):
    assert film(FrameBuffer(), 100, 120, exo=0).moments(ns(120), ns(stamp)) == []


@pytest.mark.parametrize("offset", [None, -50])
def test_a_stamp_on_the_receivers_clock_works_with_cameras_on_another(offset):
    assert times(film(FrameBuffer(), 100, 108, exo=offset).moments(ns(108), ns(103))[0]) == {"exo": 103}


def test_stamps_that_jump_back_clear_the_history():
    history = film(film(FrameBuffer(), 100, 104, exo=0), 104.1, 104.2, exo=-4)
    assert times(history.moments(ns(104.2))[0], "stamp") == {"exo": 100.2}
    assert times(history.moments(ns(104.2), ns(100.1))[0]) == {"exo": 104.1}


def test_a_clock_that_jumps_back_clears_the_history():
    history = film(FrameBuffer(), 100, 104, exo=0, top=0)
    assert history.moments(ns(100)) == []
    assert times(film(history, 100.5, 101, exo=0).moments(ns(101))[0]) == {"exo": 101}


def test_large_frames_are_thinned_to_the_budget_and_still_span_the_gesture(monkeypatch):
    monkeypatch.setattr(topic_buffer, "MAX_BYTES", 6 * RED.nbytes)
    kept, message = topic_buffer.TopicBuffer(), raw(RED)
    for tick in range(1, 1801):
        kept.add(Frame(message, 0, ns(tick / 30)), 10)
        ages = [tick / 30 - frame.arrival / SECOND for frame in kept.frames]
        assert len(ages) <= 6
        assert ages[-1] == pytest.approx(0, abs=1e-6)
        assert tick < 90 or any(0.5 < age < 3 for age in ages)


def test_raw_vga_frames_take_under_60_mb_and_still_show_each_moment_of_a_gesture():
    kept, message = topic_buffer.TopicBuffer(), raw(np.zeros((480, 640, 3), np.uint8))
    for tick in range(600):
        kept.add(Frame(message, 0, ns(tick / 30)), 10)
    recent = [frame.arrival / SECOND for frame in kept.frames if frame.arrival > ns(17)]
    assert sum(frame.size for frame in kept.frames) < 60e6
    assert np.diff([17, *recent]).max() < 0.15


def test_a_broken_frame_leaves_the_history_as_it_was():
    history = film(FrameBuffer(), 100, 101, exo=0)
    with pytest.raises(InputError):
        history.add_image("exo", raw(RED, "nonsense"), ns(101.5))
    assert times(history.moments(ns(101.5))[0]) == {"exo": 101}


@pytest.mark.parametrize("views", [["exo"], ["exo", "exo"], ["exo", "side"]])
def test_a_callers_images_need_one_view_each(views):
    with pytest.raises(InputError, match="ego, exo, top"):
        Moment.of_images(views, [raw(RED)] * 2, 0)


EVENTS = st.lists(
    st.tuples(st.sampled_from(VIEWS), st.floats(-0.5, 1.5), st.none() | st.floats(-3, 3)), max_size=30
)


@given(EVENTS, st.floats(0, 3), st.sampled_from(["stamp", "arrival"]))
def test_whatever_arrives_the_present_is_fresh_and_has_every_live_camera(events, pause, sync_by):
    timing = Timing(sync_by=sync_by)
    history, now, last = FrameBuffer(timing), ns(100), {}
    for view, step, offset in events:
        now = last[view] = now + ns(step)
        history.add_image(view, raw(RED, stamp=0 if offset is None else now / SECOND + offset), now)
    now += ns(pause)
    moments = history.moments(now)
    live = {view for view, arrival in last.items() if 0 <= now - arrival <= ns(timing.max_age)}
    assert (set(moments[0].frames) if moments else set()) == live
    assert all(0 <= now - f.arrival <= ns(timing.max_age) for m in moments[:1] for f in m.frames.values())


@given(st.lists(st.floats(0, 0.2), min_size=3, max_size=3), st.integers(0, 1000))
def test_triggered_cameras_are_matched_exactly_whatever_their_delays(delays, seed):
    jitter = np.random.default_rng(seed).uniform(0, 0.01, (20, 3))
    arrivals = sorted(
        (100 + tick / 30 + delays[index] + jitter[tick, index], view, 100 + tick / 30)
        for tick in range(20)
        for index, view in enumerate(VIEWS)
    )
    history = FrameBuffer(Timing(slop=0.01))
    for arrival, view, stamp in (entry for entry in arrivals if entry[0] < 100.6):
        history.add_image(view, raw(RED, stamp=stamp), ns(arrival))
    stamps = times(history.moments(ns(100.6))[0], "stamp")
    assert (len(stamps), len(set(stamps.values()))) == (3, 1)
