"""Topics, rules and sources: the facts that every page, message and tool is made from."""

import json
import os
import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from lpaikit.errors import InputError
from lpaikit.knowledge._entries import Example, Rule, Source, Topic
from lpaikit.knowledge._profile import Profile
from lpaikit.knowledge._typed import convert

__all__ = ["Example", "Knowledge", "Profile", "Rule", "Source", "Topic", "load"]

FORMAT = 1
TEAM_FILE = "lpaikit.toml"
TEAM_VARIABLE = "LPAIKIT_TEAM_FILE"
_SECTIONS = {"sources": Source, "topics": Topic, "rules": Rule}


@dataclass(eq=False)
class Knowledge:
    """The kit's entries and the team's, by id. ``profile`` is the team's, if it gave one."""

    sources: dict[str, Source] = field(default_factory=dict)
    topics: dict[str, Topic] = field(default_factory=dict)
    rules: dict[str, Rule] = field(default_factory=dict)
    profile: Profile = field(default_factory=Profile)


def load() -> Knowledge:
    """The kit's knowledge, with the team's file on top where there is one."""
    return _load(team_file())


def team_file() -> Path | None:
    """``$LPAIKIT_TEAM_FILE``, else the nearest ``lpaikit.toml`` in this folder or above."""
    if named := os.environ.get(TEAM_VARIABLE):
        return Path(named)
    here = Path.cwd()
    return next((f / TEAM_FILE for f in (here, *here.parents) if (f / TEAM_FILE).is_file()), None)


@cache
def _load(team: Path | None) -> Knowledge:
    knowledge = Knowledge()
    paths = sorted((Path(__file__).parent / "data").glob("*.toml"))
    for path in [*paths, team] if team else paths:
        document = _read(path)
        if "profile" in document:
            knowledge.profile = convert(document.pop("profile"), Profile, f"{path}: profile")
        for section, entries in document.items():
            for name, table in entries.items():
                entry = convert(
                    table | {"id": name}, _SECTIONS[section], f"{path}: {section}.{name}"
                )
                getattr(knowledge, section)[name] = entry
    return knowledge


def _read(path: Path) -> dict[str, Any]:
    try:
        data = path.read_bytes()
        document = tomllib.loads(data.decode(json.detect_encoding(data)))
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {error}") from None
    if (version := document.pop("format", None)) != FORMAT:
        raise InputError(f"{path}: format is {version!r}; this lpaikit reads format = {FORMAT}")
    return document
