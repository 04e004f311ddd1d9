"""Follow a log process by process, to learn how the run ended and which lines tell why."""

import re
from dataclasses import dataclass, field

from lpaikit.knowledge import Knowledge
from lpaikit.troubleshoot._answer import Outcome
from lpaikit.troubleshoot._events import KERNEL, Event, Origin
from lpaikit.troubleshoot._sieve import shape
from lpaikit.troubleshoot._subject import in_field

_MOST_EVENTS, _MOST_PROCESSES = 40, 2000  # so that memory stays level
_RUNTIME = re.compile(r"qnn|lpai|<[ewiv]>", re.IGNORECASE)
_PLATFORM = re.compile(r"dsp|rpc|audit", re.IGNORECASE)


@dataclass(eq=False)
class Process:
    """``events`` are its troubles since it last succeeded, each with its place in the input."""

    events: list[tuple[int, Event]] = field(default_factory=list)
    tags: set[str] = field(default_factory=set)  # those of its lines about QNN
    routine: set[bytes] = field(default_factory=set)  # what it printed while all was well
    uses_qnn: bool = False
    is_run: bool = False  # QNN itself speaks in it; a bystander only mentions QNN
    is_platform: bool = False  # the kernel, or a service that a run depends on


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
        if event.about_qnn:
            process.uses_qnn = True
            process.tags.add(source.tag or "")
            process.is_run |= bool(_RUNTIME.search(f"{source.tag} {event.message[:20]}"))
            process.is_platform |= bool(_PLATFORM.search(source.tag or ""))
        if event.level:
            # Among other programs' lines, one that does not name QNN has to be in its field.
            fitting = event.specific and (in_field(event.line.text) or not process.uses_qnn)
            if event.about_qnn or event.has("signals") or fitting or not source.shared:
                self._remember(event, process)
        elif event.has("success"):
            self._succeed(process, "finished")
            self._finished_tags |= process.tags | {source.tag or ""}
            for (file, _), other in self._processes.items():
                if file == event.line.file:
                    other.events.clear()
        elif event.has("recovery") and not event.has("unrelated"):
            # A step that succeeded before the trouble too does not show that it is over.
            step = shape(event.message)
            if not process.events and len(process.routine) < _MOST_EVENTS:
                process.routine.add(step)
            elif process.events and process.uses_qnn and step not in process.routine:
                self._succeed(process, self._ending)

    def qnn_processes(self, file: str) -> list[str]:
        """The numbers of the processes that use QNN, the latest last."""
        known = self._processes.items()
        return [pid for (name, pid), p in known if name == file and p.uses_qnn and pid.isdigit()]

    def troubles(self, excerpt: bool) -> list[Event]:
        """The errors and warnings that were not put right, and are the run's own, in order.

        :param excerpt: whether the reader picked out these few lines as being about QNN.
        """
        processes = list(self._processes.values())
        if excerpt and not self.uses_qnn:
            return _in_order([pair for process in processes for pair in process.events])
        runs = [p for p in processes if p.is_run or p.tags & self._finished_tags]
        run_failed = any(is_failure(event) for run in runs for _, event in _own(run))
        if run_failed:
            processes = [p for p in processes if p in runs or p.is_platform]
        elif self._ending:
            processes = runs
        return _in_order([pair for process in processes for pair in _own(process)])

    def outcome(self, troubles: list[Event]) -> Outcome:
        return "failed" if any(map(is_failure, troubles)) else self._ending

    def _process(self, file: str, source: Origin) -> Process:
        if (file, source.process) not in self._processes:
            if len(self._processes) == _MOST_PROCESSES:
                idle = (key for key, p in self._processes.items() if not _own(p))
                del self._processes[next(idle, next(reversed(self._processes)))]
            # The console is the reader's own, and a fault in the kernel is never a bystander's.
            self._processes[file, source.process] = Process(is_run=source.process in ("", KERNEL))
        return self._processes[file, source.process]

    def _remember(self, event: Event, process: Process) -> None:
        """Keep the first events, and after those only one that shows something new."""
        self._count += 1
        if len(process.events) < _MOST_EVENTS or all(
            _shows(event) != _shows(old) for _, old in process.events
        ):
            process.events.append((self._count, event))
            del process.events[10 * _MOST_EVENTS :]

    def _succeed(self, process: Process, untroubled: Outcome) -> None:
        self._ending = "recovered" if any(is_failure(e) for _, e in _own(process)) else untroubled
        process.events = [
            (place, event)
            for place, event in process.events
            if any(rule in self._lasting for _, rule in event.hits)
        ]


def is_failure(event: Event) -> bool:
    """Whether a line is an error of QNN's, and not some other complaint of the same program."""
    ours = event.about_qnn or event.specific or event.has("crash") or in_field(event.message)
    return event.level == "error" and ours


def _own(process: Process) -> list[tuple[int, Event]]:
    """In a process that never mentions QNN, only a deciding signal counts."""
    return [pair for pair in process.events if process.uses_qnn or pair[1].has("signals")]


def _shows(event: Event) -> object:
    return event.level, event.about_qnn, event.hits, event.codes


def _in_order(events: list[tuple[int, Event]]) -> list[Event]:
    return [event for _, event in sorted(events, key=lambda pair: pair[0])]
