"""What the troubleshooter says, as data, as JSON and as text."""

import textwrap
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Literal

from lpaikit._text import printable
from lpaikit.knowledge import ErrorCode, Rule, Topic

Confidence = Literal["strong", "likely", "possible", ""]


@dataclass(frozen=True)
class Line:
    """A line of the input, counted from 1, shortened and safe to print."""

    number: int
    text: str

    def __str__(self) -> str:
        return f"line {self.number}: {self.text}"


@dataclass(frozen=True)
class Cause:
    """A rule that fits, the lines that show it, and how to tell it from the others offered.

    ``confidence`` is "strong", "likely" or "possible", and empty for a rule that was looked up.
    """

    rule: Rule
    confidence: Confidence
    evidence: tuple[Line, ...] = ()
    tell_apart: dict[str, str] = field(default_factory=dict)

    @property
    def id(self) -> str:
        """The rule's id."""
        return self.rule.id

    @property
    def note(self) -> str:
        """A warning if the failure has not been seen on LPAI itself, else nothing."""
        carried = "Carried over from HTP or plain FastRPC: LPAI's wording and numbers may differ."
        return carried if self.rule.carried_over else ""

    def as_dict(self) -> dict[str, object]:
        """The cause as ``--json`` gives it."""
        return _fields(self.rule, "id title reason fix lesson sources carried_over") | {
            "known_from": self.rule.evidence,
            "confidence": self.confidence,
            "evidence": [asdict(line) for line in self.evidence],
            "tell_apart": self.tell_apart,
            "note": self.note,
        }


@dataclass(frozen=True, repr=False)
class Answer:
    """At most three causes and three topics, best first. Print it to read it.

    ``topics_first`` marks a question rather than a fault. ``collect`` says what to gather next,
    when nothing is certain.
    """

    causes: tuple[Cause, ...] = ()
    topics: tuple[Topic, ...] = ()
    codes: tuple[ErrorCode, ...] = ()
    harmless: tuple[Line, ...] = ()
    collect: tuple[str, ...] = ()
    topics_first: bool = False

    def as_dict(self) -> dict[str, object]:
        """The answer as ``--json`` gives it."""
        return {
            "causes": [cause.as_dict() for cause in self.causes],
            "topics": [
                _fields(topic, "id title answer evidence lesson sources") for topic in self.topics
            ],
            "codes": [_fields(c, "id family number from_dsp meaning rules") for c in self.codes],
            "harmless": [asdict(line) for line in self.harmless],
            "collect": list(self.collect),
        }

    def __repr__(self) -> str:
        causes, topics = list(self._causes()), list(self._topics())
        parts = topics + causes if self.topics_first else causes + topics
        if self.collect and not self.causes:
            parts.insert(0, ["No known cause."])
        codes = [[_code_heading(code), *_wrap(code.meaning)] for code in self.codes]
        looked_up = not self.collect and not any(cause.evidence for cause in self.causes)
        parts = codes + parts if looked_up else parts + codes
        if self.harmless:
            parts.append(["Harmless by itself:", *(f"  {line}" for line in self.harmless)])
        if self.collect:
            parts.append(["Collect next:", *(s for c in self.collect for s in _wrap(c, "- "))])
        return printable("\n\n".join("\n".join(part) for part in parts))

    def _causes(self) -> Iterator[list[str]]:
        for place, cause in enumerate(self.causes):
            rule, full = cause.rule, place == 0 and not self.topics_first
            lines = [f"{cause.confidence}[{rule.id}] {rule.title}"]
            lines += [f"  {line}" for line in cause.evidence[: None if full else 1]]
            lines += _wrap(rule.reason, "why: ") * full + _wrap(rule.fix, "help: ")
            for other, check in cause.tell_apart.items():
                lines += _wrap(f"or {other}? {check}", "check: ")
            yield lines + _wrap(cause.note, "note: ") + _wrap(rule.lesson, "lesson: ")

    def _topics(self) -> Iterator[list[str]]:
        others = self.topics[self.topics_first :]
        if self.topics_first and self.topics:
            best = self.topics[0]
            yield [
                f"[{best.id}] {best.title}",
                *_wrap(best.answer),
                *_wrap(best.lesson, "lesson: "),
            ]
        if others:
            yield ["See also:", *(f"  [{topic.id}] {topic.title}" for topic in others)]


def _fields(entry: object, names: str) -> dict[str, object]:
    return {name: getattr(entry, name) for name in names.split()}


def _wrap(text: str, label: str = "") -> list[str]:
    return textwrap.wrap(
        text,
        88,
        initial_indent=f"  {label}",
        subsequent_indent=" " * (2 + len(label)),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _code_heading(code: ErrorCode) -> str:
    on_dsp = f", or {code.from_dsp:#x} from the DSP" if code.from_dsp else ""
    return f"{code.family} error {code.number} ({code.number % 2**32:#x}{on_dsp}) is {code.id}"
