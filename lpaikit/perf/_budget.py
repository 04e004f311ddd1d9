"""How long a frame lasts, and how much of it the inference may take."""

import math
from dataclasses import dataclass
from fractions import Fraction

from lpaikit._arguments import MODES, one_of, positive, whole
from lpaikit.knowledge import Profile
from lpaikit.perf._settings import ILLUSTRATIVE, PerfCfg


@dataclass(frozen=True)
class Budget:
    """A frame, the speed-up that ``ftrt_ratio`` asks for, and the window that is left."""

    fps: int
    ftrt_ratio: int
    frame_ms: float
    factor: float
    window_ms: float


def frame_budget(fps: int, ftrt_ratio: int = 10) -> Budget:
    """A client's source says that 50 is 5.0×, so 10 is inferred to be 1.0×: the whole frame."""
    whole("fps", fps, 1)
    whole("ftrt_ratio", ftrt_ratio, 1)
    return Budget(fps, ftrt_ratio, 1000 / fps, ftrt_ratio / 10, 10_000 / (fps * ftrt_ratio))


def derive(hop_ms: float, window_ms: float) -> PerfCfg:
    """The lowest settings that keep up with a hop and finish an inference within a window."""
    # As decimals, so that a 10 ms hop with a 0.1 ms window is not rounded up one step too far.
    hop = Fraction(str(positive("hop_ms", hop_ms)))
    window = Fraction(str(positive("window_ms", window_ms)))
    fps = math.ceil(1000 / hop)
    return PerfCfg(fps, max(10, math.ceil(10_000 / (fps * window))))


def call_overhead_ms(mode: str, profile: Profile = ILLUSTRATIVE) -> float:
    """What it costs to reach the backend for one inference. Only FastRPC leaves the processor."""
    remote = one_of("mode", mode, MODES) == "fastrpc"
    return profile.fastrpc_round_trip_us / 1000 if remote else 0.0
