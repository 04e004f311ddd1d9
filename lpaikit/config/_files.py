"""Take in configs, and follow the paths that they hold."""

import json
import os
import re
import stat
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path, PureWindowsPath

from lpaikit._text import decode, read_limited
from lpaikit.config._document import Document, Setting
from lpaikit.config._keys import KEYS, KINDS, Key
from lpaikit.config._syntax import short
from lpaikit.config._values import Fault
from lpaikit.errors import InputError

Config = str | Mapping[str, object] | Path
MAX_BYTES = 1_000_000
_DOUBT = "config_not_established"
_USUAL_NAMES = {"outer": "config.json", "parameters": "lpaiParams.conf"}


def gather(configs: Sequence[Config], names: Sequence[str], paths: bool) -> list[Document]:
    """The given files and those that they lead to, each once, with its own keys checked."""
    if isinstance(names, str) or len(names) > len(configs):
        raise ValueError(f"names is {names!r}; it must be a list with at most one for each config")
    documents: list[Document] = []
    for config, name in zip_longest(configs, names, fillvalue=""):
        if not (isinstance(config, Path) and _find(config, documents)):
            documents.append(_load(config, name))
            _name(documents)
    # A file with no known key takes its kind from the file that names it, so it comes last.
    waiting = sorted(documents, key=lambda document: not document.recognised)
    while waiting:
        document = waiting.pop(0)
        document.check_keys()
        for name, setting in document.settings.items():
            if KEYS[name].type != "path" or setting.value is None:
                continue
            if not paths:
                _unseen(name, setting)
                continue
            found = _look(KEYS[name], setting, documents)
            if found and document.path and KEYS[name].names:
                waiting[:0] = _follow(found, KEYS[name].names, setting, documents)
    return documents


def _load(config: Config, name: str) -> Document:
    path = config if isinstance(config, Path) else None
    if path:
        text, name = decode(read_limited(path, MAX_BYTES)), name or str(path)
    elif isinstance(config, Mapping):
        text = json.dumps(dict(config), indent=2, default=str)
    elif not isinstance(config, str):
        raise ValueError(f"a config is {config!r}; it must be JSON text, a dict or a Path")
    elif len(text := config) > MAX_BYTES:
        raise InputError(f"{name or 'the config'} is over the limit of {MAX_BYTES:,} bytes")
    if "\0" in text or len(re.findall(r"[\x01-\x08\ufffd]", text)) > max(2, len(text) // 5):
        raise InputError(
            f"{name or 'the config'} is binary, or UTF-16 with no byte-order mark; "
            "give a JSON text file"
        )
    return Document(text, name, path)


def _name(documents: list[Document]) -> None:
    *others, last = documents
    name = last.name or _USUAL_NAMES.get(last.kind, f"{last.kind}.json")
    last.name = f"{name} ({len(documents)})" if name in [d.name for d in others] else name


def _find(path: Path, documents: list[Document]) -> Document | None:
    with suppress(OSError):
        return next((d for d in documents if d.path and d.path.samefile(path)), None)
    return None


def _unseen(name: str, setting: Setting) -> None:
    if name == "platform_config_file":
        message = f'"{short(setting.value)}" was not looked for'
        fix = "make sure that it is there where the tool runs, or the backend will not start"
        setting.report(Fault(message, fix, None, "note", "platform_config_missing"))


def _look(key: Key, setting: Setting, documents: list[Document]) -> Path | None:
    """The regular file that a path names. Anything else, such as a device, is never opened."""
    written, holder = f'"{short(setting.value)}"', setting.document.path
    path = Path(os.path.expandvars(setting.value))
    given = [document.name for document in documents if not document.path]
    if PureWindowsPath(setting.value).name in given:
        return None
    if not key.names and PureWindowsPath(setting.value).name == setting.value:
        return None  # a library's bare name is for the loader to find
    platform = key.name == "platform_config_file"
    rule = "platform_config_missing" if platform else "config_path_missing"
    beside = [holder.parent / path] if holder else []
    problem = "is not on this machine"
    for candidate in [path, *beside] if platform else [*beside, path]:
        with suppress(OSError, ValueError):
            if not stat.S_ISREG(mode := candidate.stat().st_mode):
                problem = f"is a {'folder' if stat.S_ISDIR(mode) else 'device or pipe'}, not a file"
                continue
            if str(path) != str(Path(setting.value)):
                message = (
                    f"{written} holds a variable; whether the tools expand it is not published"
                )
                setting.report(Fault(message, "write the full path", None, "note", _DOUBT))
            elif platform and candidate != path:
                message = f"{written} is beside this file, but not in the working directory"
                fix = "run the tool from that folder, or write an absolute path"
                setting.report(Fault(message, fix, None, "note", rule))
            return candidate
    fix = "write the file's absolute path, unless this one is right where the tool runs"
    if variable := re.search(r"\$\{?\w+\}?|%\w+%|^~", setting.value):
        fix += f"; whether the tools expand {short(variable[0])} is not published"
    message = f"{written} {problem}" + ("; without it the backend does not start" * platform)
    setting.report(Fault(message, fix, None, "warning", rule))
    return None


def _follow(path: Path, kind: str, setting: Setting, documents: list[Document]) -> list[Document]:
    """Add the file that a setting names, if it is new and of the kind that it should be."""
    fix = f"name the {KINDS[kind]} here"
    known = _find(path, documents)
    try:
        document = known or _load(path, "")
    except InputError as error:
        setting.report(Fault(str(error), fix, rule="backend_config_invalid"))
        return []
    itself = document is setting.document
    if itself or (document.recognised and document.kind != kind and kind != "overrides"):
        found = "this very file" if itself else f"another kind of file: the {KINDS[document.kind]}"
        message = f'"{short(setting.value)}" is {found}'
        setting.report(Fault(message, fix, rule="backend_config_invalid"))
        return []
    if not document.recognised:
        document.kind = kind
    if known:
        return []
    documents.append(document)
    return [document]
