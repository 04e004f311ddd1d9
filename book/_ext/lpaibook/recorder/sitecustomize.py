"""Notes what a notebook uses, for ``lpaibook.inputs``.

This folder is on the ``PYTHONPATH`` of a build's kernels. So Python runs this file as it starts,
in the kernel and in any Python that the kernel starts.
"""

import json
import os
import sys
from collections import UserDict
from pathlib import Path
from typing import Any

from lpaikit import knowledge

_STARTS_A_PROGRAM = {"subprocess.Popen", "os.system", "os.posix_spawn", "os.exec", "os.forkpty"}
_record = os.open(os.environ["LPAIKIT_RECORD"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
_noted: set[tuple[str, ...]] = set()
_books_team, _load = knowledge.team_file(), knowledge.load
_loading = False


def _note(*used: str) -> None:
    if used not in _noted:
        _noted.add(used)
        os.write(_record, f"{json.dumps(used)}\n".encode())


def _note_path(kind: str, path: object) -> None:
    if isinstance(path, str | bytes | os.PathLike) and not _loading:
        _note(kind, str(Path(os.fsdecode(path)).absolute()))


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        _note_path("file", arguments[0])
    elif event == "exec":  # an import, which may have opened only the compiled copy
        _note_path("file", getattr(arguments[0], "co_filename", None))
    elif event in ("os.listdir", "os.scandir"):
        _note_path("folder", arguments[0] or ".")
    elif event in _STARTS_A_PROGRAM:
        _note("package")


class _Section(UserDict[str, object]):
    """A look-up uses one entry. Anything else goes through ``data``, and so uses them all."""

    def __init__(self, name: str, entries: dict[str, object]) -> None:
        self._name, self._entries = name, entries

    @property
    def data(self) -> dict[str, object]:  # type: ignore[override]
        _note("knowledge", self._name)
        return self._entries

    def __contains__(self, key: object) -> bool:
        _note("knowledge", self._name, str(key))
        return key in self._entries

    def __getitem__(self, key: str) -> object:
        _note("knowledge", self._name, str(key))
        return self._entries[key]

    def __or__(self, other: Any) -> Any:
        return dict(self) | dict(other)

    def __ror__(self, other: Any) -> Any:
        return dict(other) | dict(self)

    def copy(self) -> Any:
        return dict(self)


class _Recorded(knowledge.Knowledge):
    def __getattribute__(self, name: str) -> Any:
        value = super().__getattribute__(name)
        if name not in knowledge.Knowledge.__dataclass_fields__:
            return value
        if isinstance(value, dict):
            return _Section(name, value)
        _note("knowledge", name)
        return value


_recorded: dict[knowledge.Knowledge, _Recorded] = {}  # one for each, as callers cache by identity


def _recorded_load(team: Path | None = None) -> knowledge.Knowledge:
    """Loading opens every knowledge file, but a notebook depends only on the entries it reads."""
    global _loading
    if (team or knowledge.team_file()) != _books_team:
        return _load(team)
    _loading = True
    try:
        known = _load(team)
    finally:
        _loading = False
    return _recorded.setdefault(known, _Recorded(**vars(known)))


knowledge.load = _recorded_load
for _name, _module in list(sys.modules.items()):
    if _name.partition(".")[0] == "lpaikit":
        _note_path("file", _module.__file__)
sys.addaudithook(_audit)
