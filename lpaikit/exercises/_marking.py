"""What a marker is made of. A marker calls the reader's answer and raises ``Wrong`` at a fault."""

import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lpaikit.findings import RuleError

Marker = Callable[[Any], None]
MARKERS: dict[str, Marker] = {}
_PACKAGE = str(Path(__file__).parent.parent)


class Wrong(Exception):
    def __init__(self, given: str, expected: object, found: object, rule: str = "") -> None:
        super().__init__(f"\nInput: {given}\nExpected: {expected}\nGot: {found}")
        self.rule = rule


def marker(function: Marker) -> Marker:
    """Register the marker of the exercise that has the function's name."""
    MARKERS[function.__name__] = function
    return function


def attempt(given: str, answer: Callable[..., Any], *arguments: Any) -> Any:
    """Call the reader's code on the input that ``given`` describes."""
    try:
        return answer(*arguments)
    except RuleError as error:
        finding = error.finding
        found = finding.message + _line_in(answer, error)
        raise Wrong(given, "no broken rule", found, finding.id) from None
    except Exception as error:
        found = f"{type(error).__name__}: {error}{_line_in(answer, error)}"
        raise Wrong(given, "no exception", found) from None


def _line_in(answer: Callable[..., Any], error: Exception) -> str:
    """Where in the reader's own code the error came from, if it did."""
    file = getattr(getattr(answer, "__code__", None), "co_filename", "")
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == file]
    return f" (line {lines[-1]})" if lines and not file.startswith(_PACKAGE) else ""


def expect(
    answer: Callable[..., Any], arguments: tuple[Any, ...], wanted: object, rule: str
) -> None:
    """The answer must give ``wanted``, and of that type, for these arguments."""
    given = f"{getattr(answer, '__name__', 'answer')}({', '.join(map(repr, arguments))})"
    found = attempt(given, answer, *arguments)
    if type(found) is not type(wanted) or found != wanted:
        raise Wrong(given, repr(wanted), repr(found), rule)
