"""What the backend keeps for a context and for a graph, and one run of that graph."""

from dataclasses import dataclass, field, replace

from lpaikit.alignment import Requirement
from lpaikit.lifecycle import _kws, enpu
from lpaikit.lifecycle._heap import Buffer
from lpaikit.perf import CoreAffinity, EnpuPerfCfg, PerfCfg, Workload

_FIELDS = {PerfCfg: "perf", EnpuPerfCfg: "enpu", CoreAffinity: "affinity"}


@dataclass
class Context:
    info: _kws.BinaryInfo
    binary: Buffer  # the caller's own if it is persistent, else the backend's copy
    island: bool = False
    registered: list[Buffer] = field(default_factory=list)

    @property
    def buffers(self) -> list[Buffer]:
        return [self.binary, *self.registered]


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
        state = self.memory["persistent"]
        enpu.write(state._data, state.address, bytes(_kws.KEYWORDS), requirement)

    def run(self, features: Buffer, scores: Buffer, requirement: Requirement) -> None:
        def read(buffer: Buffer, count: int) -> bytes:
            return enpu.read(buffer._data, buffer.address, count, requirement)

        def write(buffer: Buffer, data: bytes) -> None:
            enpu.write(buffer._data, buffer.address, data, requirement)

        scratch, state = self.memory["scratch"], self.memory["persistent"]
        weights = read(self.context.binary, _kws.WEIGHTS.stop)[_kws.WEIGHTS]
        write(scratch, _kws.match(weights, read(features, _kws.FEATURES)))
        result = _kws.remember(read(state, _kws.KEYWORDS), read(scratch, _kws.KEYWORDS))
        write(state, result)
        write(scores, result)
