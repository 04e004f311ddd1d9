"""QNN's backends, the files that LPAI needs, and where the two loaders look for them."""

import tomllib
from collections.abc import Container, Mapping
from dataclasses import dataclass
from pathlib import Path

from lpaikit._arguments import HARDWARE_VERSIONS, MODES, one_of

__all__ = ["HARDWARE", "File", "Library", "Search", "libraries", "lpai_files", "search"]

_BACKENDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_DSP_DEFAULTS = {
    "android": ("/vendor/lib/rfsa/adsp", "/vendor/dsp"),
    "linux": ("/usr/lib/rfsa/adsp", "/usr/lib/dsp"),
}

#: The seven backends, and what each runs a graph on.
HARDWARE: dict[str, str] = {name: entry["hardware"] for name, entry in _BACKENDS.items()}


@dataclass(frozen=True)
class Library:
    """One library of a backend. ``target`` is its folder under the SDK's ``lib``."""

    backend: str
    target: str
    file: str
    role: str


@dataclass(frozen=True)
class File:
    """A library that LPAI needs, its folder in the SDK, and the side that loads it."""

    name: str
    folder: str
    architecture: str
    side: str
    sign: bool
    role: str


@dataclass(frozen=True)
class Search:
    """A loader's search: the variable it read, the paths it tries, and those that hold a copy."""

    variable: str
    candidates: tuple[str, ...]
    copies: tuple[str, ...]

    @property
    def winner(self) -> str | None:
        """The copy that loads, which is the first one found."""
        return self.copies[0] if self.copies else None


def libraries(*backends: str, target: str | None = None) -> list[Library]:
    """The libraries of these backends, or of all seven, on one target or on every known one."""
    found = [
        Library(backend, folder, _file_name(stem, folder), role)
        for backend in backends or HARDWARE
        for folder, files in _BACKENDS[one_of("backend", backend, HARDWARE)]["targets"].items()
        for stem, role in files.items()
    ]
    if target is not None:
        one_of("target", target, sorted({library.target for library in found}))
    return [library for library in found if target in (None, library.target)]


def lpai_files(
    mode: str,
    *,
    client: str = "qnn-net-run",
    lpai: str = "v6",
    hexagon: str = "v81",
    host: str = "linux",
) -> list[File]:
    """The SDK's libraries for a mode, on an Android device or, in x86 mode, on the ``host``.

    ``client`` is ``"qnn-net-run"`` or ``"own"``. The defaults are the versions of an SM8850.
    """
    one_of("mode", mode, MODES)
    tool = one_of("client", client, ("qnn-net-run", "own")) == "qnn-net-run"
    one_of("lpai", lpai, HARDWARE_VERSIONS)
    one_of("hexagon", hexagon, ("v73", "v75", "v79", "v81", "v85", "v89"))
    windows = one_of("host", host, ("linux", "windows")) == "windows"

    pc = ("lib/x86_64-windows-msvc" if windows else "lib/x86_64-linux-clang", "x86_64")
    arm = ("lib/aarch64-android", "aarch64")
    enpu = (f"lib/lpai-{lpai}/unsigned", "hexagon")
    dsp = (f"lib/hexagon-{hexagon}/unsigned", "hexagon")
    runner = f"QnnNetRunDirect{hexagon.upper()}"
    rows = [
        ("x86", True, pc, "QnnLpai", "backend"),
        ("x86", tool, pc, "QnnLpaiNetRunExtensions", "extension"),
        ("fastrpc", True, arm, "QnnLpai", "backend"),
        ("fastrpc", True, arm, "QnnLpaiStub", "stub"),
        ("fastrpc", True, arm, "QnnSystem", "system"),
        ("fastrpc", True, enpu, "QnnLpaiSkel", "skel"),
        ("direct", True, arm, "QnnSystem", "system"),
        ("direct", tool, arm, f"{runner}Stub", "stub"),
        ("direct", tool, dsp, f"{runner}Skel", "skel"),
        ("direct", tool, dsp, "QnnHexagonSkel_dspApp", "skel"),
        ("direct", not tool, dsp, "QnnSystem", "system"),
        ("direct", True, enpu, "QnnLpai", "native"),
        ("direct", tool, enpu, "QnnLpaiNetRunExtensions", "extension"),
    ]
    files = []
    for used_in, needed, (folder, architecture), stem, role in rows:
        if used_in == mode and needed:
            side = "dsp" if architecture == "hexagon" else "cpu"
            name = _file_name(stem, folder)
            files.append(File(name, folder, architecture, side, side == "dsp", role))
    return files


def search(
    name: str,
    side: str,
    environment: Mapping[str, str],
    present: Container[str] = (),
    *,
    system: str = "android",
    direct: bool = False,
) -> Search:
    """Follow the ``"cpu"`` or ``"dsp"`` loader as it looks for a library among ``present`` paths.

    The DSP's order is that of open-source FastRPC. With ``direct``, your own entries are searched
    only in their ``adsp`` subfolder, as LiteRT's guide reports for direct mode. The CPU loader's
    system folders are left out.
    """
    if one_of("side", side, ("cpu", "dsp")) == "cpu":
        windows = one_of("system", system, (*_DSP_DEFAULTS, "windows")) == "windows"
        variable, separator, slash = (
            ("PATH", ";", "\\") if windows else ("LD_LIBRARY_PATH", ":", "/")
        )
        value = environment.get(variable, "")
        if system == "linux":  # glibc splits at either mark; Android's loader does not
            value = value.replace(";", ":")
        entries = _entries(value, separator, slash)
        paths = [f"{entry}{slash}{name}" for entry in entries]
    else:
        defaults = _DSP_DEFAULTS[one_of("system", system, _DSP_DEFAULTS)]
        variable = "DSP_LIBRARY_PATH" if "DSP_LIBRARY_PATH" in environment else "ADSP_LIBRARY_PATH"
        paths = []
        for entry in (*_entries(environment.get(variable, ""), ";", "/"), *defaults):
            paths.append(f"{entry}/adsp/{name}")
            if entry in defaults or not direct:
                paths.append(f"{entry}/{name}")
    candidates = tuple(dict.fromkeys(paths))
    return Search(variable, candidates, tuple(path for path in candidates if path in present))


def _entries(value: str, separator: str, slash: str) -> list[str]:
    return [entry.rstrip(slash) for entry in value.split(separator) if entry]


def _file_name(stem: str, target: str) -> str:
    if target == "not established":
        return stem
    return f"{stem}.dll" if "windows" in target else f"lib{stem}.so"
