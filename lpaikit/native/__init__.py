"""Real QNN libraries, called through their public interface in a child process.

A library that does not load, crashes or hangs raises :class:`~lpaikit.findings.RuleError`.
None of this has been run against an LPAI library.
"""

import os
import sys
import tempfile
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from lpaikit._text import decode, open_input, open_regular
from lpaikit.errors import InputError
from lpaikit.findings import RuleError
from lpaikit.native import _abi, _application, _binary, _example
from lpaikit.native._abi import Provider
from lpaikit.native._application import Call
from lpaikit.native._binary import BACKEND_NAMES, Binary, Graph, Tensor
from lpaikit.native._child import TIMEOUT, isolated
from lpaikit.native._example import reference_scores

__all__ = [
    "BACKEND_NAMES",
    "TIMEOUT",
    "Binary",
    "Call",
    "Graph",
    "Provider",
    "Tensor",
    "capture",
    "compile_example",
    "inspect",
    "library",
    "providers",
    "reference_scores",
    "run",
]

_INSTALL = "install lpaikit with its qnn extra, which comes under Qualcomm's licence"


def library(name: str) -> Path:
    """A library of the ``qnn`` extra: ``"Htp"``, ``"Saver"``, ``"System"``, ``"Gpu"``, ``"Ir"``."""
    if not find_spec("onnxruntime_qnn"):
        raise InputError(f"this needs a real QNN library: {_INSTALL}")
    from onnxruntime_qnn import LIB_DIR_FULL_PATH

    path = Path(LIB_DIR_FULL_PATH, _file_name(name))
    if not path.is_file():
        raise InputError(f"the qnn extra has no {path.name}")
    return path


def providers(library: str | Path, *, timeout: float = TIMEOUT) -> list[Provider]:
    """Load a backend or System library and list its providers."""
    return isolated(_abi.providers, Path(library), timeout=timeout)


def inspect(binary: str | Path, *, timeout: float = TIMEOUT) -> Binary:
    """Describe a context binary, with the SDK's System library or else the extra's."""
    path = Path(binary)
    open_regular(path).close()
    system = _system_library()
    try:
        return isolated(_binary.describe, system, path, timeout=timeout)
    except RuleError as error:
        if error.finding.id != "library_crash":
            raise
        providers(system, timeout=timeout)  # if it is sound on its own, the file is to blame
        message = f"while reading it, {error.finding.message}"
        raise _abi.failure("context_binary_corrupt", path, message) from None


def compile_example(path: str | Path, graphs: Iterable[str] = ("kws",)) -> Path:
    """Compile a 40-to-12 quantised layer for HTP into a new file, once for each graph name."""
    binary = isolated(_example.build, library("Htp"), tuple(graphs), timeout=4 * TIMEOUT)
    with Path(path).open("xb") as file:
        file.write(binary)
    return Path(path)


def run(steps: Iterable[str], binary: str | Path) -> list[Call]:
    """Make calls on the HTP simulator, with a binary from :func:`compile_example`.

    Each step acts on the newest handle of its kind. The steps are ``QnnBackend_create``,
    ``QnnContext_create``, ``QnnContext_createFromBinary [half|text]``, ``QnnGraph_create NAME``,
    ``QnnGraph_retrieve NAME``, ``QnnTensor_createGraphTensor``, ``QnnGraph_finalize``,
    ``QnnGraph_execute [misaligned|short]``, ``QnnContext_free`` and ``QnnBackend_free``.
    """
    with tempfile.TemporaryDirectory(prefix="lpaikit-") as folder:
        return _play("Htp", steps, binary, folder)


def capture(steps: Iterable[str], binary: str | Path) -> str:
    """Make the same calls on Saver and return its trace, which carries Qualcomm's notice."""
    with tempfile.TemporaryDirectory(prefix="lpaikit-") as folder:
        _play("Saver", steps, binary, folder)
        trace = Path(folder, "saver_output", "saver_output.c")
        return decode(trace.read_bytes()) if trace.exists() else ""


def _play(backend: str, steps: Iterable[str], binary: str | Path, folder: str) -> list[Call]:
    open_input(path := Path(binary).absolute()).close()
    arguments = library("System"), path, list(steps), Path(folder)
    return isolated(_application.play, library(backend), *arguments, timeout=4 * TIMEOUT)


def _system_library() -> Path:
    root = os.environ.get("QNN_SDK_ROOT")
    host = "x86_64-windows-msvc" if sys.platform == "win32" else "x86_64-linux-clang"
    if root and (path := Path(root, "lib", host, _file_name("System"))).is_file():
        return path
    if not find_spec("onnxruntime_qnn"):
        raise InputError(
            f"no {_file_name('System')} to read it with: set QNN_SDK_ROOT to an SDK "
            f"that has it in lib/{host}, or {_INSTALL}"
        )
    return library("System")


def _file_name(name: str) -> str:
    return f"Qnn{name}.dll" if sys.platform == "win32" else f"libQnn{name}.so"
