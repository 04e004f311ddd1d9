"""The hardware figures that the teaching model needs and that are not public."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from itertools import pairwise
from numbers import Integral, Real
from typing import Any

from lpaikit.knowledge._typed import convert

_LEAST = {
    "max_bytes_per_second": 1,
    "start_alignment": 1,
    "size_alignment": 1,
    "llc_bytes": 0,
    "ddr_bytes": 0,
    "fastrpc_round_trip_us": 0,
}


@dataclass(frozen=True)
class Profile:
    """Hardware figures. The defaults are illustrative: none is Qualcomm's."""

    name: str = "teaching profile"
    measured: bool = False
    cores: int = 2
    clock_levels_mhz: tuple[float, ...] = (50, 100, 200, 300, 400)
    max_bytes_per_second: int = 800_000_000
    start_alignment: int = 64
    size_alignment: int = 32
    llc_bytes: int = 4_000_000
    ddr_bytes: int = 16_000_000
    fastrpc_round_trip_us: int = 300

    def __post_init__(self) -> None:
        faults = [f"{name} is {getattr(self, name)!r}; {advice}" for name, advice in self._faults()]
        if faults:
            raise ValueError("\n".join(faults))

    @property
    def label(self) -> str:
        """The words to print beside any figure that comes from this profile."""
        return f"{self.name}, {'measured' if self.measured else 'illustrative'}"

    def _faults(self) -> Iterator[tuple[str, str]]:
        if not isinstance(self.name, str):
            yield "name", "give text"
        if self.measured not in (True, False):
            yield "measured", "give true or false"
        if not _is_number(self.cores, Integral) or self.cores not in (1, 2):
            yield "cores", "the model has 1 or 2"
        if not _rises(self.clock_levels_mhz):
            yield "clock_levels_mhz", "give rising figures above 0"
        for name, least in _LEAST.items():
            value, whole = getattr(self, name), name.endswith("_alignment")
            if not _is_number(value, Integral if whole else Real) or value < least:
                yield name, f"give a {'whole ' if whole else ''}number, {least} or more"


class _PartlyMeasured(Profile):
    """A team's profile that claims to be measured, but leaves some figures at their defaults."""

    @property
    def label(self) -> str:
        return super().label if self.measured else f"{self.name}, partly illustrative"


def read_profile(table: Any, where: str) -> Profile:
    profile: Profile = convert(table, Profile, where)
    figures = {field.name for field in fields(Profile)} - {"name", "measured"}
    if profile.measured and not figures <= table.keys():
        return _PartlyMeasured(**vars(replace(profile, measured=False)))
    return profile


def _is_number(value: Any, kind: type) -> bool:
    of_kind = isinstance(value, kind) and not isinstance(value, bool)
    return of_kind and -math.inf < value < math.inf


def _rises(levels: Any) -> bool:
    if not isinstance(levels, tuple | list | range) or not levels:
        return False
    numbers = all(_is_number(level, Real) for level in levels)
    return numbers and all(low < high for low, high in pairwise((0, *levels)))
