"""Which processor a library was built for, read without loading it."""

import platform
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from lpaikit.findings import Finding

_MACHINES = {"EM_X86_64": "x86_64", "EM_AARCH64": "aarch64", "EM_QDSP6": "hexagon"}
_SDK_FOLDERS = {
    "x86_64": "lib/x86_64-linux-clang",
    "aarch64": "lib/aarch64-android",
    "hexagon": "lib/lpai-vN or lib/hexagon-vM",
}


def this_machine() -> str:
    return "Windows" if platform.system() == "Windows" else platform.machine()


def architecture(path: Path) -> str | None:
    """None for a file that is no library. A DLL is only recognised, as "Windows"."""
    with path.open("rb") as file:
        if file.read(2) == b"MZ":
            return "Windows"
        try:
            elf = ELFFile(file)
            ends = [segment["p_offset"] + segment["p_filesz"] for segment in elf.iter_segments()]
        except (ELFError, OSError, OverflowError, ValueError):  # the last three: wild offsets
            return None
    if max(ends, default=0) > path.stat().st_size:
        return None
    machine = str(elf["e_machine"])
    return _MACHINES.get(machine, machine.removeprefix("EM_").lower())


def check(path: Path, wanted: str, shown: str) -> list[Finding]:
    """The file, known to the user as ``shown``, must be a library for the ``wanted`` processor."""
    found = architecture(path)
    if found is None:
        message = f"its {path.stat().st_size:,} bytes are no shared library, or one cut short"
        return [Finding("not_qnn_library", "error", message, file=shown)]
    if found == wanted:
        return []
    message = f"this {path.name} is built for {found}, but it has to run on {wanted}"
    fix = f"use the one in the SDK's {_SDK_FOLDERS[wanted]}" if wanted in _SDK_FOLDERS else ""
    return [Finding("wrong_architecture", "error", message, fix, shown)]
