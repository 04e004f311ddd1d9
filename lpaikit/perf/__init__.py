"""Time and clocks: the frame budget, the votes, admission, and clients that share cores.

Qualcomm's vote formula and clock levels are not established. This is a teaching model that agrees
with what is public, and its hardware figures come from one replaceable profile.
"""

from lpaikit import knowledge
from lpaikit.knowledge import Profile
from lpaikit.perf._budget import Budget, call_overhead_ms, derive, frame_budget
from lpaikit.perf._schedule import Client, Job, schedule
from lpaikit.perf._settings import (
    CLIENT_TYPES,
    ILLUSTRATIVE,
    KEYWORD_SPOTTER,
    CoreAffinity,
    EnpuPerfCfg,
    PerfCfg,
    Workload,
)
from lpaikit.perf._votes import Vote, admit, vote

__all__ = [
    "CLIENT_TYPES",
    "ILLUSTRATIVE",
    "KEYWORD_SPOTTER",
    "Budget",
    "Client",
    "CoreAffinity",
    "EnpuPerfCfg",
    "Job",
    "PerfCfg",
    "Profile",
    "Vote",
    "Workload",
    "admit",
    "call_overhead_ms",
    "derive",
    "frame_budget",
    "schedule",
    "team_profile",
    "vote",
]


def team_profile() -> Profile:
    """The profile in the team's ``lpaikit.toml``, else the illustrative one."""
    return knowledge.load().profile
