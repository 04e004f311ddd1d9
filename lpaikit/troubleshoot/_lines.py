"""Cut a stream into lines, and tell what kind each line is."""

import re
from collections.abc import Iterable, Iterator

from lpaikit._text import ESCAPE_CODES, printable

BLOCK = 2**18
TROUBLE_WORDS = ("err", "fail", "unable", "cannot", "could not", "invalid", "0x8000")
TROUBLE = re.compile("|".join(TROUBLE_WORDS), re.IGNORECASE)
ABOUT_QNN = re.compile(
    r"qnn|qairt|lpai|enpu|fastrpc|rpcmem|dsp|htp|hexagon|skel(?!et)|genie|remoteproc|q6v5|aisw"
    r"|remote_handle|AEE_E|from binary|context binary|backend ext|transport layer setup|<E>"
    r"|load backend|remote symbols|graph_prepare|finalize graph|not finalized|vtcm",
    re.IGNORECASE,
)
# A time or a level, as a logger puts at the start of a line.
_STAMP = re.compile(
    r"\s*(?:[\[<]|\d[\d:-]*[:-]\d|\d+\.\d+ ?ms|[VDIWEF](?:/|\s+\d|\d{4}|\s+\S+\s*:)"
    r"|[A-Z][a-z]{2} +\d+ \d|(?:ERROR|WARN\w*|INFO|DEBUG|VERBOSE|FATAL)\b)"
)
_FRAME = re.compile(r'\s*(?:[#$]|File "|at \S+\(|Traceback)')
_LOG_LIKE = re.compile(r"\S: .{0,200}\S: |^\S+: |\w\.\w{1,4}:\d|\w(?:Error|Exception)\b")
_PERSONAL = re.compile(r"\b(?:i|im|my|we|our|me|why|how|whats?|works?|but it)\b|\?(?:\s|$)", re.I)
_LINKING = re.compile(r"\b(?:the|a|it|is|and|but|when|after|with|on|only|then|from|than)\b", re.I)
_QUOTED = 200


def blocks(pieces: Iterable[str]) -> Iterator[str]:
    """Whole lines, without colour codes. A line longer than a block comes in overlapping parts."""
    rest = ""
    for piece in pieces:
        rest += piece
        if len(rest) >= BLOCK:
            end = rest.rfind("\n") + 1 or rest.rfind("\r", 0, -1) + 1
            block, rest = (rest[:end], rest[end:]) if end else (rest, rest[-1000:])
            yield _plain(block)
    yield _plain(rest)


def _plain(block: str) -> str:
    block = ESCAPE_CODES.sub("", block) if "\x1b" in block else block
    return block if "\n" in block else block.replace("\r", "\n")


def spoken(lines: list[str]) -> list[int]:
    """Which lines a person wrote. In a long log, only the first few can be."""
    filled = {at: line for at, line in enumerate(lines[:300]) if line.strip()}
    plain = {
        at: line[:2000]
        for at, line in filled.items()
        if (len(lines) <= 300 or at < 5) and not (_STAMP.match(line) or _FRAME.match(line))
    }
    bare = [at for at, text in plain.items() if not _LOG_LIKE.search(text)]
    sentences = [
        at
        for at, text in plain.items()
        if _PERSONAL.search(text) or len(_LINKING.findall(text)) >= (3 if at in bare else 4)
    ]
    only_words = len(bare) == len(filled) <= (8 if sentences else 1)
    return bare if only_words else sentences


def lends_context(line: str) -> bool:
    """Whether the lines around this one may be QNN's too. Routine logging beside them is no sign."""
    return bool(ABOUT_QNN.search(line) and (TROUBLE.search(line) or not _STAMP.match(line)))


def quote(line: str, at: int) -> str:
    start = max(0, min(at - _QUOTED // 3, len(line) - _QUOTED))
    part = printable(line[start : start + _QUOTED].strip())
    return "..." * (start > 0) + part + "..." * (start + _QUOTED < len(line.rstrip()))
