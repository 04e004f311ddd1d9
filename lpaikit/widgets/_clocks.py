"""The two explorers that choose a clock level: the frame budget and the votes."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

from lpaikit import config, perf
from lpaikit.perf._settings import CLIENT_TYPES
from lpaikit.widgets._explorer import Explorer, Values, View, choice, edited, field, slider
from lpaikit.widgets._picture import BLUE, GREEN, GREY, ORANGE, RED, Picture, number

_STAIRS_HEIGHT = 84
_MOST_LABELLED_LEVELS = 8


def frame_budget() -> Any:
    """``fps``, ``ftrt_ratio`` and ``client_type``: the window, and whether finalize admits it."""
    team = perf.team_profile()
    settings = {
        "fps": slider("fps", 100, 1, 500),
        "ftrt_ratio": slider("ftrt_ratio (tenths)", 30, 1, 200),
        "client_type": choice("client_type", "real_time", CLIENT_TYPES),
    }
    return Explorer(partial(_draw_budget, team), settings, _figures(team))


def votes() -> Any:
    """The five eNPU vote controls: the clock level, the bandwidth, and what decided each."""
    team = perf.team_profile()
    levels = range(len(team.clock_levels_mhz))
    most_mb = max(1000, team.max_bytes_per_second // 800_000)
    settings = {
        "frame_rate": slider("frame_rate", 100, 1, 1200),
        "enpu_clock_scale": slider("enpu_clock_scale", 3, 1, 12),
        "enpu_floor_clock_level": choice("enpu_floor_clock_level", 0, levels),
        "enpu_bw_scale": slider("enpu_bw_scale", 1, 1, 12),
        "floor_mb": slider("enpu_floor_bw (MB/s)", 100, 0, most_mb, 10),
    }
    return Explorer(partial(_draw_votes, team), settings, _figures(team))


def _figures(team: perf.Profile) -> dict[str, Any]:
    return {
        "cycles": field("Cycles an inference", perf.KEYWORD_SPOTTER.cycles),
        "traffic": field("Bytes moved an inference", perf.KEYWORD_SPOTTER.traffic_bytes, 0),
        "bandwidth": field("Most bytes a second", team.max_bytes_per_second),
    } | {
        f"level_{level}": field(f"Level {level} (MHz)", mhz, most=100_000)
        for level, mhz in enumerate(team.clock_levels_mhz)
    }


def _hardware(team: perf.Profile, now: Values) -> tuple[perf.Workload, perf.Profile]:
    levels = tuple(vars(now)[f"level_{level}"] for level in range(len(team.clock_levels_mhz)))
    profile = edited(team, clock_levels_mhz=levels, max_bytes_per_second=now.bandwidth)
    return perf.Workload(now.cycles, now.traffic), profile


def _draw_budget(team: perf.Profile, now: Values) -> View:
    workload, profile = _hardware(team, now)
    asked = perf.PerfCfg(now.fps, now.ftrt_ratio, now.client_type)
    budget = perf.frame_budget(now.fps, now.ftrt_ratio)
    vote = perf.vote(workload, asked, profile=profile)
    refusals = perf.admit(workload, asked, profile=profile)
    frame, window, run = map(number, (budget.frame_ms, budget.window_ms, vote.latency_ms))

    picture = Picture()
    scale = 100 / max(budget.frame_ms, budget.window_ms, vote.latency_ms)
    for words, length, colour in (
        (f"Frame: {frame} ms", budget.frame_ms, GREY),
        (f"Window: {frame} ms ÷ {budget.factor:g} = {window} ms", budget.window_ms, ORANGE),
        (f"Inference: {run} ms at level {vote.level}", vote.latency_ms, RED if refusals else BLUE),
    ):
        picture.caption(words)
        picture.bar(0, length * scale, colour, height=16)
        picture.upright(budget.window_ms * scale, -2, 18)
        picture.y += 20
    picture.label(budget.window_ms * scale, "deadline", 11)
    picture.y += 20
    _stairs(picture, profile, vote)
    _sources(picture, profile)

    verdict = f"level {vote.level} does it in {run} ms, so finalize admits the client"
    if refusals:
        outcome = "finalize fails" if refusals[0].severity == "error" else "it runs on best effort"
        verdict = f"the hardware cannot promise that, so {outcome}"
    sentence = f"Each inference must end within {window} ms of a {frame} ms frame; {verdict}."
    text = config.parameters(**asdict(asked))
    return View(picture, sentence, refusals + config.check(text), text)


def _draw_votes(team: perf.Profile, now: Values) -> View:
    workload, profile = _hardware(team, now)
    asked = perf.EnpuPerfCfg(
        now.frame_rate,
        now.enpu_clock_scale,
        now.enpu_floor_clock_level,
        now.enpu_bw_scale,
        now.floor_mb * 10**6,
    )
    vote = perf.vote(workload, enpu=asked, profile=profile)
    unfloored = perf.vote(workload, enpu=replace(asked, enpu_floor_bw=0), profile=profile)

    picture = Picture()
    _stairs(picture, profile, vote, asked.enpu_floor_clock_level)
    bandwidth = number(vote.bandwidth / 1e6) if vote.bandwidth else "0"
    picture.caption(f"Bandwidth: {bandwidth} MB/s, by {vote.bandwidth_decided_by}", "head")
    scale = 100 / max(vote.bandwidth, profile.max_bytes_per_second)
    limit = profile.max_bytes_per_second * scale
    picture.bar(0, limit, GREY, fill="none")
    picture.bar(0, unfloored.bandwidth * scale, BLUE, "demand")
    if vote.bandwidth > unfloored.bandwidth:
        picture.bar(unfloored.bandwidth * scale, vote.bandwidth * scale, ORANGE, fill="stripes")
    picture.upright(limit, -2, 26)
    picture.label(limit, f"most: {number(profile.max_bytes_per_second / 1e6)} MB/s", 39)
    picture.y += 44
    picture.caption("Stripes: ruled out, or added, by a floor.")
    _sources(picture, profile)

    sentence = (
        f"{vote.clock_decided_by} decides the clock, level {vote.level} ({vote.clock_mhz} MHz, "
        f"{number(vote.latency_ms)} ms an inference), and {vote.bandwidth_decided_by} decides "
        f"the bandwidth, {bandwidth} MB/s."
    )
    title = "Values to take away (the section that holds them is a guess)"
    findings = perf.admit(workload, enpu=asked, profile=profile)
    return View(picture, sentence, findings, config.parameters(**asdict(asked)), title)


def _stairs(picture: Picture, profile: perf.Profile, vote: perf.Vote, floor: int = 0) -> None:
    """The clock levels as steps, and the demand as a line that the chosen step must reach."""
    levels = profile.clock_levels_mhz
    picture.caption(f"Clock: level {vote.level}, by {vote.clock_decided_by}", "head")
    picture.caption(f"Dashed line: the demand, {number(vote.demand_mhz)} MHz")
    picture.y += _STAIRS_HEIGHT + 4
    width, scale = 100 / len(levels), _STAIRS_HEIGHT / max(levels[-1], vote.demand_mhz)
    for level, mhz in enumerate(levels):
        left, chosen = level * width, level == vote.level
        fill = "tint" if chosen else "stripes" if level < floor else "none"
        colour = GREEN if chosen else ORANGE if level < floor else GREY
        height = mhz * scale
        picture.bar(left, left + width * 0.94, colour, fill=fill, down=-height, height=height)
        if chosen or len(levels) <= _MOST_LABELLED_LEVELS:
            picture.label(left + width * 0.47, f"▲ {level}" if chosen else str(level), 15)
            picture.label(left + width * 0.47, f"{mhz}{' MHz' * (len(levels) <= 5)}", 31)
    picture.level(0, 100, -vote.demand_mhz * scale, "6 4")
    picture.y += 42


def _sources(picture: Picture, profile: perf.Profile) -> None:
    picture.caption(f"Hardware: {profile.label}. The inference's cost is illustrative.", "source")
