"""Which buffer goes in which memory: DDR, LLC or TCM."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from lpaikit._arguments import MODES, one_of, whole
from lpaikit.alignment import Requirement, layout
from lpaikit.findings import Finding, Severity
from lpaikit.knowledge import Profile
from lpaikit.perf import ILLUSTRATIVE

__all__ = ["TCM_BYTES", "Plan", "Pool", "Request", "fastest", "place"]

KINDS = ("scratch", "persistent", "io", "binary")
MEM_TYPES = ("TCM", "LLC", "DDR")  # fastest first
TCM_BYTES = 1_940_000  #: The glossary's "about 1.94 MB", read in decimal units.
TCM_BYTES_IF_BINARY = int(1.94 * 2**20)


@dataclass(frozen=True)
class Request:
    """A "scratch", "persistent", "io" or "binary" buffer, in "DDR", "LLC" or "TCM"."""

    kind: str
    size: int
    mem_type: str = "DDR"

    def __post_init__(self) -> None:
        one_of("kind", self.kind, KINDS)
        whole("size", self.size)
        one_of("mem_type", self.mem_type, MEM_TYPES)


@dataclass(frozen=True)
class Pool:
    """One memory's bytes in use, padding included. Its capacity is 0 where the mode lacks it."""

    mem_type: str
    holds: tuple[str, ...]
    used: int
    capacity: int


@dataclass(frozen=True)
class Plan:
    """The requests, how full they make each pool, and the rules that they break."""

    requests: tuple[Request, ...]
    pools: tuple[Pool, ...]
    findings: tuple[Finding, ...]

    @property
    def fits(self) -> bool:
        """True if nothing is refused or too close to call."""
        return all(finding.severity == "note" for finding in self.findings)


def place(requests: Iterable[Request], mode: str, profile: Profile = ILLUSTRATIVE) -> Plan:
    """Put each buffer where it asks to be, and report what the mode and the pools refuse."""
    direct = one_of("mode", mode, MODES) == "direct"
    wanted = tuple(requests)
    requirement = Requirement(profile.start_alignment, profile.size_alignment)
    capacities = (TCM_BYTES * direct, profile.llc_bytes * direct, profile.ddr_bytes)
    pools = []
    for mem_type, capacity in zip(MEM_TYPES, capacities, strict=True):
        held = [request for request in wanted if request.mem_type == mem_type]
        used = layout({str(i): request.size for i, request in enumerate(held)}, requirement).total
        pools.append(Pool(mem_type, tuple(request.kind for request in held), used, capacity))
    findings = (_judge(pool, mode, profile) for pool in pools)
    return Plan(wanted, tuple(pools), tuple(filter(None, findings)))


def fastest(sizes: Mapping[str, int], mode: str, profile: Profile = ILLUSTRATIVE) -> Plan:
    """Give each kind of buffer, in your order, the fastest memory in which it surely fits."""
    placed: list[Request] = []
    for kind, size in sizes.items():
        options = (Request(kind, size, mem_type) for mem_type in ("TCM", "LLC"))
        clean = (r for r in options if not _on_chip_findings([*placed, r], mode, profile))
        placed.append(next(clean, Request(kind, size)))
    return place(placed, mode, profile)


def _on_chip_findings(requests: list[Request], mode: str, profile: Profile) -> tuple[Finding, ...]:
    return place((r for r in requests if r.mem_type != "DDR"), mode, profile).findings


def _judge(pool: Pool, mode: str, profile: Profile) -> Finding | None:
    name, over = pool.mem_type, pool.used - pool.capacity
    asked = f"{pool.used:,} bytes of {name} are asked for ({', '.join(pool.holds)})"
    severity: Severity = "error"
    if name == "DDR":
        message = f"{asked}, but the budget is {pool.capacity:,} ({profile.label})"
        fix = f"free or save {over:,} bytes"
        return Finding("out_of_memory", severity, message, fix) if over > 0 else None
    if pool.holds and mode != "direct":
        message = f"{asked} in {mode} mode, but only direct mode has {name}"
        fix = "use QNN_LPAI_MEM_TYPE_DDR, or run in direct mode"
    elif over > 0:
        size = "about 1.94 MB" if name == "TCM" else f"{pool.capacity:,} ({profile.label})"
        message = f"{asked}, but the pool holds {size}"
        fix = f"move at least {over:,} bytes to a slower memory"
        if name == "TCM" and pool.used <= TCM_BYTES_IF_BINARY:
            severity = "warning"
            message += ": too close to call, as that fits only if a MB is 1,048,576 bytes"
    elif others := [kind for kind in pool.holds if kind in ("io", "binary")]:
        severity = "note"
        message = f"that {name} can hold {' or '.join(others)} buffers is not established"
        fix = "try it on your device, or keep them in DDR"
    else:
        return None
    return Finding("tcm_llc_misuse", severity, message, fix)
