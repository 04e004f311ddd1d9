"""Follow a log process by process, to learn how the run ended and which lines tell why."""

import re
from collections import deque
from dataclasses import dataclass, field

from lpaikit.knowledge import Knowledge
from lpaikit.troubleshoot._answer import Outcome
from lpaikit.troubleshoot._events import KERNEL, Event, Origin
from lpaikit.troubleshoot._subject import in_field, runs_a_model

_MOST_EVENTS, _MOST_PROCESSES = 40, 2000  # so that memory stays level
_RUNTIME = re.compile(r"qnn|lpai|<[ewiv]>", re.IGNORECASE)
_PLATFORM = re.compile(r"dsp|rpc|audit", re.IGNORECASE)


@dataclass(eq=False)
class Process:
    """``events`` are its troubles since it last succeeded, each with its place in the input."""

    events: list[tuple[int, Event]] = field(default_factory=list)
    tags: set[str] = field(default_factory=set)  # those of its lines about QNN
    lead_up: deque[Event] = field(default_factory=lambda: deque(maxlen=3))
    has_worked: bool = False
    has_recovered: bool = False
    uses_qnn: bool = False
    is_run: bool = False  # QNN itself speaks in it; a bystander only mentions QNN
    is_platform: bool = False  # the kernel, or a service that a run depends on

    @property
    def own(self) -> list[tuple[int, Event]]:
        """In a process that never mentions QNN, only a deciding signal counts."""
        return [pair for pair in self.events if self.uses_qnn or pair[1].has("signals")]

    @property
    def has_failed(self) -> bool:
        return any(event.is_failure for _, event in self.own)

    def identify(self, event: Event, source: Origin) -> None:
        """Learn from a line what kind of process this is."""
        self.uses_qnn = self.uses_qnn or runs_a_model(event.line.text)
        if event.about_qnn and len(self.tags) < _MOST_EVENTS:
            self.tags.add(source.tag or "")
            self.is_run |= bool(_RUNTIME.search(f"{source.tag} {event.message[:20]}"))
            self.is_platform |= bool(_PLATFORM.search(source.tag or ""))

    def remember(self, place: int, event: Event) -> None:
        """Keep the first events, and after those only one that shows something new."""
        is_new = (_shows(event) != _shows(old) for _, old in self.events)
        if len(self.events) < _MOST_EVENTS or (
            len(self.events) < 10 * _MOST_EVENTS and all(is_new)
        ):
            self.events.append((place, event))

    def is_mended_by(self, event: Event) -> bool:
        """An inference that succeeds proves nothing if others did before the trouble."""
        mends = event.has("recovery") or (event.has("working") and not self.has_worked)
        return mends and self.uses_qnn and not event.has("unrelated")


class Run:
    def __init__(self, knowledge: Knowledge) -> None:
        self._lasting = {rule.id for rule in knowledge.rules.values() if rule.lasting}
        self._processes: dict[tuple[str, str], Process] = {}
        self._finished_tags: set[str] = set()
        self._ending: Outcome = ""
        self._count = 0

    @property
    def uses_qnn(self) -> bool:
        return any(process.uses_qnn for process in self._processes.values())

    def add(self, event: Event, source: Origin) -> None:
        process = self._process(event.line.file, source)
        process.identify(event, source)
        if event.level:
            # Among other programs' lines, one that does not name QNN has to be in its field.
            fitting = event.specific and (in_field(event.line.text) or not process.uses_qnn)
            if event.about_qnn or event.has("signals") or fitting or not source.shared:
                self._count += 1
                process.remember(self._count, event)
            return
        if event.has("success"):
            self._finish(process, event.line.file)
            self._finished_tags |= process.tags | {source.tag or ""}
        elif process.is_mended_by(event):
            self._succeed(process, self._ending)
        process.has_worked |= event.has("working")
        its_own = event.about_qnn or source.process.isdigit()
        if its_own and not (event.has("harmless") or process.has_failed):
            process.lead_up.append(event)

    def lead_up(self, error: Event) -> list[Event]:
        """The last calm lines of an error's process, which tell what it was doing."""
        owners = (p for p in self._processes.values() if any(e is error for _, e in p.events))
        return [event for process in owners for event in process.lead_up]

    def qnn_processes(self, file: str) -> list[str]:
        """The numbers of the processes that use QNN, the latest last."""
        known = self._processes.items()
        return [pid for (name, pid), p in known if p.uses_qnn and name == file and pid.isdigit()]

    def troubles(self, excerpt: bool) -> list[Event]:
        """The errors and warnings that were not put right, and are the run's own, in order.

        :param excerpt: whether the reader picked out these few lines as being about QNN.
        """
        processes = list(self._processes.values())
        if excerpt and not self.uses_qnn:
            return _in_order([pair for process in processes for pair in process.events])
        runs = [p for p in processes if p.is_run or p.tags & self._finished_tags]
        run_failed = any(run.has_failed for run in runs)
        if run_failed:
            processes = [p for p in processes if p in runs or p.is_platform]
        elif self._ending:
            processes = runs
        return _in_order([pair for process in processes for pair in process.own])

    def outcome(self, troubles: list[Event]) -> Outcome:
        return "failed" if any(event.is_failure for event in troubles) else self._ending

    def _process(self, file: str, source: Origin) -> Process:
        if (file, source.process) not in self._processes:
            if len(self._processes) == _MOST_PROCESSES:
                idle = (key for key, p in self._processes.items() if not p.own)
                del self._processes[next(idle, next(reversed(self._processes)))]
            # The console is the reader's own, and a fault in the kernel is never a bystander's.
            self._processes[file, source.process] = Process(is_run=source.process in ("", KERNEL))
        return self._processes[file, source.process]

    def _finish(self, process: Process, file: str) -> None:
        """After a run went to its end, nothing above it in the same log is a fault."""
        self._succeed(process, "finished")
        for (name, _), other in self._processes.items():
            if name == file:
                other.events.clear()

    def _succeed(self, process: Process, untroubled: Outcome) -> None:
        process.has_recovered |= process.has_failed
        self._ending = "recovered" if process.has_recovered else untroubled
        process.events = [
            (place, event)
            for place, event in process.events
            if any(rule in self._lasting for _, rule in event.hits)
        ]


def _shows(event: Event) -> object:
    return event.level, event.is_failure, event.hits, event.codes


def _in_order(events: list[tuple[int, Event]]) -> list[Event]:
    return [event for _, event in sorted(events, key=lambda pair: pair[0])]
