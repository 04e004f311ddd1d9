"""Match the knowledge files' signals against a line, and rule out most lines cheaply."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from lpaikit.knowledge import Knowledge
from lpaikit.knowledge._signals import phrases
from lpaikit.troubleshoot._lines import letters

_WILDCARDS = {"...": ".{0,200}?", "*": r"[\w+.-]{0,60}?"}
_RARE_FIRST = "zqxjkvbwyhgfpumcdlsnrioate"
_ANCHOR = 10  # letters that are enough to tell one phrase from most other text


@dataclass
class Phrase:
    """One wording of a signal. ``kind`` is the field that it came from."""

    text: str
    kind: str
    rule: str

    @cached_property
    def pieces(self) -> list[str]:
        return [letters(piece) for piece in re.split(r"\.\.\.|\*", self.text)]

    @property
    def anchor(self) -> str:
        """Letters that every match holds. A rare first letter lets a search skip the most."""
        piece = max(self.pieces, key=len)
        starts = range(max(1, len(piece) - _ANCHOR + 1))
        return piece[min(starts, key=lambda at: _RARE_FIRST.index(piece[at])) :]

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
        wording = knowledge.wording.values()
        fields = [
            (getattr(rule, kind), kind, rule.id)
            for rule in knowledge.rules.values()
            for kind in ("signals", "likely_signals", "weak_signals", "unless_after")
        ] + [
            (getattr(entry, kind), kind, "")
            for entry in wording
            for kind in ("harmless", "success", "unrelated")
        ]
        self._by_anchor: dict[str, list[Phrase]] = defaultdict(list)
        for signals, kind, rule in fields:
            for text in (text for signal in signals for text in phrases(signal)):
                phrase = Phrase(text, kind, rule)
                self._by_anchor[phrase.anchor].append(phrase)
        # The search stops at the shortest anchor, which therefore stands for those that it begins.
        shortest = ""
        for anchor in sorted(self._by_anchor):
            if shortest and anchor.startswith(shortest):
                self._by_anchor[shortest] += self._by_anchor.pop(anchor)
            else:
                shortest = anchor
        self._find = re.compile(_as_tree(sorted(self._by_anchor))).search
        self._foreign = {word for entry in wording for word in entry.other_software.lower().split()}

    def candidates(self, line: str) -> list[Phrase]:
        """The few phrases whose letters are all in the line."""
        text, anchors, start = letters(line), {}, 0
        while found := self._find(text, start):
            anchors[found[0]], start = self._by_anchor[found[0]], found.start() + 1
        groups = anchors.values()
        return [p for group in groups for p in group if all(map(text.__contains__, p.pieces))]

    def foreign(self, text: str) -> bool:
        """Whether the text names some other software."""
        return not self._foreign.isdisjoint(re.findall(r"\w+", text.lower()))


def _as_tree(words: list[str]) -> str:
    """A pattern for any of some sorted words. ``re`` would try a flat list one word at a time."""
    if len(words) == 1:
        return words[0]
    branches = groupby(words, key=lambda word: word[0])
    return f"(?:{'|'.join(k + _as_tree([word[1:] for word in rest]) for k, rest in branches)})"
