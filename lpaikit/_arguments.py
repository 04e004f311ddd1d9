"""Checks on arguments, whose errors name the value and what is allowed.

Each gives the value back in plain Python. Use what it gives: numpy's small integers wrap around.
"""

import math
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

MODES = ("x86", "fastrpc", "direct")
HARDWARE_VERSIONS = ("v4", "v5", "v5_1", "v6", "v7")
DEFAULT_HARDWARE = "v6"

T = TypeVar("T")


def refusal(name: str, value: object, wanted: str) -> ValueError:
    return ValueError(f"{name} is {value!r:.200}; it must be {wanted}")


def plain(value: Any) -> Any:
    """A numpy scalar as Python's own number, and an array as nested lists. All else as it is."""
    return value.tolist() if hasattr(type(value), "tolist") else value


def whole(name: str, value: object, least: int = 0, most: int | None = None) -> int:
    number = plain(value)
    is_integer = isinstance(number, int) and not isinstance(number, bool)
    if not is_integer or number < least or (most is not None and number > most):
        span = f"{least} or more" if most is None else f"from {least} to {most}"
        raise refusal(name, value, f"a whole number, {span}")
    return int(number)


def amount(name: str, value: object, least: int = 0) -> int:
    """A whole number that may be written as a float, as 100e6 or 1000 / 10 is."""
    number = plain(value)
    exact = isinstance(number, float) and number.is_integer()
    return whole(name, int(number) if exact else value, least)


def positive(name: str, value: object) -> float:
    number: float = plain(value)
    if isinstance(number, bool) or not isinstance(number, int | float) or not 0 < number < math.inf:
        raise refusal(name, value, "a number above 0")
    return number


def flag(name: str, value: object) -> bool:
    """True or False, which may be written 1 or 0. The text "false" would count as true."""
    if not isinstance(truth := plain(value), int) or truth not in (0, 1):
        raise refusal(name, value, "True or False")
    return bool(truth)


def one_of(name: str, value: object, options: Iterable[str]) -> str:
    allowed = tuple(options)
    if not isinstance(value, str) or value not in allowed:
        raise refusal(name, value, f"one of {', '.join(map(repr, allowed))}")
    return value


def of_type(name: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise refusal(name, value, "text" if kind is str else f"of the type {kind.__name__}")
    return value


def listed(name: str, values: Iterable[T], kind: type = object, wanted: str = "a list") -> list[T]:
    """Any iterable but text, whose items are all of one ``kind``."""
    items = plain(values)
    if isinstance(items, str) or not isinstance(items, Iterable):
        raise refusal(name, values, wanted)
    return [of_type(f"an item of {name}", item, kind) for item in items]


def mapping(name: str, value: Mapping[str, T]) -> Mapping[str, T]:
    if not hasattr(value, "items"):
        raise refusal(name, value, "a dict")
    return value


def as_bytes(name: str, value: Any) -> bytes:
    """The memory of a bytes object or an array, or a list of numbers from 0 to 255."""
    try:
        return bytes(value if isinstance(value, list | tuple | range) else memoryview(value))
    except (TypeError, ValueError):
        raise refusal(name, value, "bytes") from None


def as_path(name: str, value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise refusal(name, value, "a path")
    return os.fsdecode(value)


def store(instance: object, **checked: object) -> None:
    """Put checked values in the fields of a frozen dataclass, from its ``__post_init__``."""
    for name, value in checked.items():
        object.__setattr__(instance, name, value)
