"""Three buffers and the three memories that could hold them."""

from functools import partial
from typing import Any

from lpaikit import perf
from lpaikit._arguments import MODES
from lpaikit.memory import MEM_TYPES, Request, place
from lpaikit.widgets._explorer import Explorer, Values, View, choice, edited, field, slider
from lpaikit.widgets._picture import BLUE, GREEN, GREY, ORANGE, RED, Picture

_BUFFERS = {"scratch": (1600, "TCM"), "persistent": (600, "TCM"), "binary": (3000, "DDR")}
_COLOURS = dict(zip(_BUFFERS, (BLUE, GREEN, ORANGE), strict=True))


def memory() -> Any:
    """Buffer sizes, the mode and the pools: what fits in TCM, LLC and DDR."""
    team, settings = perf.team_profile(), {}
    for kind, (kilobytes, mem_type) in _BUFFERS.items():
        settings[f"{kind}_kb"] = slider(f"{kind.title()} (kB)", kilobytes, 10, 8000, 10)
        settings[f"{kind}_in"] = choice(f"{kind.title()} goes in", mem_type, MEM_TYPES)
    settings["mode"] = choice("Mode", "direct", MODES)
    figures = {
        "llc_bytes": field("LLC (bytes)", team.llc_bytes, 0),
        "ddr_bytes": field("DDR budget (bytes)", team.ddr_bytes, 0),
    }
    return Explorer(partial(_draw, team), settings, figures)


def _draw(team: perf.Profile, now: Values) -> View:
    profile = edited(team, llc_bytes=now.llc_bytes, ddr_bytes=now.ddr_bytes)
    requests = [Request(k, vars(now)[f"{k}_kb"] * 1000, vars(now)[f"{k}_in"]) for k in _BUFFERS]
    plan = place(requests, now.mode, profile)

    picture, clauses = Picture(), []
    for pool in plan.pools:
        used, over = f"{pool.used / 1e6:,.2f}", pool.used - pool.capacity
        room = f"{pool.capacity / 1e6:,.2f} MB" if pool.capacity else f"none in {now.mode} mode"
        picture.caption(f"{pool.mem_type}: {used} MB of {room}{' ✗' * (over > 0)}", "head")
        scale, left = 100 / max(pool.used, pool.capacity, 1), 0.0
        picture.bar(0, pool.capacity * scale, GREY, fill="none")
        for request in (r for r in requests if r.mem_type == pool.mem_type):
            right = left + request.size * scale
            name = request.kind if right - left > 23 else request.kind[0].upper()
            picture.bar(left, right, _COLOURS[request.kind], name)
            left = right
        if over > 0:
            picture.bar(pool.capacity * scale, 100, RED, fill="stripes", down=24, height=8)
        picture.upright(pool.capacity * scale, 18, 32)
        picture.y += 38
        if pool.holds:
            state = f"is {over:,} bytes over" if over > 0 else f"has {-over:,} bytes free"
            state = state if pool.capacity else "is not available"
            clauses.append(f"{pool.mem_type} ({', '.join(pool.holds)}) {state}")
    picture.caption(
        "S, P, B: scratch, persistent, binary. Stripes: too much. Each bar has its own scale."
    )
    picture.caption(f"LLC and DDR: {profile.label}. TCM: documented, roughly.", "source")

    severities = {finding.severity for finding in plan.findings}
    verdict = "fits" if plan.fits else "fails" if "error" in severities else "is too close to call"
    sentence = f"In {now.mode} mode this plan {verdict}: {'; '.join(clauses)}."
    return View(picture, sentence, plan.findings)
