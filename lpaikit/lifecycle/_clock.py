"""Virtual time, and the inferences that end as it passes."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from lpaikit.lifecycle._heap import Buffer

CALL_US = 10  # illustrative, and only there to keep calls apart on a timeline


@dataclass(frozen=True)
class Run:
    """One inference on the eNPU."""

    graph: str
    core: int
    start_us: int
    end_us: int


class Job(NamedTuple):
    """A run that has not ended: the buffers that it holds, and what it does when it ends."""

    run: Run
    features: Buffer
    scores: Buffer
    complete: Callable[[], None]


class Clock:
    def __init__(self) -> None:
        self.now_us = 0
        self.runs: list[Run] = []
        self.pending: deque[Job] = deque()

    @property
    def idle_at_us(self) -> int:
        """When the last submitted run ends."""
        return self.runs[-1].end_us if self.runs else 0

    def submit(self, job: Job) -> None:
        self.runs.append(job.run)
        self.pending.append(job)

    def advance(self, until_us: int) -> None:
        self.now_us = max(self.now_us, until_us)
        while self.pending and self.pending[0].run.end_us <= self.now_us:
            self.pending.popleft().complete()

    def drain(self) -> None:
        self.advance(self.idle_at_us)
