"""How long a frame lasts, and how much of it the inference may take."""

import math
from dataclasses import dataclass
from fractions import Fraction

from lpaikit._arguments import MODES, of_type, one_of, positive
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


def frame_budget(fps: int, ftrt_ratio: int = PerfCfg.ftrt_ratio) -> Budget:
    """A client's source says that 50 is 5.0×, so 10 is inferred to be 1.0×: the whole frame."""
    checked = PerfCfg(fps, ftrt_ratio)
    fps, ftrt_ratio = checked.fps, checked.ftrt_ratio
    return Budget(fps, ftrt_ratio, 1000 / fps, ftrt_ratio / 10, 10_000 / (fps * ftrt_ratio))


def derive(hop_ms: float, window_ms: float) -> PerfCfg:
    """The lowest settings that keep up with a hop and finish an inference within a window."""
    hop = Fraction(positive("hop_ms", hop_ms))
    window = Fraction(positive("window_ms", window_ms))
    fps = _round_up(1000 / hop)
    return PerfCfg(fps, max(10, _round_up(10_000 / (fps * window))))


def _round_up(value: Fraction) -> int:
    """No float is exactly 1000/24 or 0.1, so an excess as small as a float32's error is ignored."""
    nearest = round(value)
    return nearest if abs(value - nearest) * 10**7 <= nearest else math.ceil(value)


def call_overhead_ms(mode: str, profile: Profile = ILLUSTRATIVE) -> float:
    """What it costs to reach the backend for one inference. Only FastRPC leaves the processor."""
    of_type("profile", profile, Profile)
    remote = one_of("mode", mode, MODES) == "fastrpc"
    return profile.fastrpc_round_trip_us / 1000 if remote else 0.0
