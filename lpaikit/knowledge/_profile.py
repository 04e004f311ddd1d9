"""The hardware figures that the teaching model needs and that are not public."""

from dataclasses import dataclass
from itertools import pairwise


@dataclass(frozen=True)
class Profile:
    """Hardware figures. The defaults are illustrative: none is Qualcomm's."""

    name: str = "teaching profile"
    measured: bool = False
    cores: int = 2
    clock_levels_mhz: tuple[int, ...] = (50, 100, 200, 300, 400)
    max_bytes_per_second: int = 800_000_000
    start_alignment: int = 64
    size_alignment: int = 32
    llc_bytes: int = 4_000_000
    ddr_bytes: int = 16_000_000
    fastrpc_round_trip_us: int = 300

    def __post_init__(self) -> None:
        levels = self.clock_levels_mhz
        if not levels or any(low >= high for low, high in pairwise((0, *levels))):
            raise ValueError(f"clock_levels_mhz is {levels!r}; give rising figures above 0")
        if self.cores not in (1, 2):
            raise ValueError(f"cores is {self.cores!r}; the model has 1 or 2")
        lowest = {"max_bytes_per_second": 1, "start_alignment": 1, "size_alignment": 1}
        lowest |= {"llc_bytes": 0, "ddr_bytes": 0, "fastrpc_round_trip_us": 0}
        for name, least in lowest.items():
            if getattr(self, name) < least:
                raise ValueError(f"{name} is {getattr(self, name)!r}; give {least} or more")

    @property
    def label(self) -> str:
        """The words to print beside any figure that comes from this profile."""
        return f"{self.name}, {'measured' if self.measured else 'illustrative'}"
