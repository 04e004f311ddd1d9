"""Checks on arguments, whose errors name the value and what is allowed."""

import math
from collections.abc import Iterable

MODES = ("x86", "fastrpc", "direct")
HARDWARE_VERSIONS = ("v5", "v5_1", "v6", "v7")


def whole(name: str, value: object, least: int = 0, most: int | None = None) -> int:
    if type(value) is not int or value < least or (most is not None and value > most):
        span = f"{least} or more" if most is None else f"from {least} to {most}"
        raise ValueError(f"{name} is {value!r}; it must be a whole number, {span}")
    return value


def positive(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < math.inf:
        raise ValueError(f"{name} is {value!r}; it must be a number above 0")
    return value


def one_of(name: str, value: object, options: Iterable[str]) -> str:
    allowed = tuple(options)
    if not isinstance(value, str) or value not in allowed:
        raise ValueError(f"{name} is {value!r}; it must be one of {', '.join(map(repr, allowed))}")
    return value
