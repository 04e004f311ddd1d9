"""What a marker is made of. A marker calls the reader's answer and raises ``Wrong`` at a fault."""

from collections.abc import Callable
from typing import Any

from lpaikit.findings import RuleError

Marker = Callable[[Any], None]
MARKERS: dict[str, Marker] = {}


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
        raise Wrong(given, "no broken rule", finding.message, finding.id) from None
    except Exception as error:
        raise Wrong(given, "no exception", f"{type(error).__name__}: {error}") from None


def expect(
    answer: Callable[..., Any], arguments: tuple[Any, ...], wanted: object, rule: str
) -> None:
    """The answer must give ``wanted``, and of that type, for these arguments."""
    given = f"{getattr(answer, '__name__', 'answer')}({', '.join(map(repr, arguments))})"
    found = attempt(given, answer, *arguments)
    if type(found) is not type(wanted) or found != wanted:
        raise Wrong(given, repr(wanted), repr(found), rule)
