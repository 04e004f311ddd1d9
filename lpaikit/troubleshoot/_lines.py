"""Turn a stream into plain lines, however the log was saved, wrapped or exported."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from lpaikit._text import ESCAPE_CODES, printable

BLOCK = 2**18
LONGEST = 2000  # characters that are judged as one line
_OVERLAP = 500  # more than a signal spans, so that no cut loses one
_QUOTED = 200
_WIDTH = 80
# A time or a level, as a logger puts at the start of a line.
STAMP = re.compile(
    r"\s*(?:\[ *[\dA-Z]|<\w>|\d[\d:-]*[:-]\d\d[ T:]|\d+\.\d+ ?ms \["
    r"|[VDIWEF](?:/|\s+\d|\d{4}|\s+\S+\s*:)"
    r"|[A-Z][a-z]{2} +\d+ \d|(?:ERROR|WARN\w*|INFO|DEBUG|VERBOSE|FATAL)\b)"
)
_MAYBE_WRAPPED = re.compile(rf"^.{{20,{_WIDTH}}}\n(?!{STAMP.pattern}).", re.MULTILINE)
_LOST_BREAK = re.compile(r"\\n|(?<![\d-])(?=(?:\d{4}-)?\d\d-\d\d \d\d:\d\d:\d\d)")
_BEFORE_LEVEL = re.compile(r"[\d :.-]*(?=[VDIWEF][ /])")
_CALM_LEVELS = {level + after for level in "VDI" for after in " /"}
_EXPORTED = re.compile(r'\{\s*"header"\s*:')


def blocks(pieces: Iterable[str]) -> Iterator[str]:
    """Whole lines, with no colour codes. A line longer than a block comes in overlapping parts."""
    pieces = iter(pieces)
    start = next(filter(None, pieces), "")
    pieces = chain([start], pieces)
    rest = ""
    for piece in _from_android_studio(pieces) if '"logcatMessages"' in start else pieces:
        rest += piece
        if len(rest) >= BLOCK:
            end = rest.rfind("\n") + 1 or rest.rfind("\r", 0, -1) + 1
            block, rest = (rest[:end], rest[end:]) if end else (rest, rest[-_OVERLAP:])
            yield _plain(block)
    yield _plain(rest)


def _plain(block: str) -> str:
    if "\x1b" in block:
        block = ESCAPE_CODES.sub("", block)
    if "\r" in block:
        block = block.replace("\r", "" if "\n" in block else "\n")
    if "\x00" in block or not block.isascii():
        block = block.replace("\x00", "").replace("\ufeff", "").replace("\xa0", " ")
    return _unwrapped(block)


def _unwrapped(block: str) -> str:
    """Rejoin what a terminal or a mail program broke at 80 columns. Lines keep their numbers."""
    # The first line may be the reader's own, and a path too long to break overflows.
    sample = (line for line in block[:20_000].split("\n")[1:] if " " in line.strip())
    if any(len(line) > _WIDTH for line in sample) or not _MAYBE_WRAPPED.search(block[:20_000]):
        return block
    lines = block.split("\n")
    for at in range(len(lines) - 1, 0, -1):
        above, line = lines[at - 1], lines[at]
        if line.strip() and not STAMP.match(line) and len(above) <= _WIDTH:
            if len(above) == _WIDTH:
                lines[at - 1 : at + 1] = above + line, ""
            elif len(f"{above} {line.split()[0]}") > _WIDTH and not above.endswith((".", "?", "!")):
                lines[at - 1 : at + 1] = f"{above} {line}", ""
    return "\n".join(lines)


def _from_android_studio(pieces: Iterable[str]) -> Iterator[str]:
    """Its JSON export as logcat prints it, one message to a line."""
    rest = ""
    for piece in pieces:
        rest += piece
        end = 0
        for found in _EXPORTED.finditer(rest):
            try:
                entry, length = json.JSONDecoder().raw_decode(rest[found.start() :][:20_000])
                header, message = entry["header"], entry["message"].replace("\n", " ")
                yield f"{header['logLevel'][0]}/{header['tag']}({header['pid']}): {message}\n"
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                continue  # mostly a message whose end is in the next piece
            end = found.start() + length
        rest = rest[end:][-BLOCK:]


def loud(lines: list[str]) -> list[int]:
    """Which lines are not logcat's verbose, debug or info. It keeps the level in one column."""
    if not (header := _BEFORE_LEVEL.match(lines[len(lines) // 2])):
        return list(range(len(lines)))
    level = slice(header.end(), header.end() + 2)
    return [at for at, line in enumerate(lines) if line[level] not in _CALM_LEVELS]


def parts(line: str) -> list[str]:
    """A line or, if it is a whole log that lost its line breaks, its likely lines."""
    if len(line) <= LONGEST:
        return [line]
    return [
        part[start : start + LONGEST]
        for part in _LOST_BREAK.split(line)
        for start in range(0, max(1, len(part) - _OVERLAP), LONGEST - _OVERLAP)
    ]


def quote(line: str, at: int) -> str:
    """The part of a line around a place in it, safe to print."""
    start = max(0, min(at - _QUOTED // 3, len(line) - _QUOTED))
    part = printable(line[start : start + _QUOTED].strip())
    return "..." * (start > 0) + part + "..." * (start + _QUOTED < len(line.rstrip()))
