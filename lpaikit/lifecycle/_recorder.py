"""The virtual clock, the record of calls, and what a broken rule does to a call."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import wraps
from typing import Concatenate, NamedTuple, ParamSpec, TypeVar

from lpaikit.findings import Finding, RuleError
from lpaikit.lifecycle._buffers import Buffer
from lpaikit.lifecycle._machine import SUCCESS, UNKNOWN_ERROR, Fault, Handle

CALL_US = 10  # illustrative, and only there to keep calls apart on a timeline
CRASH = "crash"


@dataclass
class Call:
    """One recorded call. ``on`` names its handles and buffers; ``rule`` is the first it broke."""

    name: str
    on: str
    start_us: int
    end_us: int
    status: str
    rule: str = ""


@dataclass(frozen=True)
class Run:
    """One inference on the eNPU."""

    graph: str
    core: int
    start_us: int
    end_us: int


class Job(NamedTuple):
    run: Run
    features: Buffer
    scores: Buffer
    complete: Callable[[], None]


class _Failed(Exception):
    """Ends a call that fails in lenient use."""


class Recorder:
    def __init__(self, strict: bool) -> None:
        self.strict = strict
        self.now_us = 0
        self.crashed = False
        self.calls: list[Call] = []
        self.runs: list[Run] = []
        self.findings: list[Finding] = []
        self._jobs: deque[Job] = deque()

    def _advance(self, until_us: int) -> None:
        self.now_us = max(self.now_us, until_us)
        while self._jobs and self._jobs[0].run.end_us <= self.now_us:
            self._jobs.popleft().complete()

    def _drain(self) -> None:
        self._advance(self._jobs[-1].run.end_us if self._jobs else 0)

    def _report(self, found: Iterable[Finding], status: str = UNKNOWN_ERROR) -> None:
        """Record findings. An error among them stops the call, unless its status is success."""
        findings = list(found)
        self.findings += findings
        if not findings:
            return
        errors = [finding for finding in findings if finding.severity == "error"]
        call = self.calls[-1]
        call.rule = call.rule or (errors or findings)[0].id
        if errors and self.strict:
            call.status = "stopped"
            raise RuleError(errors[0])
        if errors and status != SUCCESS:
            call.status, self.crashed = status, status == CRASH
            raise _Failed

    def _fail(self, fault: Fault | None) -> None:
        if fault:
            self._report([fault.finding], fault.status)
            if fault.status != SUCCESS:  # a mere consequence is a note, yet its call fails too
                self.calls[-1].status = fault.status
                raise _Failed


Self = TypeVar("Self", bound=Recorder)
Result = TypeVar("Result")
P = ParamSpec("P")


def recorded(
    method: Callable[Concatenate[Self, P], Result],
) -> Callable[Concatenate[Self, P], Result | None]:
    """Record each call of a method. One that fails, or follows a crash, gives None."""

    @wraps(method)
    def call(self: Self, /, *args: P.args, **kwargs: P.kwargs) -> Result | None:
        if self.crashed:
            return None
        given = (*args, *kwargs.values())
        on = ", ".join(value.name for value in given if isinstance(value, Handle | Buffer))
        status = SUCCESS if method.__name__.startswith("Qnn") else "done"
        record = Call(method.__name__, on, self.now_us, self.now_us, status)
        self.calls.append(record)
        try:
            return method(self, *args, **kwargs)
        except _Failed:
            return None
        except (TypeError, ValueError):
            self.calls.pop()  # a bad argument is a slip in Python, not a call
            raise
        finally:
            self._advance(record.start_us + CALL_US)
            record.end_us = self.now_us

    return call
