"""Is one value right for its key, and if not, what was meant?"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from lpaikit import bitmask
from lpaikit.config._keys import Key, closest, fold
from lpaikit.config._syntax import Node
from lpaikit.findings import Finding, Severity

_LONGEST_PATH = 4096
_TRUTHS = dict.fromkeys(("true", "1", "yes", "on"), "true")
_TRUTHS |= dict.fromkeys(("false", "0", "no", "off"), "false")


def bad_value(
    message: str, fix: str, suggestion: str | None = None, severity: Severity = "error"
) -> Finding:
    return Finding("config_bad_value", severity, message, fix, suggestion=suggestion)


def judge(key: Key, node: Node) -> Finding | None:
    return _JUDGES[key.type](key, node)


def _wrong(key: Key, node: Node, wanted: str, meant: str | None = None) -> Finding:
    quote = '"' if key.type in ("option", "cores") else ""
    found = f"the text {node.written}" if isinstance(node.value, str) else node.written
    fix = f"write {quote}{meant}{quote}" if meant else f"write {wanted}"
    return bad_value(f"{key.name} is {found}; it must be {wanted}", fix, meant)


def _section(key: Key, node: Node) -> Finding | None:
    return _wrong(key, node, "an object, in { }") if node.members is None else None


def _list(key: Key, node: Node) -> Finding | None:
    if node.items and all(item.members is not None for item in node.items):
        return None
    return _wrong(key, node, "a list of one or more objects, in [ ]")


def _boolean(key: Key, node: Node) -> Finding | None:
    if isinstance(node.value, bool):
        return None
    return _wrong(key, node, "true or false, without quotes", _TRUTHS.get(str(node.value).lower()))


def _option(key: Key, node: Node) -> Finding | None:
    if node.value in key.options:
        return None
    wanted = "one of " + ", ".join(f'"{option}"' for option in key.options)
    if isinstance(node.value, str) and node.value in key.doubtful:
        message = f"{node.written} is not a documented option: {key.doubtful[node.value]}"
        fix = f"confirm it in your SDK's guide, or write {wanted}"
        return Finding("config_not_established", "warning", message, fix)
    options, word = [*key.options, *key.doubtful], str(node.value)
    if key.name == "enable_hw_ver":  # a version that looks alike is other hardware
        return _wrong(key, node, wanted, closest("v" + fold(word).rpartition("v")[2], options, 1))
    enumerators = [option for option in options if word.lower().endswith(f"_{option}")]
    meant = closest(word, options, 0.7) or max(enumerators, key=len, default=None)
    return _wrong(key, node, wanted, meant)


def _integer(key: Key, node: Node) -> Finding | None:
    value = node.value
    if type(value) is int:
        return _range(key, node, value)
    if key.name == "core_selection" and (node.items or "," in str(value)):
        cores = _core_numbers(node)
        mask = str(bitmask.to_mask(cores)) if cores else None
        fault = _wrong(key, node, "a whole number, with one bit for each core", mask)
        return replace(fault, help=f"{fault.help}; a list of cores goes in enable_core_selection")
    if key.vote and isinstance(value, float) and value > 0:
        message = f"{node.written} is not written as a whole number, which the glossary asks for"
        fix = "write a whole number: whether fractions are accepted is not established"
        return bad_value(message, fix, severity="warning")
    unit = " of tenths" if key.name == "ftrt_ratio" else ""
    return _wrong(key, node, f"a whole number{unit}", _integer_meant(key, value))


def _range(key: Key, node: Node, value: int) -> Finding | None:
    """No count or mask is negative. Any other bound is the kit's guess, and so only warns."""
    if key.least <= value <= key.most:
        return None
    if value < 0:
        return _wrong(key, node, f"{key.least} or more")
    bound = f"{key.least} or more" if value < key.least else f"at most {key.most}"
    message = (
        f"{key.name} is {node.written}; it should be {bound} "
        "(assumed: the range is not established)"
    )
    return bad_value(message, f"write {bound}", severity="warning")


def _integer_meant(key: Key, value: object) -> str | None:
    """The integer behind a value such as "100", "0x2" or, for a ratio, 2.5."""
    with suppress(ValueError, OverflowError):
        text = str(value)[:100].lower()
        number = int(text, 0) if text.startswith(("0x", "0b")) else float(text)
        if key.name == "ftrt_ratio" and number < 10:
            number = round(number * 10)
        if key.least <= number <= key.most and number == int(number):
            return str(int(number))
    return None


def _cores(key: Key, node: Node) -> Finding | None:
    with suppress(ValueError):
        if isinstance(node.value, str) and bitmask.parse_cores(node.value):
            return None
    wanted = 'core numbers in quotes, with commas between them, such as "0,1"'
    if re.fullmatch(r'[1-9]\d*|"?0[xXbB]\w+"?', node.written):  # a core's number, or a mask?
        fault = _wrong(key, node, wanted)
        return replace(fault, help=f"{fault.help}; a bitmask goes in core_selection")
    cores = _core_numbers(node)
    return _wrong(key, node, wanted, bitmask.format_cores(cores) if cores else None)


def _core_numbers(node: Node) -> list[int]:
    if not re.fullmatch(r"""[\["' ]*[0-9]([,;|"' ]+[0-9])*[\]"', ]*""", node.written):
        return []
    return [int(digit) for digit in re.findall("[0-9]", node.written)]


def _path(key: Key, node: Node) -> Finding | None:
    if not isinstance(node.value, str) or not node.value.strip():
        return _wrong(key, node, "the path of a file, in quotes")
    if len(node.value) > _LONGEST_PATH:
        return _wrong(key, node, f"a path of at most {_LONGEST_PATH} characters")
    if escape := re.search(r"[\b\f\n\r\t]", node.value):
        letters = {ord(char): f"\\\\{c}" for char, c in zip("\b\f\n\r\t", "bfnrt", strict=True)}
        mended = '"' + node.value.replace("\\", "\\\\").translate(letters) + '"'
        pair = escape[0].translate(letters)[1:]
        message = f"{node.written} has a single backslash: JSON reads {pair} as a control character"
        fix = "double each backslash, or use /"
        return Finding("config_syntax", "error", message, fix, suggestion=mended)
    return None


_JUDGES: dict[str, Callable[[Key, Node], Finding | None]] = {
    "section": _section,
    "list": _list,
    "boolean": _boolean,
    "option": _option,
    "integer": _integer,
    "cores": _cores,
    "path": _path,
    "any": lambda key, node: None,
}
