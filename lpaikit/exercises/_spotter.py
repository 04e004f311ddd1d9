"""The keyword spotter on the simulated runtime, as the markers of several lessons need it."""

from collections.abc import Callable, Iterable
from typing import Any

from lpaikit import lifecycle
from lpaikit.exercises._marking import attempt, refuse_errors

HOP_US = 10_000


def right_scores(frames: Iterable[bytes]) -> list[list[int]]:
    app = lifecycle.bring_up(lifecycle.Runtime())
    return [app.infer(frame) or [] for frame in frames]


def attempt_on(rt: lifecycle.Runtime, given: str, answer: Callable[..., Any], *more: Any) -> Any:
    """Call ``answer(rt, *more)``, which may break no rule."""
    result = attempt(given, answer, rt, *more)
    refuse_errors(given, rt.findings)
    return result
