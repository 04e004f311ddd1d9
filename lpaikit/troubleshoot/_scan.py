"""Read words and logs of any size once, and keep the few lines that say something."""

import re
from collections.abc import Iterable
from dataclasses import replace

from lpaikit.knowledge import Knowledge
from lpaikit.troubleshoot import _lines, _sieve
from lpaikit.troubleshoot._answer import Line
from lpaikit.troubleshoot._codes import announced
from lpaikit.troubleshoot._events import GOOD_NEWS, Event, Judge, Origin, origin
from lpaikit.troubleshoot._run import Run
from lpaikit.troubleshoot._speech import complains, spoken
from lpaikit.troubleshoot._subject import about_qnn

_EXCERPT = 15  # lines: so few were picked out by the reader
_READ_CLOSELY = 400  # lines
_SIFTED_FINELY = 50_000  # lines; after those, the calm ones go through a coarser sieve
_MOST_HARMLESS, _MOST_ROUTINE = 10, 10_000
_FOLLOWED = 4  # processes whose every line is read in a large log
_BESIDE = 3  # lines on each side of one about QNN that are read, where processes have no numbers
_MOSTLY = 0.6  # the share of loud lines from which two sieves cost more than one
_FLOOD = 200  # lines in a block
# ASCII read in the wrong width: with a zero after each letter, or as a long run of ideographs.
_OTHER_ENCODING = re.compile(r"(?:[ -~]\x00){8}|[\u2020-\u7e7e]{8}[\u2061-\u207a\u6120-\u7a7a]{8}")


class Scan:
    """What the input holds: a person's words in ``said``, and the logs in ``run``."""

    def __init__(self, knowledge: Knowledge, judge: Judge) -> None:
        self.said: list[Event] = []
        self.run = Run(knowledge)
        self.harmless: dict[bytes, Line] = {}
        self.notes: dict[str, str] = {}  # by log
        self.empty = True
        self.unrelated = False  # whether a line shows some other software's failure
        self._judge = judge
        self._length = 0
        self._routine: set[object] = set()  # the kinds of line that proved to show nothing

    @property
    def is_excerpt(self) -> bool:
        return self._length <= _EXCERPT

    def read(self, file: str, pieces: Iterable[str]) -> None:
        """Read one text: its start line by line, and the rest through the sieve."""
        first = 1
        for index, block in enumerate(_lines.blocks(self._watched(file, p) for p in pieces)):
            self.empty = self.empty and not block.strip()
            lines = block.split("\n")
            if index == 0:
                self._take_words(file, lines)
            start = range(min(len(lines), _READ_CLOSELY + 1 - first))
            finely = first < _SIFTED_FINELY
            sifted = self._sifted(file, block, lines, finely) if len(start) < len(lines) else []
            for at in sorted({*start, *sifted}):
                self._take_log_line(Line(first + at, lines[at], file))
            first += len(lines) - 1
        self._length += first

    def _take_words(self, file: str, lines: list[str]) -> None:
        """Move a person's lines out of the log. One that only tells of a success stays."""
        for at in spoken(lines):
            event = self._judged(Line(at + 1, lines[at], file), None)
            if complains(event.message) or not event.has(*GOOD_NEWS):
                self.said.append(event)
                lines[at] = ""

    def _take_log_line(self, line: Line) -> None:
        parts = _lines.parts(line.text)
        if len(parts) > 1:
            parts = [parts[at] for at in self._sifted(line.file, "\n".join(parts), parts)]
        for part in filter(str.strip, parts):
            source = origin(part)
            kind = (line.file, source, _kind(part)) if line.number > _SIFTED_FINELY else None
            if kind in self._routine:
                continue
            event = self._judged(replace(line, text=part), source)
            self.run.add(event, source)
            shows_nothing = not (event.hits or event.codes or event.level == "error")
            if kind and shows_nothing and len(self._routine) < _MOST_ROUTINE:
                self._routine.add(kind)

    def _judged(self, line: Line, source: Origin | None) -> Event:
        event = self._judge.event(line, source)
        if event.has("harmless") and len(self.harmless) < _MOST_HARMLESS:
            self.harmless.setdefault(_sieve.shape(line.text), event.line)
        self.unrelated |= event.has("unrelated")
        return event

    def _sieved(self, block: str, lines: list[str], finely: bool) -> list[int]:
        """The lines that pass the sieve or, if they are calm and it will do, the coarse one."""
        signals = self._judge.signals
        if finely or len(loud := _lines.loud(lines)) > _MOSTLY * len(lines):
            return signals.sieve.lines(block)
        among_loud = signals.sieve.lines("\n".join(map(lines.__getitem__, loud)))
        return sorted({*signals.coarse_sieve.lines(block), *(loud[at] for at in among_loud)})

    def _sifted(self, file: str, block: str, lines: list[str], finely: bool = True) -> list[int]:
        """The lines that pass the sieve, and the other lines of the processes that use QNN."""
        sieved = self._sieved(block, lines, finely)
        passed = _thinned(sieved, lines)
        ours = {at: origin(lines[at]).process for at in passed if about_qnn(lines[at])}
        chosen = set(passed)
        for at in (at for at, process in ours.items() if not process.isdigit()):
            chosen.update(range(max(0, at - _BESIDE), min(len(lines), at + _BESIDE + 1)))
        processes = [*self.run.qnn_processes(file), *filter(str.isdigit, ours.values())]
        followed = list(dict.fromkeys(reversed(processes)))[:_FOLLOWED]
        others = sorted(set(_sieve.lines_with(block, followed)).difference(sieved))
        chosen.update(at for at in _thinned(others, lines) if origin(lines[at]).process in followed)
        return sorted(chosen)

    def _watched(self, file: str, piece: str) -> str:
        if ("\x00" in piece or not piece.isascii()) and _OTHER_ENCODING.search(piece):
            self.notes[file] = (
                f"{file or 'The log'} mixes UTF-8 and UTF-16, as PowerShell's >> can leave a file, "
                "so part of it may have been misread. Save it in one encoding."
            )
        return piece


def _kind(line: str) -> object:
    """What lines have in common if they have one wording and one error number."""
    return _sieve.shape(line), announced(line)


def _thinned(chosen: list[int], lines: list[str]) -> list[int]:
    """In a flood, keep the first and the last of the lines of each kind."""
    if len(chosen) < _FLOOD:
        return chosen
    kinds = [_kind(lines[at]) for at in chosen]
    last = dict(zip(kinds, chosen, strict=True))
    first = dict(zip(reversed(kinds), reversed(chosen), strict=True))
    return sorted({*first.values(), *last.values()})
