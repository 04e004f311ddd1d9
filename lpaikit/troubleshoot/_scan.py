"""Read words or a log of any size once, and keep the few lines that say something."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import compress

from lpaikit._text import ESCAPE_CODES, printable
from lpaikit.knowledge import ErrorCode
from lpaikit.troubleshoot._answer import Line
from lpaikit.troubleshoot._codes import Codes
from lpaikit.troubleshoot._signals import Phrase, Signals, shape

BLOCK = 2**18
TROUBLE = ("err", "fail", "unable", "cannot", "could not", "invalid", "0x8000", "AEE_E")
_TROUBLE = re.compile("|".join(TROUBLE), re.IGNORECASE)
_ABOUT_QNN = re.compile(
    r"qnn|qairt|lpai|enpu|fastrpc|rpcmem|dsp|htp|hexagon|skel(?!et)|genie|remoteproc|q6v5|aisw"
    r"|remote_handle|AEE_E|from binary|context binary|backend ext|transport layer setup|<E>"
    r"|load backend|remote symbols|graph_prepare|finalize graph|not finalized|lpaiParams|vtcm",
    re.IGNORECASE,
)
_LOG_PREFIX = re.compile(
    r"\s*(?:[\[<#$]|\d[\d.:-]{3,}|[VDIWEF](?:/|\s+\d|\d{4}|\s+\S+\s*:)|[A-Z][a-z]{2} +\d+ \d"
    r'|(?:ERROR|WARN\w*|INFO|DEBUG|VERBOSE|FATAL)\b|File "|at \S+\(|Traceback)'
)
_LOG_LIKE = re.compile(r"\S: .{0,200}\S: |^\S+: |\w\.\w{1,4}:\d|\w(?:Error|Exception)\b")
_SPOKEN = re.compile(
    r"\b(?:i|im|my|we|our|me|why|how|what|whats|works?|but it|any idea)\b|\?(?:\s|$)", re.I
)
_LINKING = re.compile(r"\b(?:the|a|it|is|and|but|when|after|with|on|only|then|from|than)\b", re.I)
_MOST_WORDS = 2000  # characters
_MOST_SHAPES, _MOST_ENDINGS, _QUOTED = 50_000, 20, 200


@dataclass(frozen=True)
class Hit:
    rule: str
    kind: str
    line: Line
    spoken: bool


@dataclass
class Scan:
    """What a text holds. Only the first sight of each thing is kept, so memory stays level."""

    signals: Signals
    decoder: Codes
    hits: dict[tuple[str, str, str], Hit] = field(default_factory=dict)
    codes: dict[ErrorCode, Line] = field(default_factory=dict)
    unexplained: list[Line] = field(default_factory=list)
    words: str = ""
    # For each shape: the signals that it may match and the line endings seen, or None if dull.
    _shapes: dict[bytes, tuple[list[Phrase], set[str]]] = field(default_factory=dict)
    _dull: set[bytes] = field(default_factory=set)

    def read(self, pieces: Iterable[str]) -> "Scan":
        first = 1
        for index, block in enumerate(_blocks(pieces)):
            lines = block.split("\n")
            spoken = _spoken_lines(lines) if index == 0 else []
            for at in spoken:
                text, lines[at] = lines[at], ""
                rest = self._judge(text, at + 1, self.signals.candidates(shape(text)), [], True)
                self.words = f"{self.words} {rest}"[:_MOST_WORDS].strip()
            self._read_log(lines, shape(block).split(b"\n"), first)
            first += len(lines) - 1
        return self

    def _read_log(self, lines: list[str], shapes: list[bytes], first: int) -> None:
        if len(self._dull) + len(self._shapes) > _MOST_SHAPES:
            self._dull, self._shapes = set(), {}
        fresh = set(shapes) - self._dull
        watched = set(filter(self.signals.might_match, fresh - self._shapes.keys()))
        watched |= fresh & self._shapes.keys()
        self._dull |= {line_shape for line_shape in fresh - watched if len(line_shape) < 500}
        for at in compress(range(len(lines)), map(watched.__contains__, shapes)):
            line, line_shape = lines[at], shapes[at]
            if line_shape not in self._shapes:
                self._shapes[line_shape] = self.signals.candidates(line_shape), set()
            phrases, endings = self._shapes[line_shape]
            # Lines of one shape can still differ in their error number, which comes last.
            if len(endings) < _MOST_ENDINGS and line[-16:] not in endings:
                endings.add(line[-16:])
                self._judge(line, first + at, phrases, lines[max(0, at - 2) : at + 3], False)
        for line_shape in [s for s in watched if len(s) >= 500]:
            del self._shapes[line_shape]

    def _judge(
        self, text: str, number: int, phrases: list[Phrase], near: list[str], spoken: bool
    ) -> str:
        """Record what one line shows, and return the part that nothing has explained away."""
        found = [(phrase, match) for phrase in phrases if (match := phrase.pattern.search(text))]
        found.sort(key=lambda pair: -len(pair[0].text))
        about_qnn = spoken or bool(_ABOUT_QNN.search(text))
        if not found and not (about_qnn and (spoken or _TROUBLE.search(text))):
            return text
        line = Line(number, _quote(text, found[0][1].start() if found else 0))
        if any(phrase.kind == "unrelated" for phrase, _ in found):
            return ""
        decided = ""
        for phrase, match in found:
            kind = phrase.kind
            if kind in ("harmless", "success"):
                text = text.replace(match[0], "")
            elif kind == "signals":  # of two on one line, the longer is the more specific
                decided = decided or phrase.rule
                kind = kind if phrase.rule == decided else "weak_signals"
            elif not about_qnn and (
                kind == "weak_signals" or not any(map(_ABOUT_QNN.search, near))
            ):
                continue
            name = match[0][:12] if kind == "harmless" else phrase.text
            self.hits.setdefault((phrase.rule, kind, name), Hit(phrase.rule, kind, line, spoken))
        for code in self.decoder.find(text, spoken) if about_qnn else ():
            self.codes.setdefault(code, line)
        if not found and not spoken and len(self.unexplained) < 3:
            self.unexplained.append(line)
        return text


def _blocks(pieces: Iterable[str]) -> Iterator[str]:
    """Whole lines, without colour codes. A line longer than a block comes in overlapping parts."""
    rest = ""
    for piece in pieces:
        rest += piece
        if len(rest) >= BLOCK:
            end = rest.rfind("\n") + 1 or rest.rfind("\r") + 1
            block, rest = (rest[:end], rest[end:]) if end else (rest, rest[-1000:])
            yield _plain(block)
    yield _plain(rest)


def _plain(block: str) -> str:
    block = ESCAPE_CODES.sub("", block) if "\x1b" in block else block
    return block if "\n" in block else block.replace("\r", "\n")


def _spoken_lines(lines: list[str]) -> list[int]:
    """Which lines a person wrote. Above a long log, only the first few can be."""
    filled = [at for at, line in enumerate(lines[:300]) if line.strip()]
    plain = [at for at in filled if not _LOG_PREFIX.match(lines[at])]
    starts = {at: lines[at][:_MOST_WORDS] for at in plain if len(lines) <= 300 or at < 5}
    bare = [at for at, text in starts.items() if not _LOG_LIKE.search(text)]
    spoken = [
        at
        for at, text in starts.items()
        if _SPOKEN.search(text) or len(_LINKING.findall(text)) >= (3 if at in bare else 4)
    ]
    if len(bare) == len(filled) and (len(filled) == 1 or (spoken and len(filled) <= 8)):
        return filled
    return spoken


def _quote(text: str, at: int) -> str:
    start = max(0, min(at - _QUOTED // 3, len(text) - _QUOTED))
    part = printable(text[start : start + _QUOTED].strip())
    return "..." * (start > 0) + part + "..." * (start + _QUOTED < len(text.rstrip()))
