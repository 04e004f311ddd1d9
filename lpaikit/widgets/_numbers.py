"""Numbers as a reader types them, and as a sentence gives them."""

import math
import re
from decimal import Decimal

_FEWEST_FIGURES = 3
_MOST_FIGURES = 14  # any more would show the noise of floating point
_IN_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,\s]\d{3})+(\.\d*)?")


def read(text: str) -> float | None:
    """The number in "2000000", "2,000,000", "2e6", "409.6" or "0x40". A whole one is an int."""
    text = text.strip().lower()
    if _IN_THOUSANDS.fullmatch(text):
        text = re.sub(r"[,\s]", "", text)
    try:
        if text.startswith("0x"):
            return int(text, 16)
        value = float(text)
    except ValueError:
        return None
    return int(value) if value.is_integer() else value


def exact(value: float) -> str:
    return _written(_to_figures(value, _MOST_FIGURES))


def rounded(value: float, *limits: float) -> str:
    """Three figures, or as many more as keep the value on its own side of each limit."""

    def sides(number: Decimal) -> list[Decimal]:
        return [number.compare(_to_figures(limit, _MOST_FIGURES)) for limit in limits]

    tries = [_to_figures(value, figures) for figures in range(_FEWEST_FIGURES, _MOST_FIGURES + 1)]
    return _written(next(shown for shown in tries if sides(shown) == sides(tries[-1])))


def apart(*values: float) -> list[str]:
    """Three figures each, or as many more as keep different values from looking equal."""
    different = {_to_figures(value, _MOST_FIGURES) for value in values}
    for figures in range(_FEWEST_FIGURES, _MOST_FIGURES + 1):
        shown = [_to_figures(value, figures) for value in values]
        if len(set(shown)) == len(different):
            break
    return [_written(number) for number in shown]


def _to_figures(value: float, figures: int) -> Decimal:
    """The figures before the point are all kept, however many they are."""
    before_point = math.floor(math.log10(value)) + 1 if value else 1
    return Decimal(f"{value:.{max(figures - before_point, 0)}f}")


def _written(number: Decimal) -> str:
    return f"{number.normalize():,f}"
