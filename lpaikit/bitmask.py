"""The two spellings of a set of cores: a list at compile time and a bitmask at run time."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from lpaikit._arguments import listed, one_of, whole
from lpaikit.findings import Finding

__all__ = ["Allowed", "allowed", "check", "format_cores", "parse_cores", "to_cores", "to_mask"]

AFFINITIES = ("soft", "hard")
CORE_LIST = r" *[0-9]{1,2} *(, *[0-9]{1,2} *)*"
MASK_BITS = 32  # the kit's own bound; a SoC typically has one or two cores


def to_mask(cores: Iterable[int]) -> int:
    """The ``core_selection`` for these cores: core 0 is 1, core 1 is 2."""
    numbers = listed("cores", cores, wanted="a list of core numbers, such as [0, 1]")
    return sum({1 << whole("a core", core, 0, MASK_BITS - 1) for core in numbers})


def to_cores(mask: int) -> tuple[int, ...]:
    """The cores that a ``core_selection`` names. 0 names none, and so leaves the choice open."""
    mask = whole("core_selection", mask, 0, 2**MASK_BITS - 1)
    return tuple(core for core in range(mask.bit_length()) if mask >> core & 1)


def parse_cores(enable_core_selection: str) -> tuple[int, ...]:
    """The cores that an ``enable_core_selection`` string compiles for."""
    text = enable_core_selection
    if not isinstance(text, str) or not re.fullmatch(CORE_LIST, text):
        raise ValueError(
            f"enable_core_selection is {text!r}; it must be a string of core numbers "
            'with commas between them, such as "0" or "0,1"'
        )
    return to_cores(to_mask(map(int, text.split(","))))


def format_cores(cores: Iterable[int]) -> str:
    """The ``enable_core_selection`` string for these cores."""
    mask = to_mask(cores)
    if not mask:
        raise ValueError(f"cores is {cores!r}; a binary needs at least one core, such as [0]")
    return ",".join(map(str, to_cores(mask)))


@dataclass(frozen=True)
class Allowed:
    """Where a job goes first, and where it may go if those cores are busy."""

    preferred: tuple[int, ...]
    fallback: tuple[int, ...]


def allowed(core_selection: int, affinity: str, enable_core_selection: str) -> Allowed:
    """The cores that a job may use on a binary. There are none if the mask misses them all."""
    one_of("affinity", affinity, AFFINITIES)
    compiled = parse_cores(enable_core_selection)
    asked = to_cores(core_selection) or compiled
    preferred = tuple(core for core in asked if core in compiled)
    others = tuple(core for core in compiled if core not in preferred)
    return Allowed(preferred, others if preferred and affinity == "soft" else ())


def check(core_selection: int, enable_core_selection: str) -> list[Finding]:
    """An error if a mask names no compiled core, and a warning if only some are compiled."""
    asked, compiled = to_cores(core_selection), parse_cores(enable_core_selection)
    usable = set(asked) & set(compiled)
    if len(usable) == len(asked):
        return []
    mask, mended = to_mask(asked), to_mask(usable or compiled)
    return [
        Finding(
            "core_not_compiled",
            "warning" if usable else "error",
            f"{mask} ({mask:#04b}) asks for {in_words(asked)}, but "
            f'enable_core_selection "{enable_core_selection}" compiles {in_words(compiled)} only',
            f'set core_selection to {mended}, or compile with "{format_cores(asked + compiled)}"',
            suggestion=str(mended),
        )
    ]


def in_words(cores: tuple[int, ...]) -> str:
    *first, last = map(str, cores)
    return f"cores {', '.join(first)} and {last}" if first else f"core {last}"
