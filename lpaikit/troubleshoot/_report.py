"""Sum up a scan: what the reader said, what went wrong in the log, and what it is about."""

from dataclasses import dataclass

from lpaikit.knowledge import Knowledge
from lpaikit.troubleshoot._answer import Outcome
from lpaikit.troubleshoot._codes import is_bare_number
from lpaikit.troubleshoot._events import Event
from lpaikit.troubleshoot._run import Run
from lpaikit.troubleshoot._scan import Scan
from lpaikit.troubleshoot._sieve import shape
from lpaikit.troubleshoot._speech import all_is_well, complains, sounds_pleased
from lpaikit.troubleshoot._subject import foreign, in_field

_MOST_WORDS = 1500  # characters that are ranked
_MOST_LINES = 3  # failing lines that are ranked


@dataclass(frozen=True)
class Report:
    """``ours`` marks QNN's field, and ``elsewhere`` some other software. Text may be neither."""

    words: str
    said: list[Event]
    troubles: list[Event]
    telling: list[Event]
    outcome: Outcome
    names_qnn: bool
    ours: bool
    elsewhere: bool

    @property
    def events(self) -> list[Event]:
        return [*self.said, *self.troubles]

    @property
    def first_error(self) -> Event | None:
        return next((event for event in self.troubles if event.is_failure), None)

    @property
    def complaint(self) -> bool:
        """Whether something went wrong, by the log or by the reader's account."""
        numbered = any(event.codes for event in self.said)
        return bool(self.first_error) or numbered or complains(self.words)

    @property
    def may_be_trouble(self) -> bool:
        """Whether a line that does not decide alone counts for anything."""
        return not self.elsewhere and bool(self.complaint or self.words)

    @property
    def pleased(self) -> bool:
        return not self.complaint and sounds_pleased(self.words)

    @property
    def ended_well(self) -> bool:
        return self.outcome in ("finished", "recovered") and not self.complaint

    @property
    def text(self) -> str:
        """What is ranked: the words, then the first telling lines.

        A bare number, and a line that follows many faults, point to no wording.
        """
        lines = [e.message for e in self.telling if e.specific or not e.has("weak_signals")]
        words = "" if is_bare_number(self.words) else self.words
        return "\n".join([words, *lines[:_MOST_LINES]]).strip()


def summed_up(scan: Scan, knowledge: Knowledge) -> Report:
    words = " ".join(event.message for event in scan.said)[:_MOST_WORDS]
    said, troubles = scan.said, scan.run.troubles(excerpt=scan.is_excerpt)
    text = "\n".join([words, *(event.message for event in troubles)])
    named = any(event.about_qnn for event in [*said, *troubles])
    named |= scan.run.uses_qnn and bool(troubles)
    other_log = not (scan.is_excerpt or scan.run.uses_qnn or in_field(words))
    other_error = scan.unrelated and scan.is_excerpt
    elsewhere = not named and (other_log or other_error or foreign(text, knowledge))
    ours = named or is_bare_number(words) or (in_field(text) and not elsewhere)
    if not ours:
        troubles = [event for event in troubles if event.has("signals")]
    if all_is_well(words):
        words, said = "", []
    telling = _telling(troubles, scan.run, bool(words))
    outcome = scan.run.outcome(troubles)
    return Report(words, said, troubles, telling, outcome, named, ours, elsewhere)


def _telling(troubles: list[Event], run: Run, with_words: bool) -> list[Event]:
    """The different troubles: the failures, then what else is in QNN's field."""
    failures = [event for event in troubles if event.is_failure or event.specific]
    others = [e for e in troubles if in_field(e.line.text) or (with_words and not failures)]
    # A crash or an exception says little without what the program was doing.
    mute = failures and not (failures[0].about_qnn or failures[0].specific)
    lead_up = run.lead_up(failures[0]) if mute else []
    different: dict[bytes, Event] = {}
    for event in [*failures, *lead_up, *others]:
        different.setdefault(shape(event.message), event)
    return list(different.values())
