"""Several clients on one or two cores."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from lpaikit import bitmask
from lpaikit._arguments import listed, positive, store
from lpaikit.findings import RuleError
from lpaikit.perf._budget import frame_budget
from lpaikit.perf._settings import CoreAffinity, PerfCfg

MOST_JOBS = 100_000


@dataclass(frozen=True)
class Client:
    """A graph that submits ``fps`` jobs a second, each of which keeps a core for ``run_ms``."""

    name: str
    fps: int
    run_ms: float
    core_selection: int = CoreAffinity.core_selection
    affinity: str = CoreAffinity.affinity
    ftrt_ratio: int = PerfCfg.ftrt_ratio
    enable_core_selection: str = "0,1"

    def __post_init__(self) -> None:
        timing = PerfCfg(self.fps, self.ftrt_ratio)
        wish = CoreAffinity(self.affinity, self.core_selection)
        bitmask.parse_cores(self.enable_core_selection)
        store(self, fps=timing.fps, ftrt_ratio=timing.ftrt_ratio)
        store(self, core_selection=wish.core_selection, run_ms=positive("run_ms", self.run_ms))


@dataclass(frozen=True)
class Job:
    """One inference: when it was submitted, where and when it ran, and when it was due."""

    client: str
    core: int
    release_ms: float
    start_ms: float
    end_ms: float
    deadline_ms: float
    missed: bool


def schedule(clients: Iterable[Client], duration_ms: float = 100) -> list[Job]:
    """Run the jobs that are submitted in ``duration_ms``. Each is due at the end of its window.

    Assumed: first come, first served, with ties in the order of ``clients``; a job takes the
    allowed core on which it starts soonest; all have one priority, so none is pre-empted.
    Raises ``RuleError`` if a client's mask names no compiled core.
    """
    everyone = listed("clients", clients, Client)
    duration_ms = positive("duration_ms", duration_ms)
    counts = [math.ceil(duration_ms * client.fps / 1000) for client in everyone]
    if sum(counts) > MOST_JOBS:
        raise ValueError(f"that is {sum(counts):,} jobs; the limit is {MOST_JOBS:,}")
    cores = [_usable_cores(client) for client in everyone]
    releases = sorted(
        (frame * 1000 / client.fps, index)
        for index, client in enumerate(everyone)
        for frame in range(counts[index])
    )
    free_at: dict[int, float] = {}
    jobs = []
    for release, index in releases:
        client = everyone[index]
        starts = {core: max(release, free_at.get(core, 0.0)) for core in cores[index]}
        core = min(starts, key=starts.__getitem__)
        end = starts[core] + client.run_ms
        free_at[core] = end
        deadline = release + frame_budget(client.fps, client.ftrt_ratio).window_ms
        missed = round(end - deadline, 9) > 0
        jobs.append(Job(client.name, core, release, starts[core], end, deadline, missed))
    return jobs


def _usable_cores(client: Client) -> tuple[int, ...]:
    cores = bitmask.allowed(client.core_selection, client.affinity, client.enable_core_selection)
    if not cores.preferred:
        raise RuleError(bitmask.check(client.core_selection, client.enable_core_selection)[0])
    return cores.preferred + cores.fallback
