"""What the backend keeps for a context and for a graph, and one run of that graph."""

from dataclasses import dataclass, field, replace

from lpaikit.alignment import Requirement
from lpaikit.lifecycle import _kws
from lpaikit.lifecycle._buffers import Buffer, enpu_read, enpu_write
from lpaikit.perf import CoreAffinity, EnpuPerfCfg, PerfCfg, Workload

_FIELDS = {PerfCfg: "perf", EnpuPerfCfg: "enpu", CoreAffinity: "affinity"}


@dataclass
class Context:
    info: _kws.BinaryInfo
    binary: Buffer  # the caller's own if it is persistent, else the backend's copy
    island: bool = False
    registered: list[Buffer] = field(default_factory=list)


@dataclass
class Graph:
    context: Context
    memory: dict[str, Buffer] = field(default_factory=dict)
    perf: PerfCfg = field(default_factory=PerfCfg)
    enpu: EnpuPerfCfg = field(default_factory=EnpuPerfCfg)
    affinity: CoreAffinity = field(default_factory=CoreAffinity)

    @property
    def workload(self) -> Workload:
        return Workload(self.context.info.cycles, self.context.info.traffic_bytes)

    @property
    def needs(self) -> dict[str, int]:
        info = self.context.info
        return {"scratch": info.scratch_bytes, "persistent": info.persistent_bytes}

    def configured(self, settings: tuple[object, ...]) -> "Graph":
        changed = replace(self)
        for setting in settings:
            if type(setting) not in _FIELDS:
                kinds = ", ".join(kind.__name__ for kind in _FIELDS)
                raise ValueError(f"a setting is {setting!r}; it must be one of {kinds}")
            setattr(changed, _FIELDS[type(setting)], setting)
        return changed

    def reset(self, requirement: Requirement) -> None:
        """Outside direct mode the backend finds its own memory. Assumed: state starts at zero."""
        for kind in self.needs:
            self.memory.setdefault(kind, Buffer(kind, 0, _kws.KEYWORDS * requirement.size))
        enpu_write(self.memory["persistent"], bytes(_kws.KEYWORDS), requirement)

    def run(self, features: Buffer, scores: Buffer, requirement: Requirement) -> None:
        scratch, state = self.memory["scratch"], self.memory["persistent"]
        weights = enpu_read(self.context.binary, _kws.WEIGHTS.stop, requirement)[_kws.WEIGHTS]
        frame = enpu_read(features, _kws.FEATURES, requirement)
        enpu_write(scratch, _kws.match(weights, frame), requirement)
        layers = (enpu_read(buffer, _kws.KEYWORDS, requirement) for buffer in (state, scratch))
        result = _kws.remember(*layers)
        enpu_write(state, result, requirement)
        enpu_write(scores, result, requirement)
