"""Read words or a log of any size once, and keep the few lines that say something."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from operator import itemgetter

from lpaikit.knowledge import ErrorCode
from lpaikit.troubleshoot import _lines
from lpaikit.troubleshoot._answer import Line
from lpaikit.troubleshoot._codes import Codes
from lpaikit.troubleshoot._signals import Phrase, Signals

_MOST_WORDS = 1500  # characters that are ranked
_MOST_ENDINGS = 20  # lines of one shape that are judged
_MOST_REMEMBERED = 20_000_000  # bytes of shapes and endings, roughly
_ending = itemgetter(slice(-16, None))


@dataclass(frozen=True)
class Hit:
    rule: str
    kind: str
    line: Line
    spoken: bool


class Scan:
    """What a text holds. Only the first sight of each thing is kept, so memory stays level."""

    def __init__(self, signals: Signals, decoder: Codes, pieces: Iterable[str]) -> None:
        self.hits: dict[tuple[str, str, str], Hit] = {}
        self.codes: dict[ErrorCode, Line] = {}
        self.unexplained: Line | None = None  # the first QNN error that no signal knows
        self.words = ""
        self._signals, self._decoder = signals, decoder
        self._forget()
        first = 1
        for index, block in enumerate(_lines.blocks(pieces)):
            shapes = _lines.shapes(block)
            if index == 0:
                self._read_words(block.split("\n"), shapes)
            self._read_log(block, shapes, first)
            first += len(shapes) - 1

    def _forget(self) -> None:
        self._seen: set[bytes] = set()
        self._endings: set[str] = set()
        self._remembered = 0
        # For each shape worth a look: the phrases that it may hold, and the endings judged so far.
        self._watched: dict[bytes, tuple[list[Phrase], set[str]]] = {}

    def _read_words(self, lines: list[str], shapes: list[bytes]) -> None:
        for at in _lines.spoken(lines):
            rest = self._judge(lines[at], at + 1, self._signals.candidates(lines[at]), None)
            self.words = f"{self.words} {rest}"[:_MOST_WORDS].strip()
            shapes[at] = b""

    def _read_log(self, block: str, shapes: list[bytes], first: int) -> None:
        if self._remembered > _MOST_REMEMBERED:
            self._forget()
        present = set(shapes)
        fresh, watched = present - self._seen, present & self._watched.keys()
        if not fresh and not watched:
            return
        self._seen |= fresh
        self._remembered += sum(map(len, fresh)) + 100 * len(fresh)
        lines, before = block.split("\n"), len(watched)
        samples = dict(zip(shapes, lines, strict=True)) if fresh else {}
        for shape in fresh - {b""}:
            phrases = self._signals.candidates(samples[shape])
            if phrases or _lines.qnn_trouble(samples[shape]):
                self._watched[shape] = phrases, set()
                watched.add(shape)
        # Lines of one shape can still differ in their error number, which comes last.
        endings = set(map(_ending, compress(lines, map(watched.__contains__, shapes))))
        if len(watched) == before and endings <= self._endings:
            return
        for at in compress(range(len(lines)), map(watched.__contains__, shapes)):
            phrases, judged = self._watched[shapes[at]]
            if (ending := _ending(lines[at])) not in judged:
                judged.add(ending)
                self._endings.add(ending)
                self._remembered += 100
                self._judge(lines[at], first + at, phrases, lines[max(0, at - 2) : at + 3])
                if len(judged) == _MOST_ENDINGS:
                    watched.remove(shapes[at])
                    del self._watched[shapes[at]]

    def _judge(self, text: str, number: int, phrases: list[Phrase], near: list[str] | None) -> str:
        """Record what a line shows, and return what is left of it to rank.

        ``near`` is the log around the line, or None for a person's words.
        """
        spoken = near is None
        found = [(phrase, match) for phrase in phrases if (match := phrase.pattern.search(text))]
        if not (found or spoken or _lines.qnn_trouble(text)):
            return text
        kinds = {phrase.kind for phrase, _ in found}
        if "unrelated" in kinds and not (spoken and "signals" in kinds):
            return ""
        ours = _lines.about_qnn(text) or (spoken and not self._signals.foreign(text))
        found.sort(key=lambda pair: ("..." in pair[0].text, -len(pair[0].text)))
        line = Line(number, _lines.quote(text, found[0][1].start() if found else 0))
        decided = ""
        for phrase, match in found:
            kind = phrase.kind
            if kind in ("harmless", "success"):
                text = text.replace(match[0], "")
            elif kind == "signals":  # of two on one line, the more exact one decides
                decided = decided or phrase.rule
                kind = kind if phrase.rule == decided else "weak_signals"
            elif not ours and (kind == "weak_signals" or not _lines.among_qnn(text, near or [])):
                continue
            hit = Hit(phrase.rule, kind, line, spoken)
            self.hits.setdefault((phrase.rule, kind, phrase.text), hit)
        if ours:
            for code in self._decoder.find(text, spoken):
                self.codes.setdefault(code, line)
            if not (found or spoken or self.unexplained):
                self.unexplained = line
        return text
