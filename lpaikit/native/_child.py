"""Run one function in a process of its own, so that a library's crash or hang is only a finding."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from lpaikit._arguments import positive
from lpaikit._text import decode
from lpaikit.errors import InputError
from lpaikit.findings import Finding, RuleError

TIMEOUT = 15.0
_START = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve()"

T = TypeVar("T")


def isolated(
    function: Callable[..., T], library: Path, *arguments: object, timeout: float = TIMEOUT
) -> T:
    """``function(library, *arguments)``. The result comes in a file: QNN prints as it likes."""
    positive("timeout", timeout)
    with tempfile.TemporaryDirectory(prefix="lpaikit-") as name:
        folder = Path(name)
        (folder / "call").write_bytes(pickle.dumps((function, (library, *arguments))))
        command = [sys.executable, "-c", _START, name, *sys.path]
        with (folder / "log").open("w+b") as log:
            try:
                status = subprocess.call(
                    command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, timeout=timeout
                )
                rule, event = "library_crash", _ending(status)
            except subprocess.TimeoutExpired:
                rule, event = "library_hang", f"gave no answer in {timeout:g} s and was stopped"
            log.seek(max(0, log.seek(0, os.SEEK_END) - 300))
            said = decode(log.read()).strip().rpartition("\n")[2].strip()
        if not (folder / "result").exists():
            message = f"{library.name} {event}" + (f"; its last output: {said}" if said else "")
            raise RuleError(Finding(rule, "error", message, file=str(library)))
        result: T = pickle.loads((folder / "result").read_bytes())
    if isinstance(result, Exception):
        raise result
    return result


def _ending(status: int) -> str:
    if status < 0:
        return f"crashed with signal {-status} ({signal.strsignal(-status)})"
    return f"ended the process with status {status}"


def serve() -> None:
    """The child's side of ``isolated``."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # no core file in the user's folder
    folder = Path(sys.argv[1])
    function, arguments = pickle.loads((folder / "call").read_bytes())
    try:
        result = function(*arguments)
    except (RuleError, InputError) as error:
        result = error
    (folder / "partial").write_bytes(pickle.dumps(result))
    (folder / "partial").rename(folder / "result")
