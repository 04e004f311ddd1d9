"""Sum up a scan: what the reader said, what went wrong in the log, and what it is about."""

from dataclasses import dataclass

from lpaikit.knowledge import Knowledge
from lpaikit.troubleshoot._answer import Outcome
from lpaikit.troubleshoot._codes import is_bare_number
from lpaikit.troubleshoot._events import Event
from lpaikit.troubleshoot._run import is_failure
from lpaikit.troubleshoot._scan import Scan
from lpaikit.troubleshoot._speech import all_is_well, complains
from lpaikit.troubleshoot._subject import foreign, in_field

_MOST_WORDS = 1500  # characters that are ranked
_MOST_LINES = 6  # failing lines that are ranked


@dataclass(frozen=True)
class Report:
    """``ours`` marks QNN's field, and ``elsewhere`` some other software. Text may be neither."""

    words: str
    said: list[Event]
    troubles: list[Event]
    outcome: Outcome
    ours: bool
    elsewhere: bool

    @property
    def events(self) -> list[Event]:
        return [*self.said, *self.troubles]

    @property
    def first_error(self) -> Event | None:
        return next(filter(is_failure, self.troubles), None)

    @property
    def complaint(self) -> bool:
        """Whether something went wrong, by the log or by the reader's account."""
        numbered = any(event.codes for event in self.said)
        return bool(self.first_error) or numbered or complains(self.words)

    @property
    def text(self) -> str:
        """What is ranked. A bare number and a line that follows many faults point to no wording."""
        lines = (e.message for e in self.telling if e.specific or not e.has("weak_signals"))
        return "\n".join(["" if is_bare_number(self.words) else self.words, *lines])

    @property
    def telling(self) -> list[Event]:
        """The first few different troubles, errors before warnings."""
        different = {event.message: event for event in reversed(self.troubles)}
        first = [event for event in self.troubles if different[event.message] is event]
        if not (self.words or self.first_error):
            first = [event for event in first if event.specific or in_field(event.line.text)]
        first.sort(key=lambda event: not (is_failure(event) or event.specific))
        return first[:_MOST_LINES]


def summed_up(scan: Scan, knowledge: Knowledge) -> Report:
    words = " ".join(event.message for event in scan.said)[:_MOST_WORDS]
    said, troubles = scan.said, scan.run.troubles(excerpt=scan.is_excerpt)
    text = "\n".join([words, *(event.message for event in troubles)])
    named = any(event.about_qnn for event in [*said, *troubles])
    elsewhere = not named and (foreign(text, knowledge) or (scan.unrelated and scan.is_excerpt))
    numbered = is_bare_number(words)
    ours = named or numbered or ((scan.run.uses_qnn or in_field(text)) and not elsewhere)
    if not (ours or words) or elsewhere:
        troubles = [event for event in troubles if event.has("signals")]
    if all_is_well(words):
        words, said = "", []
    return Report(words, said, troubles, scan.run.outcome(troubles), ours, elsewhere)
