import pytest

from lpaikit.figures.runtime import _squeezed, timeline
from lpaikit.lifecycle import Runtime, audio_frame, bring_up


def test_a_healthy_run_has_a_lane_for_each_call_and_no_cross():
    rt = Runtime()
    bring_up(rt).infer(audio_frame(3))
    drawn = timeline(rt)
    assert f"{rt.now_us:,} µs. Calls: {len(rt.calls)}. Runs: 1. No rule" in drawn.text
    assert all(f">{call.name}<" in drawn.html for call in rt.calls)
    assert ">eNPU core 0<" in drawn.html
    assert "✕" not in drawn.html


def test_each_faulty_call_is_crossed_and_its_rule_is_named_once():
    rt = Runtime(strict=False)
    app = bring_up(rt)
    rt.QnnGraph_execute(app.graph, app.features, app.scores)
    rt.read(app.scores, 12)
    rt.read(app.scores, 12)
    drawn = timeline(rt)
    assert drawn.html.count(">✕<") == 2
    assert drawn.text.count("read breaks async_output_not_ready") == 1


def test_the_bring_up_can_be_left_out():
    rt = Runtime()
    app, ready = bring_up(rt), rt.now_us
    app.infer(audio_frame())
    assert "QnnBackend_create" not in timeline(rt, ready).html
    assert "Calls: 4. Runs: 1." in timeline(rt, ready).text
    assert timeline(rt, rt.now_us).text == timeline(Runtime()).text == "No calls to draw."


def test_a_long_run_needs_no_more_lanes_than_a_short_one():
    def height(frames):
        app = bring_up(Runtime())
        for _ in range(frames):
            app.infer(audio_frame())
        return timeline(app.runtime).html.partition(' height="')[2].partition('"')[0]

    assert height(100) == height(1) != ""


def test_a_short_call_stays_visible_beside_a_long_wait():
    place = _squeezed({0, 10, 8_010, 1_008_010})
    assert list(place.values()) == sorted(place.values())
    assert 0.03 < place[10] < place[8_010] - place[10] < place[1_008_010] - place[8_010]


def test_a_negative_start_is_refused():
    with pytest.raises(ValueError, match="since_us"):
        timeline(Runtime(), -1)
