"""Take in configs, and follow the paths that they hold."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path, PureWindowsPath

from lpaikit._arguments import listed, refusal
from lpaikit._text import STDIN, decode, input_name, read_limited
from lpaikit.config._document import Document, Setting
from lpaikit.config._keys import KEYS, KINDS, Key
from lpaikit.config._syntax import short
from lpaikit.config._write import as_json
from lpaikit.errors import InputError
from lpaikit.findings import Finding

Config = str | Mapping[str, object] | Path
MAX_BYTES = 1_000_000
_ANDROID_FOLDERS = ("/data/local/", "/vendor/", "/system/", "/odm/", "/sdcard/")
_USUAL_NAMES = {"outer": "config.json", "parameters": "lpaiParams.conf"}


def gather(
    configs: Sequence[Config], names: Sequence[str], mode: str | None, paths: bool
) -> list[Document]:
    """The given files and those that they lead to, each once, with its own keys checked."""
    configs, names = listed("configs", configs), listed("names", names, str)
    if len(names) > len(configs):
        raise refusal("names", names, "a list with at most one for each config")
    if sum(isinstance(config, Path) and config == STDIN for config in configs) > 1:
        raise InputError("standard input can be read only once; give - once")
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
            found = _look(KEYS[name], setting, documents, mode)
            if found and document.path and KEYS[name].names:
                waiting[:0] = _follow(found, KEYS[name].names, setting, documents)
    return documents


def _load(config: Config, name: str) -> Document:
    path = config if isinstance(config, Path) else None
    if path:
        text, name = decode(read_limited(path, MAX_BYTES)), name or input_name(path)
    elif isinstance(config, Mapping):
        text = as_json(config)
    elif not isinstance(config, str):
        raise refusal("a config", config, "JSON text, a dict or a Path")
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
        setting.report(Finding("platform_config_missing", "note", message, fix))


def _look(key: Key, setting: Setting, documents: list[Document], mode: str | None) -> Path | None:
    """The regular file that a path names. Anything else, such as a device, is never opened."""
    file_name = PureWindowsPath(setting.value).name
    if file_name in [document.name for document in documents if not document.path]:
        return None
    if not key.names and file_name == setting.value:
        return None  # a library's bare name is for the loader to find
    path = Path(os.path.expandvars(setting.value))
    holder = setting.document.path
    beside = [holder.parent / path] if holder else []
    # The tools open the platform file from their working directory.
    candidates = [path, *beside] if key.name == "platform_config_file" else [*beside, path]
    for candidate in candidates:
        if os.path.isfile(candidate):  # noqa: PTH113 (Path.is_file raises on a very long name)
            _note_doubts(key, setting, path, candidate)
            return candidate
    if _is_on_device(key, setting.value, mode):
        return _stand_in(key, setting, file_name)
    _report_missing(key, setting, candidates)
    return None


def _rule(key: Key) -> str:
    return (
        "platform_config_missing" if key.name == "platform_config_file" else "config_path_missing"
    )


def _note_doubts(key: Key, setting: Setting, expanded: Path, found: Path) -> None:
    """Say why a file that is found here may yet be missed by the tools."""
    written = f'"{short(setting.value)}"'
    if expanded != Path(setting.value):
        message = f"{written} holds a variable; whether the tools expand it is not published"
        setting.report(Finding("config_not_established", "note", message, "write the full path"))
    elif key.name == "platform_config_file" and found != expanded:
        message = f"{written} is beside this file, but not in the working directory"
        fix = "run the tool from that folder, or write an absolute path"
        setting.report(Finding(_rule(key), "note", message, fix))


def _is_on_device(key: Key, path: str, mode: str | None) -> bool:
    """Whether a path is one that only a device is expected to have."""
    if mode == "x86" or key.stage == "compile" or "x86_64" in path:
        return False
    if mode and key.kind == "outer":  # a Linux board has the same folders as a PC
        return path.startswith("/")
    return path.startswith(_ANDROID_FOLDERS)


def _stand_in(key: Key, setting: Setting, file_name: str) -> Path | None:
    """The file of the same name beside the config, which is presumably pushed with it."""
    holder = setting.document.path
    copy = holder.parent / file_name if holder and key.names else None
    if copy and not os.path.isfile(copy):  # noqa: PTH113
        copy = None
    outcome = f"{copy} is checked in its place" if copy else "it goes unchecked"
    message = f'"{short(setting.value)}" is a path on the device, so {outcome}'
    setting.report(Finding(_rule(key), "note", message, "push the file to that path"))
    return copy


def _report_missing(key: Key, setting: Setting, candidates: list[Path]) -> None:
    if any(map(os.path.isdir, candidates)):
        problem = "is a folder, not a file"
    elif any(map(os.path.exists, candidates)):
        problem = "is a device or pipe, not a file"
    else:
        problem = "is not on this machine"
    if key.name == "platform_config_file":
        problem += "; without it the backend does not start"
    fix = "write the file's absolute path, unless this one is right where the tool runs"
    if variable := re.search(r"\$\{?\w+\}?|%\w+%|^~", setting.value):
        fix += f"; whether the tools expand {short(variable[0])} is not published"
    setting.report(Finding(_rule(key), "warning", f'"{short(setting.value)}" {problem}', fix))


def _follow(path: Path, kind: str, setting: Setting, documents: list[Document]) -> list[Document]:
    """Add the file that a setting names, if it is new and of the kind that it should be."""
    fix = f"name the {KINDS[kind]} here"
    known = _find(path, documents)
    try:
        document = known or _load(path.absolute() if path == STDIN else path, "")
    except InputError as error:
        setting.report(Finding("backend_config_invalid", "error", str(error), fix))
        return []
    itself = document is setting.document
    if itself or (document.recognised and document.kind != kind and kind != "overrides"):
        found = "this very file" if itself else f"another kind of file: the {KINDS[document.kind]}"
        message = f'"{short(setting.value)}" is {found}'
        setting.report(Finding("backend_config_invalid", "error", message, fix))
        return []
    if not document.recognised:
        document.kind = kind
    if known:
        return []
    documents.append(document)
    return [document]
