"""Markers for the lessons on cores, the frame budget and votes."""

from typing import Any

from lpaikit import bitmask, perf
from lpaikit.exercises._marking import Wrong, attempt, expect, marker

DENOISER = perf.Workload(cycles=900_000, traffic_bytes=300_000)
DENOISER_RATE, DEADLINE_MS, MOST_BANDWIDTH = 50, 3.5, 100_000_000


@marker
def build_a_mask(mask_for: Any) -> None:
    for compiled in ("0,1", "0", "1"):
        for wanted in ([0], [1], [0, 1], [1, 1]):
            usable = set(wanted) & set(bitmask.parse_cores(compiled))
            rule = "" if usable == set(wanted) else "core_not_compiled"
            expect(mask_for, (wanted, compiled), bitmask.to_mask(usable) or None, rule)


@marker
def derive_settings(settings_for: Any) -> None:
    for hop_ms, window_ms in ((10, 10), (100, 20), (10, 3), (16, 4), (30, 30), (12, 1), (2000, 50)):
        least = perf.derive(hop_ms, window_ms)
        given, wanted = f"settings_for({hop_ms}, {window_ms})", (least.fps, least.ftrt_ratio)
        found = attempt(given, settings_for, hop_ms, window_ms)
        if not isinstance(found, tuple) or [type(value) for value in found] != [int, int]:
            raise Wrong(given, f"two whole numbers, {wanted}", repr(found))
        if found != wanted:
            as_factor = found[1] < 10
            raise Wrong(given, wanted, found, "ftrt_ratio_in_tenths" if as_factor else "")


@marker
def lowest_votes(controls: Any) -> None:
    if not isinstance(controls, perf.EnpuPerfCfg):
        raise Wrong(repr(controls), "a perf.EnpuPerfCfg", type(controls).__name__)
    given = ", ".join(f"{name} {value}" for name, value in vars(controls).items())
    vote = attempt(given, perf.vote, DENOISER, perf.PerfCfg(), controls)
    for finding in perf.admit(DENOISER, enpu=controls):
        raise Wrong(given, "a client that finalize admits", finding.message, finding.id)
    if controls.frame_rate != DENOISER_RATE:
        raise Wrong(given, f"the true frame_rate, {DENOISER_RATE}", controls.frame_rate)
    if vote.latency_ms > DEADLINE_MS:
        found = f"{vote.latency_ms:g} ms, at level {vote.level}"
        raise Wrong(given, f"an inference of {DEADLINE_MS} ms or less", found)
    if vote.level:
        lower = perf.EnpuPerfCfg(enpu_floor_clock_level=vote.level - 1)
        if perf.vote(DENOISER, enpu=lower).latency_ms <= DEADLINE_MS:
            raise Wrong(given, "the lowest level that is fast enough", f"level {vote.level}")
    needed = DENOISER.traffic_bytes / DEADLINE_MS * 1000
    if not needed <= vote.bandwidth <= MOST_BANDWIDTH:
        wanted = f"{needed / 1e6:.1f} to {MOST_BANDWIDTH // 10**6} MB/s"
        raise Wrong(given, wanted, f"{vote.bandwidth / 1e6:g} MB/s")
