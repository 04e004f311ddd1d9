"""One inference, and a read that may come too soon."""

from functools import partial
from typing import Any

from lpaikit import lifecycle, perf
from lpaikit.widgets._explorer import Explorer, Values, View, edited, field, slider, tick
from lpaikit.widgets._picture import BLUE, GREEN, GREY, ORANGE, Picture, number

_KEYWORD = 3
_CLOCK_MHZ = 100  # with a single level, a run lasts just as long as the reader says


def async_execution() -> Any:
    """``disable_async``, the run time and the moment of reading: a fresh or a stale output."""
    team = perf.team_profile()
    settings = {
        "run_us": slider("The run takes (µs)", 4000, 100, 10_000, 100),
        "delay_us": slider("Read this long after execute (µs)", 1500, 0, 12_000, 100),
        "disable_async": tick("disable_async"),
    }
    figures = {"trip_us": field("FastRPC round trip (µs)", team.fastrpc_round_trip_us, 0, 10_000)}
    return Explorer(partial(_draw, team), settings, figures)


def _draw(team: perf.Profile, now: Values) -> View:
    profile = edited(team, fastrpc_round_trip_us=now.trip_us)
    board = perf.Profile(clock_levels_mhz=(_CLOCK_MHZ,), fastrpc_round_trip_us=now.trip_us)
    runtime = lifecycle.Runtime(
        strict=False, disable_async=now.disable_async, device=lifecycle.Device(profile=board)
    )
    workload = perf.Workload.measured(now.run_us / 1000, _CLOCK_MHZ)
    app = lifecycle.bring_up(runtime, binary=lifecycle.compile_binary(workload=workload))

    def score() -> int:
        return (runtime.read(app.scores, _KEYWORD + 1) or [])[_KEYWORD]

    app.infer(lifecycle.audio_frame())
    old = score()
    runtime.write(app.features, lifecycle.audio_frame(_KEYWORD))
    runtime.QnnGraph_execute(app.graph, app.features, app.scores)
    call, run = runtime.calls[-1], runtime.runs[-1]
    runtime.sleep(now.delay_us)
    got, read_us = score(), runtime.calls[-1].start_us
    runtime.wait()
    new = score()

    def x(time_us: int) -> float:
        return 85 * (time_us - call.start_us) / (max(read_us, run.end_us) - call.start_us)

    def ms(time_us: int) -> str:
        return f"{number((time_us - call.start_us) / 1000)} ms"

    picture, state = Picture(), "stale" if runtime.findings else "fresh"
    lanes = {
        f"Your thread: execute returns at {ms(call.end_us)}": [
            (0.0, x(call.end_us), BLUE, "execute"),
            (x(call.end_us), x(read_us), GREY, "other work"),
        ],
        f"eNPU: the run ends at {ms(run.end_us)}": [(x(run.start_us), x(run.end_us), BLUE, "run")],
        f"Output buffer: the score of keyword {_KEYWORD}": [
            (0.0, x(run.end_us), ORANGE, f"old: {old}"),
            (x(run.end_us), 100.0, GREEN, str(new) if x(run.end_us) > 75 else f"new: {new}"),
        ],
    }
    for title, bars in lanes.items():
        picture.caption(title)
        for bar in bars:
            picture.bar(*bar)
        picture.upright(x(read_us), -3, 4)  # in two parts, to leave the bar's words clear
        picture.upright(x(read_us), 18, 26)
        picture.y += 28
    picture.label(x(read_us), "▲", 10)
    picture.label(x(read_us), f"read: {got}, {state}", 26)
    picture.y += 34
    picture.caption(f"Round trip: {profile.label}. The run time is illustrative.", "source")

    whose = f"the last frame's score, not {new}" if runtime.findings else "this frame's score"
    sentence = (
        f"Execute {'blocks until' if now.disable_async else 'returns at'} {ms(call.end_us)} and "
        f"the run ends at {ms(run.end_us)}, so the read at {ms(read_us)} is {state}: "
        f"it gets {got}, {whose}."
    )
    return View(picture, sentence, runtime.findings)
