"""Turn TOML values into the dataclasses that describe them, or say exactly what is wrong."""

import dataclasses
import types
from functools import cache
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from lpaikit.errors import InputError

_NAMES = {str: "text", int: "a whole number", float: "a number", bool: "true or false"}


def convert(value: Any, kind: Any, where: str) -> Any:
    if kind in _NAMES:
        expect(type(value) is kind, value, _NAMES[kind], where)
        return value
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is types.UnionType:  # always "X | None", and TOML has no null
        return convert(value, arguments[0], where)
    if origin is Literal:
        expect(value in arguments, value, "one of " + ", ".join(map(repr, arguments)), where)
        return value
    if origin is tuple:
        expect(isinstance(value, list), value, "a list", where)
        return tuple(convert(item, arguments[0], where) for item in value)
    if origin is Annotated:  # a type, and a function that raises ValueError
        _checked(arguments[1], where, convert(value, arguments[0], where))
        return value
    expect(isinstance(value, dict), value, "a table", where)
    if origin is dict:
        return {key: convert(item, arguments[1], f"{where}.{key}") for key, item in value.items()}
    return _entry(value, kind, where)


def _entry(table: dict[str, Any], kind: Any, where: str) -> Any:
    hints = _hints(kind)
    for name in table.keys() - hints.keys():
        known = ", ".join(hint for hint in hints if hint != "id")
        raise InputError(f"{where}: unknown field {name!r}; the fields are {known}")
    for field in dataclasses.fields(kind):
        required = field.default is field.default_factory is dataclasses.MISSING
        if required and table.get(field.name, "") in ("", []):
            raise InputError(f"{where}: the field {field.name!r} is missing or empty")
    values = {name: convert(item, hints[name], f"{where}.{name}") for name, item in table.items()}
    return _checked(kind, where, **values)


@cache
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind, include_extras=True)


def _checked(function: Any, where: str, /, *arguments: Any, **keywords: Any) -> Any:
    try:
        return function(*arguments, **keywords)
    except ValueError as error:
        raise InputError(f"{where}: {error}") from None


def expect(holds: bool, value: object, wanted: str, where: str) -> None:
    if not holds:
        raise InputError(f"{where}: expected {wanted}, found {value!r}")
