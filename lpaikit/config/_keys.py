"""The table of known keys, and the nearest one to a name that is not in it."""

import difflib
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

KINDS = {
    "outer": "outer file",
    "parameters": "parameters file",
    "prepare": "custom prepare file",
    "platform": "platform info file",
    "overrides": "platform config file",  # none of its keys is established
}


@dataclass(frozen=True)
class Key:
    kind: str
    path: str
    type: str
    meaning: str
    stage: str = ""
    default: str | int | None = None
    options: Sequence[str] = ()
    doubtful: Mapping[str, str] = field(default_factory=dict)  # further options, and the doubt
    least: int = 0
    most: int = 2**32 - 1  # assumed: the range is not established
    aliases: Sequence[str] = ()  # what people write instead
    names: str = ""  # the kind of file that a path leads to
    caveat: str = ""
    vote: bool = False  # an eNPU vote key: the section in its path is a guess
    open: bool = False  # a section whose keys are unknown

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def section(self) -> str:
        return self.path.rpartition(".")[0]


def fold(word: str) -> str:
    return re.sub(r"[\W_]", "", word[:100].lower())


def closest(word: str, spellings: Iterable[str], cutoff: float) -> str | None:
    """The nearest spelling, whatever the letter case and the separators."""
    folded = {fold(spelling): spelling for spelling in spellings}
    found = difflib.get_close_matches(fold(word), folded, 1, cutoff)
    return folded[found[0]] if found else None


_TABLE = tomllib.loads(Path(__file__).with_name("keys.toml").read_text("utf-8"))
_ALL = [Key(kind, path, **row) for kind, rows in _TABLE.items() for path, row in rows.items()]
KEYS = {key.name: key for key in _ALL}
_SPELLINGS = {spelling: key for key in _ALL for spelling in (key.name, *key.aliases)}


def nearest_key(name: str, section: str | None = None) -> Key | None:
    """The key that was probably meant. One of the same section needs less likeness."""
    local = [spelling for spelling, key in _SPELLINGS.items() if key.section == section]
    last = name.rpartition(".")[2]
    found = (
        closest(last, _SPELLINGS, 0.85)
        or closest(last, local, 0.66 if len(last) < 5 else 0.75)
        or (closest(f"lpai_{last}", local, 0.8) if section == "" else None)
    )
    return _SPELLINGS[found] if found else None
