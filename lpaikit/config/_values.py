"""Is one value right for its key, and if not, what was meant?"""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from lpaikit import bitmask
from lpaikit.config._keys import Key, closest, fold
from lpaikit.config._syntax import Node
from lpaikit.findings import Severity

_ASSUMED = " (assumed: the range is not established)"
_LONGEST_PATH = 4096
_TRUTHS = dict.fromkeys(("true", "1", "yes", "on"), "true")
_TRUTHS |= dict.fromkeys(("false", "0", "no", "off"), "false")


class Fault(NamedTuple):
    message: str
    help: str
    suggestion: str | None = None
    severity: Severity = "error"
    rule: str = "config_bad_value"


def judge(key: Key, node: Node) -> Fault | None:
    return _JUDGES[key.type](key, node)


def _wrong(key: Key, node: Node, wanted: str, meant: str | None = None) -> Fault:
    quote = '"' if key.type in ("option", "cores") else ""
    found = f"the text {node.written}" if isinstance(node.value, str) else node.written
    fix = f"write {quote}{meant}{quote}" if meant else f"write {wanted.removesuffix(_ASSUMED)}"
    return Fault(f"{key.name} is {found}; it must be {wanted}", fix, meant)


def _section(key: Key, node: Node) -> Fault | None:
    return _wrong(key, node, "an object, in { }") if node.members is None else None


def _list(key: Key, node: Node) -> Fault | None:
    if node.items and all(item.members is not None for item in node.items):
        return None
    return _wrong(key, node, "a list of one or more objects, in [ ]")


def _boolean(key: Key, node: Node) -> Fault | None:
    if isinstance(node.value, bool):
        return None
    return _wrong(key, node, "true or false, without quotes", _TRUTHS.get(str(node.value).lower()))


def _option(key: Key, node: Node) -> Fault | None:
    if node.value in key.options:
        return None
    wanted = "one of " + ", ".join(f'"{option}"' for option in key.options)
    if isinstance(node.value, str) and node.value in key.doubtful:
        message = f"{node.written} is not a documented option: {key.doubtful[node.value]}"
        fix = f"confirm it in your SDK's guide, or write {wanted}"
        return Fault(message, fix, None, "warning", "config_not_established")
    options, word = [*key.options, *key.doubtful], str(node.value)
    if key.name == "enable_hw_ver":  # a version that looks alike is other hardware
        return _wrong(key, node, wanted, closest("v" + fold(word).rpartition("v")[2], options, 1))
    enumerators = [option for option in options if word.lower().endswith(f"_{option}")]
    meant = closest(word, options, 0.7) or max(enumerators, key=len, default=None)
    return _wrong(key, node, wanted, meant)


def _integer(key: Key, node: Node) -> Fault | None:
    value, meant = node.value, None
    if type(value) is int:
        if value > key.most:
            return _wrong(key, node, f"at most {key.most}{_ASSUMED}")
        assumed = _ASSUMED if key.least else ""
        return _wrong(key, node, f"{key.least} or more{assumed}") if value < key.least else None
    if key.name == "core_selection" and (node.items or "," in str(value)):
        cores = _core_numbers(node)
        mask = str(bitmask.to_mask(cores)) if cores else None
        fault = _wrong(key, node, "a whole number, with one bit for each core", mask)
        return fault._replace(help=f"{fault.help}; a list of cores goes in enable_core_selection")
    if key.vote and isinstance(value, float) and value > 0:
        message = f"{node.written} is not written as a whole number, which the glossary asks for"
        fix = "write a whole number: whether fractions are accepted is not established"
        return Fault(message, fix, None, "warning")
    with suppress(ValueError, OverflowError):
        text = str(value)[:100].lower()
        number = int(text, 0) if text.startswith(("0x", "0b")) else float(text)
        if key.name == "ftrt_ratio" and number < 10:
            number = round(number * 10)
        if key.least <= number <= key.most and number == int(number):
            meant = str(int(number))
    unit = " of tenths" if key.name == "ftrt_ratio" else ""
    return _wrong(key, node, f"a whole number{unit}", meant)


def _cores(key: Key, node: Node) -> Fault | None:
    with suppress(ValueError):
        if isinstance(node.value, str) and bitmask.parse_cores(node.value):
            return None
    wanted = 'core numbers in quotes, with commas between them, such as "0,1"'
    if re.fullmatch(r'[1-9]\d*|"?0[xXbB]\w+"?', node.written):  # a core's number, or a mask?
        fault = _wrong(key, node, wanted)
        return fault._replace(help=f"{fault.help}; a bitmask goes in core_selection")
    cores = _core_numbers(node)
    return _wrong(key, node, wanted, bitmask.format_cores(cores) if cores else None)


def _core_numbers(node: Node) -> list[int]:
    if not re.fullmatch(r"""[\["' ]*[0-9]([,;|"' ]+[0-9])*[\]"', ]*""", node.written):
        return []
    return [int(digit) for digit in re.findall("[0-9]", node.written)]


def _path(key: Key, node: Node) -> Fault | None:
    if not isinstance(node.value, str) or not node.value.strip():
        return _wrong(key, node, "the path of a file, in quotes")
    if len(node.value) > _LONGEST_PATH:
        return _wrong(key, node, f"a path of at most {_LONGEST_PATH} characters")
    if escape := re.search(r"[\b\f\n\r\t]", node.value):
        letters = {ord(char): f"\\\\{c}" for char, c in zip("\b\f\n\r\t", "bfnrt", strict=True)}
        mended = '"' + node.value.replace("\\", "\\\\").translate(letters) + '"'
        pair = escape[0].translate(letters)[1:]
        message = f"{node.written} has a single backslash: JSON reads {pair} as a control character"
        return Fault(message, "double each backslash, or use /", mended, rule="config_syntax")
    return None


_JUDGES: dict[str, Callable[[Key, Node], Fault | None]] = {
    "section": _section,
    "list": _list,
    "boolean": _boolean,
    "option": _option,
    "integer": _integer,
    "cores": _cores,
    "path": _path,
    "any": lambda key, node: None,
}
