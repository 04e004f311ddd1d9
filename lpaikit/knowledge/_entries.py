"""The shape of each entry in a knowledge file."""

from dataclasses import dataclass, field
from typing import Literal

Evidence = Literal["documented", "observed on HTP", "observed on LPAI", "reported", "assumed"]


@dataclass(frozen=True)
class Source:
    """A public page or repository that a claim rests on."""

    id: str
    title: str
    url: str
    note: str = ""


@dataclass(frozen=True)
class Topic:
    """A FAQ entry (``faq-...``), a glossary term (``term:...``) or a backend (``backend:...``)."""

    id: str
    title: str
    answer: str
    evidence: tuple[Evidence, ...]
    lesson: str = ""
    sources: tuple[str, ...] = ()
    see: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    asks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Example:
    """Input that breaks a rule, and the same input mended."""

    kind: Literal["python", "config", "log", "symptom", "trace"]
    failing: str
    mended: str
    mode: str = ""


@dataclass(frozen=True)
class Rule:
    """One way to go wrong. Every tool reports it under the same id."""

    id: str
    title: str
    reason: str
    fix: str
    evidence: tuple[Evidence, ...]
    group: str = ""
    lesson: str = ""
    sources: tuple[str, ...] = ()
    carried_over: bool = False
    asks: tuple[str, ...] = ()
    tell_apart: dict[str, str] = field(default_factory=dict)
    example: Example | None = None
