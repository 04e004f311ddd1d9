"""What a client asks for, under the JSON files' key names, and what its model costs."""

from dataclasses import dataclass

from lpaikit import bitmask
from lpaikit._arguments import amount, one_of, positive, store
from lpaikit.knowledge import Profile

CLIENT_TYPES = ("real_time", "non_real_time")
ILLUSTRATIVE = Profile()


@dataclass(frozen=True)
class PerfCfg:
    """``QnnLpaiGraph_PerfCfg_t``, with the documented defaults. ``ftrt_ratio`` is in tenths."""

    fps: int = 1
    ftrt_ratio: int = 10
    client_type: str = "real_time"

    def __post_init__(self) -> None:
        store(self, fps=amount("fps", self.fps, 1))
        store(self, ftrt_ratio=amount("ftrt_ratio", self.ftrt_ratio, 1))
        one_of("client_type", self.client_type, CLIENT_TYPES)


@dataclass(frozen=True)
class EnpuPerfCfg:
    """The five controls of ``QnnLpaiGraph_EnpuPerfCfg_t``, with the documented defaults."""

    frame_rate: int = 1
    enpu_clock_scale: int = 1
    enpu_floor_clock_level: int = 0
    enpu_bw_scale: int = 1
    enpu_floor_bw: int = 0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            least = 0 if "floor" in name else 1
            store(self, **{name: amount(name, value, least)})


@dataclass(frozen=True)
class CoreAffinity:
    """``QnnLpaiGraph_CoreAffinity_t``, with the documented defaults."""

    affinity: str = "soft"
    core_selection: int = 0

    def __post_init__(self) -> None:
        one_of("affinity", self.affinity, bitmask.AFFINITIES)
        store(self, core_selection=bitmask.to_mask(bitmask.to_cores(self.core_selection)))


@dataclass(frozen=True)
class Workload:
    """What one inference costs: eNPU cycles, and bytes of memory traffic."""

    cycles: int
    traffic_bytes: int = 0

    def __post_init__(self) -> None:
        store(self, cycles=amount("cycles", self.cycles, 1))
        store(self, traffic_bytes=amount("traffic_bytes", self.traffic_bytes))

    @classmethod
    def measured(cls, latency_ms: float, clock_mhz: float, traffic_bytes: int = 0) -> "Workload":
        """The cost behind a latency that you measured at a known clock."""
        cycles = positive("latency_ms", latency_ms) * positive("clock_mhz", clock_mhz) * 1000
        return cls(round(cycles), traffic_bytes)


KEYWORD_SPOTTER = Workload(cycles=400_000, traffic_bytes=250_000)
DEFAULT_PERF, DEFAULT_ENPU = PerfCfg(), EnpuPerfCfg()
