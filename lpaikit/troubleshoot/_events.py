"""Judge one line: who printed it, how grave it is, and which signals and error numbers it holds."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from lpaikit.knowledge import ErrorCode, Knowledge
from lpaikit.troubleshoot._answer import Line
from lpaikit.troubleshoot._codes import Codes
from lpaikit.troubleshoot._lines import quote
from lpaikit.troubleshoot._signals import Signals
from lpaikit.troubleshoot._subject import about_qnn, in_field

KERNEL = "kernel"
_TIME = r"(?:[\d-]+[ T]\d\d:[\d:.]+ +)"
_HEADERS = [
    re.compile(rf"\s*{form}")
    for form in (
        # logcat as threadtime, as Android Studio shows it, and as brief or time
        rf"{_TIME}(?:\w+ +)??(?P<pid>\d+) +\d+ (?P<level>[A-Z]) (?P<tag>[^:]{{0,60}}):",
        rf"{_TIME}(?P<pid>\d+)-\d+ +(?P<tag>\S+) +\S+ +(?P<level>[A-Z]) ",
        rf"{_TIME}(?P<pid>\d+)-\d+/\S+ (?P<level>[A-Z])/(?P<tag>[^:]{{0,60}}):",
        rf"{_TIME}?(?P<level>[A-Z])/(?P<tag>[^:(]{{0,60}})\( *(?P<pid>\d+)\):",
        rf"{_TIME}?(?P<level>[VDIWEF])[ /](?P<tag>[^\d\s:][^:]{{0,40}}):",
        # syslog, and dmesg
        r"[A-Z][a-z]{2} +\d+ [\d:.]+ \S+ (?P<tag>[^\s:\[]+)(?:\[(?P<pid>\d+)\])?:",
        r"(?:<\d>)?\[ *\d+\.\d+\](?P<tag>)",
    )
]
_LEVEL = re.compile(
    r"<([VDIWEF])>|\b(ERROR|FATAL|FAIL|WARN|INFO|DEBUG|VERBOSE)(?:ING)?\b|^\[?([IWEF])[ :\d]"
)
_NO_TROUBLE = re.compile(
    r"\b(?:0|no|without) (?:err|fail)\w*|(?:err|fail)\w*(?:[ _](?:count|code))?\W{1,3}(?:0x)?0+\b"
    r"|_no_error|errno success"
)
_TROUBLE = re.compile(
    r"(?<![a-z])err(?:no)?\b|error|fail|unable|cannot|can't|could ?n[o']t|invalid|0x8000|exception"
    r"|denied|not (?:found|supported)|unsupported|no such|mismatch|fatal|timed out|refused|abort"
    r"|no \w+ available|too small|exhausted|rejected"
)
_PASSED_TEST = re.compile(r"(?i:test).{0,200}\b(?:ok|OK|PASSED)\W*$|\[ +(?:OK|RUN) +\]")
_EXCEPTION = re.compile(r"[\w.]+(?:Error|Exception): ")
GOOD_NEWS = ("success", "recovery", "working")
_SPECIFIC = ("signals", "likely_signals")

Level = Literal["error", "warning", ""]


@dataclass(frozen=True)
class Origin:
    """Where a line came from. With no header, ``tag`` is None and the process is the console."""

    process: str = ""
    tag: str | None = None
    level: str = ""
    header: int = 0  # its length

    @property
    def shared(self) -> bool:
        """Whether other programs' lines are mixed in, with no number to tell them apart."""
        return self.tag is not None and not self.process.isdigit()


@dataclass(frozen=True)
class Event:
    """A line and what it shows. ``hits`` pairs each kind of signal found with its rule."""

    line: Line
    message: str
    level: Level
    about_qnn: bool
    hits: tuple[tuple[str, str], ...]
    codes: tuple[ErrorCode, ...]

    def has(self, *kinds: str) -> bool:
        return any(kind in kinds for kind, _ in self.hits)

    @property
    def specific(self) -> bool:
        return self.has(*_SPECIFIC)

    @cached_property
    def is_failure(self) -> bool:
        """Whether it is an error of QNN's, and not some other complaint of the same program."""
        text = self.line.text
        died = self.has("crash") or bool(_EXCEPTION.match(text))
        return self.level == "error" and (self.about_qnn or self.specific or died or in_field(text))


def origin(text: str) -> Origin:
    for header in _HEADERS:
        if found := header.match(text):
            parts = found.groupdict("")
            tag = parts["tag"].strip()
            process = KERNEL if tag in ("", KERNEL) else parts.get("pid", "")
            return Origin(process, tag, parts.get("level", ""), found.end())
    return Origin()


class Judge:
    def __init__(self, knowledge: Knowledge) -> None:
        self.signals = Signals(knowledge)
        self.codes = Codes(knowledge)

    def event(self, line: Line, source: Origin | None) -> Event:
        """What a whole line shows. ``source`` is None for a person's words."""
        if source and _PASSED_TEST.search(line.text):  # it may be named after the fault it tries
            return Event(line, "", "", about_qnn=False, hits=(), codes=())
        found = self.signals.find(line.text)
        message = line.text[source.header if source else 0 :]
        excuses = [match[0] for phrase, match in found if phrase.kind in ("harmless", "unrelated")]
        if excuses:  # only an exact, deciding phrase outweighs an excuse
            found = [
                (phrase, match)
                for phrase, match in found
                if not phrase.rule or (phrase.kind == "signals" and "..." not in phrase.text)
            ]
        for excuse in excuses:
            message = message.replace(excuse, "")
        # Of two deciding phrases on one line, the more exact one decides.
        decided = next((phrase.rule for phrase, _ in found if phrase.kind == "signals"), "")
        hits = dict.fromkeys(
            ("weak_signals" if p.kind == "signals" and p.rule != decided else p.kind, p.rule)
            for p, _ in found
        )
        excused = bool(excuses) and not decided
        kinds = {kind for kind, _ in hits}
        return Event(
            Line(line.number, quote(line.text, found[0][1].start() if found else 0), line.file),
            message,
            "" if excused or not source else _level(message, source.level, kinds),
            about_qnn(line.text),
            tuple(hits),
            () if excused else tuple(self.codes.find(line.text, in_words=source is None)),
        )


def _level(message: str, stated: str, kinds: set[str]) -> Level:
    """Go by the logger's level, the innermost first, and by the wording where there is none."""
    if levels := _LEVEL.findall(message[:100].lstrip()):
        stated = "".join(levels[-1])[0]
    troubled = bool(_TROUBLE.search(_NO_TROUBLE.sub("", message.lower())))
    if not troubled and kinds & set(GOOD_NEWS) and not kinds.intersection(_SPECIFIC):
        return ""
    if stated in ("E", "F", "A") or kinds & {"signals", "crash"}:
        return "error"
    if troubled or "likely_signals" in kinds:
        return "warning" if stated else "error"
    return "warning" if stated == "W" else ""
