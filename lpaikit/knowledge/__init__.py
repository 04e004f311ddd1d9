"""Topics, rules and sources: the facts that every page, message and tool is made from."""

import json
import os
import re
import tomllib
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from lpaikit.errors import InputError
from lpaikit.knowledge._entries import (
    ErrorCode,
    Example,
    Note,
    Question,
    Rule,
    Source,
    Topic,
    Wording,
)
from lpaikit.knowledge._profile import Profile
from lpaikit.knowledge._typed import convert, expect

__all__ = [
    "ErrorCode",
    "Example",
    "Knowledge",
    "Note",
    "Profile",
    "Rule",
    "Source",
    "Topic",
    "load",
    "team_file",
]

FORMAT = 1
TEAM_FILE = "lpaikit.toml"
TEAM_VARIABLE = "LPAIKIT_TEAM_FILE"

# Ids become file names, headings and anchors. For each section: its entry, and the form of an id.
_PLAIN = (r"[\w-]+", "letters, digits, _ and -")
_SECTIONS = {
    "sources": (Source, *_PLAIN),
    "topics": (Topic, r"faq-[\w-]+|(term|backend):\w[\w .+-]*", "faq-NAME or term:NAME"),
    "rules": (Rule, r"(?!index$|none$)[a-z][a-z0-9_]*", "lower_case_words, but not index or none"),
    "codes": (ErrorCode, *_PLAIN),
    "disagreements": (Note, *_PLAIN),
    "assumptions": (Note, *_PLAIN),
    "questions": (Question, *_PLAIN),
    "wording": (Wording, *_PLAIN),
}
_REFERENCES = {
    "sources": "sources",
    "see": "topics",
    "rules": "rules",
    "tell_apart": "rules",
    "guide": "questions",
}
_TEAM_DEFAULTS = {
    "rules": {"group": "Your team's causes", "guide": "team"},
    "questions": {"guide": "start"},
}


@dataclass(eq=False)
class Knowledge:
    """The kit's entries and the team's, by id. ``profile`` is the team's, if it gave one."""

    sources: dict[str, Source] = field(default_factory=dict)
    topics: dict[str, Topic] = field(default_factory=dict)
    rules: dict[str, Rule] = field(default_factory=dict)
    profile: Profile = field(default_factory=Profile)
    codes: dict[str, ErrorCode] = field(default_factory=dict)
    disagreements: dict[str, Note] = field(default_factory=dict)
    assumptions: dict[str, Note] = field(default_factory=dict)
    questions: dict[str, Question] = field(default_factory=dict)
    wording: dict[str, Wording] = field(default_factory=dict)


def load(team: Path | None = None) -> Knowledge:
    """The kit's knowledge, with a team's file (by default :func:`team_file`) on top.

    A team's entry replaces the kit's entry of the same id, so a release that adds an id cannot
    break their file. A mistake raises ``InputError`` with the file, the entry and the field.
    """
    team = team or team_file()
    try:
        return _load(team, team.read_bytes() if team else b"")
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None


def team_file() -> Path | None:
    """``$LPAIKIT_TEAM_FILE``, else the nearest ``lpaikit.toml`` in this folder or above."""
    if named := os.environ.get(TEAM_VARIABLE):
        return Path(named)
    here = Path.cwd()
    return next((f / TEAM_FILE for f in (here, *here.parents) if (f / TEAM_FILE).is_file()), None)


@lru_cache(maxsize=4)  # keyed on the content, so that a running notebook sees an edit
def _load(team: Path | None, team_data: bytes) -> Knowledge:
    knowledge = Knowledge()
    places: dict[str, object] = {}
    for path in sorted((Path(__file__).parent / "data").glob("*.toml")):
        places |= _add(knowledge, path, path.read_bytes(), {})
    if team:
        places |= _add(knowledge, team, team_data, _TEAM_DEFAULTS)
    for where, entry in places.items():
        for name, section in _REFERENCES.items():
            targets = getattr(entry, name, None) or ()
            for target in [targets] if isinstance(targets, str) else targets:
                if target not in getattr(knowledge, section):
                    raise InputError(f"{where}.{name}: there is no {target!r} in [{section}]")
    return knowledge


def _add(
    knowledge: Knowledge, path: Path, data: bytes, defaults: dict[str, dict[str, str]]
) -> dict[str, object]:
    """Put a file's entries into ``knowledge``, and return them by their place in the file."""
    document, places = _parse(path, data), {}
    if "profile" in document:
        knowledge.profile = convert(document.pop("profile"), Profile, f"{path}: profile")
    for section, entries in document.items():
        sections = f"one of the sections {', '.join(_SECTIONS)}, profile"
        expect(section in _SECTIONS, section, sections, str(path))
        expect(isinstance(entries, dict), entries, f"[{section}.ID] tables", f"{path}: {section}")
        kind, id_form, id_advice = _SECTIONS[section]
        for name, table in entries.items():
            where = f"{path}: {section}.{name}"
            expect(bool(re.fullmatch(id_form, name)), name, f"an id of {id_advice}", where)
            expect(isinstance(table, dict), table, f"a table headed [{section}.ID]", where)
            expect(table.get("id", name) == name, table.get("id"), repr(name), f"{where}.id")
            entry = convert(defaults.get(section, {}) | table | {"id": name}, kind, where)
            getattr(knowledge, section)[name] = places[where] = entry
    return places


def _parse(path: Path, data: bytes) -> dict[str, Any]:
    try:
        document = tomllib.loads(data.decode(json.detect_encoding(data)))
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start} is not UTF-8; save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None
    version = document.pop("format", None)
    if type(version) is int and version > FORMAT:
        raise InputError(f"{path}: format = {version} needs a newer lpaikit; this reads {FORMAT}")
    if type(version) is not int or version != FORMAT:
        raise InputError(f"{path}: format: start the file with the line format = {FORMAT}")
    return document
