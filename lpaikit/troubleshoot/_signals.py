"""Match the knowledge files' signals against a line, and rule out most lines cheaply."""

import re
import string
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from lpaikit.knowledge import Knowledge
from lpaikit.knowledge._signals import phrases

_LOWER = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_KEPT = b"ghijklmnopqrstuvwxyzGHIJKLMNOPQRSTUVWXYZ\n"
_DROPPED = bytes(byte for byte in range(256) if byte not in _KEPT)
_WILDCARDS = {"...": ".{0,200}?", "*": r"[\w+.-]{0,60}?"}


def shape(text: str) -> bytes:
    """What is left without numbers, hexadecimal digits, spacing, punctuation and case.

    A log of a million lines has only a few thousand shapes, and each needs looking at once.
    """
    return text.encode("ascii", "ignore").translate(_LOWER, _DROPPED)


@dataclass
class Phrase:
    """One wording of a signal. ``kind`` is the field that it came from."""

    text: str
    kind: str
    rule: str

    @cached_property
    def pieces(self) -> list[bytes]:
        return [shape(piece) for piece in re.split(r"\.\.\.|\*", self.text)]

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        parts = re.findall(r"\.\.\.|\*|[^\W_]+", self.text)
        source = r"(?<![\w.])" if self.text[0] == " " or self.text[0].isdigit() else ""
        for before, part in zip(["...", *parts], parts, strict=False):
            source += "" if "..." in (before, part) else r"[\W_]{0,8}"
            source += _WILDCARDS.get(part, part)
        return re.compile(source + r"(?!\d)" * parts[-1].isdigit(), re.IGNORECASE)


class Signals:
    def __init__(self, knowledge: Knowledge, also_watch: Iterable[str]) -> None:
        fields = [
            (getattr(rule, kind), kind, rule.id)
            for rule in knowledge.rules.values()
            for kind in ("signals", "likely_signals", "weak_signals", "unless_after")
        ] + [
            (getattr(entry, kind), kind, "")
            for entry in knowledge.wording.values()
            for kind in ("harmless", "success", "unrelated")
        ]
        self._by_anchor: dict[bytes, list[Phrase]] = defaultdict(list)
        for signals, kind, rule in fields:
            for text in (text for signal in signals for text in phrases(signal)):
                phrase = Phrase(text, kind, rule)
                self._by_anchor[max(phrase.pieces, key=len)].append(phrase)
        wording = knowledge.wording.values()
        self._foreign = {word for entry in wording for word in entry.other_software.lower().split()}
        anchors = sorted({*self._by_anchor, *map(shape, also_watch)})
        self.might_match = re.compile(_as_tree(anchors)).search

    def foreign(self, text: str) -> bool:
        """Whether the text names some other software."""
        return not self._foreign.isdisjoint(re.findall(r"\w+", text.lower()))

    def candidates(self, line_shape: bytes) -> list[Phrase]:
        return [
            phrase
            for anchor in filter(line_shape.__contains__, self._by_anchor)
            for phrase in self._by_anchor[anchor]
            if all(piece in line_shape for piece in phrase.pieces)
        ]


def _as_tree(words: list[bytes]) -> bytes:
    """A pattern for any of some sorted words. ``re`` would try a flat list one word at a time."""
    if len(words) == 1 or not words[0]:
        return words[0]
    branches = groupby(words, key=lambda word: word[:1])
    return b"(?:%s)" % b"|".join(k + _as_tree([w[1:] for w in rest]) for k, rest in branches)
