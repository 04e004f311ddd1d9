"""From a question, a symptom or a log to the cause, the evidence, the fix and the lesson."""

import difflib
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import webencodings

from lpaikit import knowledge
from lpaikit._text import open_input
from lpaikit.errors import InputError
from lpaikit.troubleshoot._answer import Answer, Cause, Confidence, Line
from lpaikit.troubleshoot._lines import BLOCK
from lpaikit.troubleshoot._weighing import Troubleshooter, tell_apart

__all__ = [
    "MAX_UPLOAD_BYTES",
    "Answer",
    "Cause",
    "Line",
    "Step",
    "ask",
    "diagnose",
    "explain",
    "guide",
    "warm_up",
]

MAX_UPLOAD_BYTES = 20_000_000  #: The largest log for the browser. The command line has no limit.

_NOT_TEXT = re.compile(r"\x00{1,16}|[\x01-\x06\x0e-\x1a]")
_troubleshooter = lru_cache(maxsize=2)(Troubleshooter)


@dataclass(frozen=True)
class Step:
    """A question of the guided path. Pass the chosen answer's value to :func:`guide`."""

    question: str
    choices: dict[str, str]


def ask(
    text: str,
    logs: Iterable[tuple[str, BinaryIO]] = (),
    progress: Callable[[int], object] | None = None,
) -> Answer:
    """Answer words, a pasted log, or both together.

    :param logs: further logs of the same trouble, each a name and a binary file. Each is read to
        its end before the next is asked for.
    :param progress: as for :func:`diagnose`.
    """
    pieces = (text[start : start + BLOCK] for start in range(0, len(text), BLOCK))
    more = (piece for _, file in logs for piece in chain("\n", _decoded(file, progress)))
    return _answer(chain(pieces, more))


def diagnose(
    log: bytes | BinaryIO | Path, progress: Callable[[int], object] | None = None
) -> Answer:
    """Answer a log of any size, in UTF-8 or with a byte-order mark. Words are welcome too.

    :param progress: called with the number of bytes in each piece that is read.
    """
    if isinstance(log, str):
        raise TypeError("diagnose takes bytes, a binary file or a Path; give text to ask")
    if isinstance(log, Path):
        with open_input(log) as file:
            return diagnose(file, progress)
    return _answer(_decoded(io.BytesIO(log) if isinstance(log, bytes) else log, progress))


def explain(name: str | int) -> Answer:
    """Look up a rule, a topic (by id or title) or an error (by number or name)."""
    known, wanted = knowledge.load(), str(name).strip()
    if codes := _troubleshooter(known).codes.decode(wanted):
        rules = dict.fromkeys(rule for code in codes for rule in code.rules)
        causes = [Cause(known.rules[rule], "possible") for rule in rules][:3]
        return Answer(tell_apart(causes), codes=tuple(codes))
    entries: dict[str, knowledge.Rule | knowledge.Topic] = {}
    for topic in reversed(known.topics.values()):
        entries |= dict.fromkeys((topic.id.partition(":")[2] or topic.id, topic.title), topic)
    entries = {key.lower(): e for key, e in (entries | known.topics | known.rules).items()}
    entry = entries.get(wanted.lower())
    if isinstance(entry, knowledge.Rule):
        return _about(entry, "")
    if entry:
        see = (known.topics[other] for other in entry.see[:2])
        return Answer(topics=(entry, *see), topics_first=True)
    close = difflib.get_close_matches(wanted[:100].lower(), entries, n=1, cutoff=0.7)
    advice = f"did you mean {entries[close[0]].id}?" if close else "try 'lpaikit ask'"
    raise InputError(f"{wanted[:100]!r} is no rule, topic or error that the kit knows; {advice}")


def guide(step: str = "start") -> Step | Answer:
    """The guided path: the next question or, at its end, the cause."""
    known = knowledge.load()
    if step.startswith("rule:") and step[5:] in known.rules:
        return _about(known.rules[step[5:]], "likely")
    if step not in known.questions:
        raise InputError(f"{step!r} is no step of the guided path; begin with 'start'")
    used = {entry.guide for entry in known.rules.values()}
    used |= {entry.guide for entry in known.questions.values()}
    choices = {
        question.choice or question.text: question.id
        for question in known.questions.values()
        if question.guide == step and question.id in used - {step}
    }
    choices |= {
        r.symptom or r.title: f"rule:{r.id}" for r in known.rules.values() if r.guide == step
    }
    return Step(known.questions[step].text, choices)


def warm_up() -> None:
    """Build the search index now, so that the first answer is as quick as the rest."""
    ask("Why are there zero providers?")


def _about(rule: knowledge.Rule, confidence: Confidence) -> Answer:
    topics = tuple(knowledge.load().topics[name] for name in rule.see[:3])
    return Answer((Cause(rule, confidence, tell_apart=rule.tell_apart),), topics)


def _answer(pieces: Iterator[str]) -> Answer:
    return _troubleshooter(knowledge.load()).answer(pieces)


def _decoded(file: BinaryIO, progress: Callable[[int], object] | None) -> Iterator[str]:
    def chunks() -> Iterator[bytes]:
        while chunk := file.read(BLOCK):
            if progress:
                progress(len(chunk))
            yield chunk

    for index, text in enumerate(webencodings.iter_decode(chunks(), "utf-8")[0]):
        start = text[:8192] if index == 0 else ""
        # A log may hold a few stray bytes, or a run of zeros from a power cut.
        if len(_NOT_TEXT.findall(start)) > max(4, len(start) / 50):
            raise InputError(
                "this is a binary file, or UTF-16 with no byte-order mark; give a text log"
            )
        yield text
