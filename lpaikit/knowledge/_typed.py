"""Turn TOML values into the dataclasses that describe them, or say exactly what is wrong."""

import dataclasses
import types
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from lpaikit.errors import InputError

_NAMES = {str: "text", int: "a whole number", float: "a number", bool: "true or false"}


class Mistakes(list[str]):
    """Gathers errors, so that one run reports them all, each on a line of its own."""

    @contextmanager
    def gathered(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.append(str(error))

    def raise_any(self) -> None:
        if self:
            raise InputError("\n".join(self))


def convert(value: Any, kind: Any, where: str) -> Any:
    if kind in _NAMES:
        fits = type(value) is kind or (kind is float and type(value) is int)
        expect(fits, value, _NAMES[kind], where)
        return value
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is types.UnionType:  # always "X | None", and TOML has no null
        return convert(value, arguments[0], where)
    if origin is Literal:
        expect(value in arguments, value, "one of " + ", ".join(map(repr, arguments)), where)
        return value
    if origin is tuple:
        expect(isinstance(value, list), value, "a list", where)
        return tuple(_convert_each([(item, arguments[0], where) for item in value]))
    if origin is Annotated:  # a type, and a function that raises ValueError
        _checked(arguments[1], where, convert(value, arguments[0], where))
        return value
    expect(isinstance(value, dict), value, "a table", where)
    if origin is dict:
        items = [(item, arguments[1], f"{where}.{key}") for key, item in value.items()]
        return dict(zip(value, _convert_each(items), strict=True))
    return _entry(value, kind, where)


def expect(holds: bool, value: object, wanted: str, where: str) -> None:
    if not holds:
        raise InputError(f"{where}: expected {wanted}, found {value!r}")


def _convert_each(items: list[tuple[Any, Any, str]]) -> list[Any]:
    converted, mistakes = [], Mistakes()
    for item in items:
        with mistakes.gathered():
            converted.append(convert(*item))
    mistakes.raise_any()
    return converted


def _entry(table: dict[str, Any], kind: Any, where: str) -> Any:
    hints, mistakes, values = _hints(kind), Mistakes(), {}
    required = _required(kind)
    empty = [name for name in required if table.get(name, "") in ("", [])]
    mistakes += [f"{where}: the field {name!r} is missing or empty" for name in empty]
    for name, item in table.items():
        if name not in hints:
            known = ", ".join(hint for hint in hints if hint != "id")
            mistakes.append(f"{where}: unknown field {name!r}; the fields are {known}")
        elif name not in empty:
            with mistakes.gathered():
                values[name] = convert(item, hints[name], f"{where}.{name}")
    if values.keys() >= set(required):  # the class checks the fields that came through
        with mistakes.gathered():
            entry = _checked(kind, where, **values)
    mistakes.raise_any()
    return entry


@cache
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind, include_extras=True)


@cache
def _required(kind: type) -> list[str]:
    fields = dataclasses.fields(kind)
    return [f.name for f in fields if f.default is f.default_factory is dataclasses.MISSING]


def _checked(function: Callable[..., Any], where: str, /, *arguments: Any, **keywords: Any) -> Any:
    try:
        return function(*arguments, **keywords)
    except ValueError as error:
        lines = str(error).splitlines()
        raise InputError("\n".join(f"{where}: {line}" for line in lines)) from None
