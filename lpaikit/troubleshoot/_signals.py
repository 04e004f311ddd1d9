"""Match the knowledge files' signals against a line."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from lpaikit.knowledge import Knowledge
from lpaikit.knowledge._signals import phrases
from lpaikit.troubleshoot._sieve import Sieve, letters
from lpaikit.troubleshoot._subject import QNN_NAMES

_WILDCARDS = {"...": ".{0,200}?", "*": r"[\w+.-]{0,60}?"}
_RARE_FIRST = "zqxjkvbwyhgfpumcdlsnrioate"
_ANCHOR = 10  # letters that are enough to tell one phrase from most other text
_RULE_KINDS = ("signals", "likely_signals", "weak_signals", "unless_after")
_WORDING_KINDS = ("harmless", "unrelated", "success", "recovery", "crash")
_COUNT_ALONE = ("signals", "success")  # the others count only in a process that uses QNN


@dataclass
class Phrase:
    """One wording of a signal. ``kind`` is the field that it came from."""

    text: str
    kind: str
    rule: str

    @cached_property
    def pieces(self) -> list[str]:
        return [letters(piece).decode() for piece in re.split(r"\.\.\.|\*", self.text)]

    @property
    def anchor(self) -> str:
        """Letters that every match holds. A rare first letter lets a search skip the most."""
        piece = max(self.pieces, key=len)
        starts = range(max(1, len(piece) - _ANCHOR + 1))
        return piece[min(starts, key=lambda at: _RARE_FIRST.index(piece[at])) :]

    @property
    def keyword(self) -> str:
        """What the sieve looks for. It looks for QNN's names anyway, so one of those is free."""
        names = (name for name in QNN_NAMES for piece in self.pieces if name in piece)
        return next(names, max(self.pieces, key=len))

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        parts = re.findall(r"\.\.\.|\*|[^\W_]+", self.text)
        source = r"(?<![\w.])" if self.text[0] == " " or self.text[0].isdigit() else ""
        for before, part in zip(["...", *parts], parts, strict=False):
            source += "" if "..." in (before, part) else r"[\W_]{0,8}"
            source += _WILDCARDS.get(part, part)
        return re.compile(source + r"(?!\d)" * parts[-1].isdigit(), re.IGNORECASE)


class Signals:
    def __init__(self, knowledge: Knowledge) -> None:
        fields = [
            (rule, kind, rule.id) for rule in knowledge.rules.values() for kind in _RULE_KINDS
        ]
        common = [
            (entry, kind, "") for entry in knowledge.wording.values() for kind in _WORDING_KINDS
        ]
        self.phrases = [
            Phrase(text, kind, rule)
            for entry, kind, rule in [*fields, *common]
            for signal in getattr(entry, kind)
            for text in phrases(signal)
        ]
        self._by_anchor: dict[str, list[Phrase]] = defaultdict(list)
        for phrase in self.phrases:
            self._by_anchor[phrase.anchor].append(phrase)
        # The search stops at the shortest anchor, which therefore stands for those that it begins.
        shortest = ""
        for anchor in sorted(self._by_anchor):
            if shortest and anchor.startswith(shortest):
                self._by_anchor[shortest] += self._by_anchor.pop(anchor)
            else:
                shortest = anchor
        self._find = re.compile(_as_tree(sorted(self._by_anchor))).search

    @cached_property
    def sieve(self) -> Sieve:
        """Passes every line that names QNN or holds a signal that counts alone."""
        alone = (phrase.keyword for phrase in self.phrases if phrase.kind in _COUNT_ALONE)
        return Sieve(keyword.encode() for keyword in (*QNN_NAMES, *alone))

    def find(self, line: str) -> list[tuple[Phrase, re.Match[str]]]:
        """The phrases in a line, the most exact first."""
        text, anchors, start = letters(line).decode(), {}, 0
        while found := self._find(text, start):
            anchors[found[0]], start = self._by_anchor[found[0]], found.start() + 1
        matches = [
            (phrase, match)
            for group in anchors.values()
            for phrase in group
            if all(map(text.__contains__, phrase.pieces)) and (match := phrase.pattern.search(line))
        ]
        return sorted(matches, key=lambda pair: ("..." in pair[0].text, -len(pair[0].text)))


def _as_tree(words: list[str]) -> str:
    """A pattern for any of some sorted words. ``re`` would try a flat list one word at a time."""
    if len(words) == 1:
        return words[0]
    branches = groupby(words, key=lambda word: word[0])
    return f"(?:{'|'.join(k + _as_tree([word[1:] for word in rest]) for k, rest in branches)})"
