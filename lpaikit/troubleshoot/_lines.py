"""Cut a stream into lines, and tell what kind each line is."""

import re
from collections.abc import Iterable, Iterator

from lpaikit._text import ESCAPE_CODES, printable

BLOCK = 2**18
_LOWER = bytes(range(256)).lower()
_NOT_LETTERS = bytes(byte for byte in range(256) if not bytes([byte]).isalpha())
_NOT_SHAPE = _NOT_LETTERS.replace(b"\n", b"") + b"abcdefABCDEF"
_TROUBLE = re.compile("err|fail|unable|cannot|could not|invalid|0x8000")
_ABOUT_QNN = re.compile(
    r"qnn|qairt|lpai|enpu|fastrpc|rpcmem|dsp|htp|hexagon|skel(?!et)|genie|remoteproc|q6v5|aisw"
    r"|remote_handle|aee_e|from binary|context binary|backend ext|transport layer setup|<e>"
    r"|load backend|remote symbols|graph_prepare|not finalized|vtcm"
    r"|(?:finalize|execute|retrieve) graph|graph (?:execution|finalization|finalize) fail"
)
# A time or a level, as a logger puts at the start of a line.
_STAMP = re.compile(
    r"\s*(?:[\[<]|\d[\d:-]*[:-]\d|\d+\.\d+ ?ms|[VDIWEF](?:/|\s+\d|\d{4}|\s+\S+\s*:)"
    r"|[A-Z][a-z]{2} +\d+ \d|(?:ERROR|WARN\w*|INFO|DEBUG|VERBOSE|FATAL)\b)"
)
_SYSTEM_LOG = re.compile(r"\[ *\d+\.\d+\]|[\d-]+ \d\d:|[VDIWEF]/|[A-Z][a-z]{2} +\d+ \d")
_FRAME = re.compile(r'\s*(?:raise |[#$]|File "|at \S+\(|Traceback)')
_LOG_LIKE = re.compile(
    r"\S: .{0,200}\S: |\w\.\w{1,4}:\d|\w(?:Error|Exception)\b|\(core dumped\)|: \d{4,5}\s*$"
    r"|^(?=\S+: ).*(?i:err|fail|denied|refused|cannot|unable|not found)"
)
_STEP = re.compile(r"\s*[A-Z][a-z]+ing\b")
_ASKING = re.compile(r"\s(?:my|why|how do)\s|\bI (?:get|got|see|have|tried)\b|\w\?\s*$")
_PERSONAL = re.compile(r"\b(?:i|im|my|we|our|me|why|how|whats?|works?|but it)\b|\?(?:\s|$)", re.I)
_LINKING = re.compile(r"\b(?:the|a|it|is|and|but|when|after|with|on|only|then|from|than)\b", re.I)
_WELL = re.compile(r"\b(?:works|runs|is|are|looks?) (?:fine|ok|well|correct|right)\b|thank|^\W*$")
_GOOD_NEWS = re.compile(
    r"\b(?:(?:ran|went|worked) (?:fine|ok|well)|(?:0|no|without) (?:error|failure|problem|issue)s?"
    r"|succe(?:ss|ed)\w*|passed|done|(?:outputs?|results?) match)\b"
)
_STEP_TAKEN = re.compile(
    r"\b(?:ran|runs|built|set|(?:push|load|compil|sign|creat|finaliz|execut|fre|install|copi)ed)\b"
)
_BAD_NEWS = re.compile(
    r"n't|\?|\b(?:but|yet|only|then|until|unless|when|if|after|before|why|how|what|not?|never|\w+nt"
    r"|err\w*|fail\w*|crash\w*|seg\w+|hang\w*|wrong|bad|worse|garbage|stale|zeros?|empty|slow"
    r"|drop\w*|leak\w*|differ\w*|lag\w*|late|lower|poor|incorrect|junk|grow\w*|abort\w*)\b"
)
_CLAUSE_END = re.compile(r"[,;.]|\b(?:and|but|yet|only|then|until|unless|when|if|after|with|as)\b")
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


def shapes(block: str) -> list[bytes]:
    """Each line without its numbers, hexadecimal digits, spacing, punctuation and case.

    A log of a million lines has far fewer shapes, and each needs looking at only once.
    """
    return block.encode("ascii", "ignore").translate(_LOWER, _NOT_SHAPE).split(b"\n")


def letters(text: str) -> str:
    return text.encode("ascii", "ignore").translate(_LOWER, _NOT_LETTERS).decode()


def about_qnn(line: str) -> bool:
    return bool(_ABOUT_QNN.search(line.lower()))


def qnn_trouble(line: str) -> bool:
    return bool(_TROUBLE.search(line.lower())) and about_qnn(line)


def spoken(lines: list[str]) -> list[int]:
    """Which lines a person wrote. In a long log, only the first few can be."""
    filled = {at: line for at, line in enumerate(lines[:300]) if line.strip()}
    plain = {
        at: line[:2000]
        for at, line in filled.items()
        if (len(lines) <= 300 or at < 5) and not _FRAME.match(line)
        if not _STAMP.match(line) or (at == 0 and _ASKING.search(line[:2000]))
        if len(filled) == 1 or not _is_progress(line[:2000])
    }
    bare = [at for at, text in plain.items() if not _LOG_LIKE.search(text)]
    sentences = [
        at
        for at, text in plain.items()
        if _PERSONAL.search(text)
        or (
            len(_LINKING.findall(text)) >= (3 if at in bare else 4)
            and (at in bare or len(filled) == 1)
        )
    ]
    only_words = len(bare) == len(filled) <= (8 if sentences else 1)
    return bare if only_words else sentences


def all_is_well(words: str) -> bool:
    """Whether someone reports success, and nothing else."""
    rest, good = _GOOD_NEWS.subn("", words.lower())
    # Many faults are silent, so "no errors" counts only where the rest tells of steps taken.
    parts = (part for part in re.split(r"[,;.]\s", words.lower()) if len(part.split()) > 3)
    only_steps = all(_GOOD_NEWS.search(part) or _STEP_TAKEN.search(part) for part in parts)
    only_good = bool(good) and only_steps and not _BAD_NEWS.search(rest)
    return only_good or all(map(_WELL.search, _CLAUSE_END.split(words.lower())))


def _is_progress(line: str) -> bool:
    """Whether a line is a program's calm account of a step, such as "Executing Graphs"."""
    return bool(_STEP.match(line)) and not (
        _PERSONAL.search(line) or _BAD_NEWS.search(line.lower())
    )


def among_qnn(line: str, near: list[str]) -> bool:
    """Whether its neighbours make a line QNN's. In a system's log they may be anyone's."""
    tests = (qnn_trouble(other) if _STAMP.match(other) else about_qnn(other) for other in near)
    return not _SYSTEM_LOG.match(line) and any(tests)


def quote(line: str, at: int) -> str:
    start = max(0, min(at - _QUOTED // 3, len(line) - _QUOTED))
    part = printable(line[start : start + _QUOTED].strip())
    return "..." * (start > 0) + part + "..." * (start + _QUOTED < len(line.rstrip()))
