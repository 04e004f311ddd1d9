"""Chips, SDK releases and the SDK's commands. This builds text and runs nothing.

No command has been run against an LPAI library or device. A ``host`` is ``"linux"``, for a POSIX
shell, or ``"windows"``, for PowerShell.
"""

from lpaikit.sdk._client import client_source, excerpt
from lpaikit.sdk._commands import (
    DEVICE_FOLDER,
    convert,
    converter,
    generator,
    net_run,
    profile_viewer,
    sign,
)
from lpaikit.sdk._runbook import runbook
from lpaikit.sdk._versions import RELEASES, SOCS, Release, Soc, check_binary, sdk_for

__all__ = [
    "DEVICE_FOLDER",
    "RELEASES",
    "SOCS",
    "Release",
    "Soc",
    "check_binary",
    "client_source",
    "convert",
    "converter",
    "excerpt",
    "generator",
    "net_run",
    "profile_viewer",
    "runbook",
    "sdk_for",
    "sign",
]
