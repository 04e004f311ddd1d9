"""The keyword spotter and a rival on the eNPU's cores."""

from functools import partial
from typing import Any

from lpaikit import bitmask, config, perf
from lpaikit.widgets._explorer import Explorer, Values, View, choice, edited, field, slider, tick
from lpaikit.widgets._picture import BLUE, GREEN, GREY, ORANGE, RED, Picture, number

_FPS, _RIVAL_FPS, _SHOWN_MS = 100, 25, 80


def cores() -> Any:
    """Compiled cores, the mask bit by bit, affinity and a rival: which deadlines are missed."""
    team = perf.team_profile()
    compiled = {f'"{text}"': text for text in ("0", "1", "0,1")}
    settings = {
        "compiled": choice("enable_core_selection", "0,1" if team.cores == 2 else "0", compiled),
        "affinity": choice("affinity", "hard", bitmask.AFFINITIES),
        "bit_0": tick("core_selection bit 0 (core 0)", True),
        "bit_1": tick("core_selection bit 1 (core 1)"),
        "rival": choice("A rival runs on", 0, {"no core": None, "core 0": 0, "core 1": 1}),
        "rival_ms": slider("The rival's run (ms)", 14, 1, 36),
    }
    figures = {
        "cores": field("Cores on the chip", team.cores, 1, 2),
        "run_us": field("One run of kws (µs)", 4000, 100, 20_000),
    }
    return Explorer(partial(_draw, team), settings, figures)


def _draw(team: perf.Profile, now: Values) -> View:
    profile = edited(team, cores=now.cores)
    compiled = now.compiled if profile.cores == 2 else "0"
    mask = bitmask.to_mask(core for core, bit in enumerate((now.bit_0, now.bit_1)) if bit)
    allowed = bitmask.allowed(mask, now.affinity, compiled)
    clients = []
    if now.rival in range(profile.cores):
        pinned = bitmask.to_mask([now.rival])
        clients.append(perf.Client("rival", _RIVAL_FPS, now.rival_ms, pinned, "hard"))
    if allowed.preferred:
        clients.append(
            perf.Client("kws", _FPS, now.run_us / 1000, mask, now.affinity, 10, compiled)
        )
    jobs = perf.schedule(clients, _SHOWN_MS)
    ours = [job for job in jobs if job.client == "kws"]

    picture = Picture()
    picture.caption(f"core_selection = {mask:#04b} = {mask}", "head")
    for left, core in ((0, 1), (31, 0)):
        bit = int(core in bitmask.to_cores(mask))
        picture.bar(left, left + 30, BLUE, f"core {core}: {bit}", fill="tint" if bit else "none")
    picture.y += 30
    scale = 100 / max([_SHOWN_MS, *(job.end_ms for job in jobs)])
    for core in range(profile.cores):
        built = core in bitmask.parse_cores(compiled)
        picture.caption(f"Core {core}{'' if built else ' (kws is not compiled for it)'}")
        picture.bar(0, 100, GREY, fill="none")
        for job in (job for job in jobs if job.core == core):
            colour, words = (BLUE, str(ours.index(job) + 1)) if job in ours else (ORANGE, "rival")
            picture.bar(job.start_ms * scale, job.end_ms * scale, colour, words)
        picture.y += 26
    picture.caption("Frames of kws: ✓ ended in time, ✗ late" if ours else "kws does not run")
    for frame, job in enumerate(ours, 1):
        colour, mark = (RED, "✗") if job.missed else (GREEN, "✓")
        picture.bar(job.release_ms * scale, job.deadline_ms * scale, colour, f"{frame}{mark}")
    for time in range(0, _SHOWN_MS + 1, _SHOWN_MS // 2):
        picture.label(time * scale, f"{time} ms", 37)
    picture.y += 44
    picture.caption(f"Cores: {profile.label}. Run times and the queue are illustrative.", "source")

    sentence = f"Mask {mask} names no core that the binary was compiled for, so execution fails."
    if ours:
        where = f"may use {bitmask.in_words(allowed.preferred)}"
        if allowed.fallback:
            where += f", or {bitmask.in_words(allowed.fallback)} when that is busy"
        slowest = number(max(job.end_ms - job.release_ms for job in ours))
        sentence = (
            f"With mask {mask} and {now.affinity} affinity kws {where}, and misses "
            f"{sum(job.missed for job in ours)} of {len(ours)} deadlines; "
            f"its slowest answer takes {slowest} ms."
        )
    if profile.cores == 1:
        sentence = f'This chip has core 0 alone, so the binary is compiled with "0". {sentence}'
    text = config.parameters(
        enable_core_selection=compiled, core_selection=mask, affinity=now.affinity
    )
    return View(picture, sentence, config.check(text), text)
