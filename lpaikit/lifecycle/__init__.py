"""A simulated LPAI runtime, in which a mistake has its consequence and names its rule.

It is a teaching model. It was never compared with an LPAI library, and its times, sizes and
alignments are illustrative.
"""

from lpaikit.lifecycle._app import App, bring_up
from lpaikit.lifecycle._backend import Provider
from lpaikit.lifecycle._buffers import Buffer
from lpaikit.lifecycle._kws import BinaryInfo, audio_frame, compile_binary
from lpaikit.lifecycle._machine import Handle
from lpaikit.lifecycle._process import Device
from lpaikit.lifecycle._recorder import Call, Run
from lpaikit.lifecycle._runtime import (
    ALIGNMENT_REQ,
    PERSISTENT_MEM_SIZE,
    REQUIRE_PERSISTENT_BINARY,
    SCRATCH_MEM_SIZE,
    Runtime,
)

__all__ = [
    "ALIGNMENT_REQ",
    "PERSISTENT_MEM_SIZE",
    "REQUIRE_PERSISTENT_BINARY",
    "SCRATCH_MEM_SIZE",
    "App",
    "BinaryInfo",
    "Buffer",
    "Call",
    "Device",
    "Handle",
    "Provider",
    "Run",
    "Runtime",
    "audio_frame",
    "bring_up",
    "compile_binary",
]
