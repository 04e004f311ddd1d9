"""One output's values on both sides, and how much of their difference is just 8 bits."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lpaikit.findings import Severity

Values = NDArray[np.float64]
ROUNDING = 12**-0.5  # the RMS error of rounding, in steps
_TINY = 1e-30


@dataclass(frozen=True)
class Cause:
    """A reading of the difference, and the RMS error that is left if it is the right one."""

    rule: str
    message: str
    help: str
    left: float = 0
    severity: Severity = "error"


@dataclass(frozen=True, eq=False)
class Pair:
    """A row for each frame, whose ``Result_N`` is in ``numbers``."""

    wanted: Values
    found: Values
    numbers: NDArray[np.int64]
    shape: tuple[int, ...] | None

    @cached_property
    def errors(self) -> Values:
        return self.found - self.wanted

    @cached_property
    def error(self) -> float:
        return rms(self.errors)

    @cached_property
    def span(self) -> float:
        """The least range that an encoding of the reference covers, which includes zero."""
        return max(float(max(self.wanted.max(), 0) - min(self.wanted.min(), 0)), _TINY)

    @cached_property
    def step(self) -> float:
        """The distance between 8-bit codes, or between the device's values if that is greater.

        It is greater where calibration saw a wider range than these frames have.
        """
        gaps = np.diff(np.unique(self.found))
        if len(gaps) > 1 and np.allclose(gaps / gaps.min(), np.round(gaps / gaps.min()), 0, 0.02):
            return float(np.clip(gaps.min(), self.span / 255, self.span / 4))
        return self.span / 255

    @cached_property
    def coarsest_step(self) -> float:
        """Values from 0 to 1 may be probabilities, whose encoding spans all of that range."""
        probabilities = self.wanted.min() >= 0 and self.wanted.max() <= 1
        return max(self.step, 1 / 255) if probabilities else self.step

    @cached_property
    def movement(self) -> float:
        """The furthest that any value of the reference moves between frames."""
        return float(np.ptp(self.wanted, axis=0).max())

    @cached_property
    def frozen(self) -> bool:
        """Whether the device gives one frame over and over, while the reference changes."""
        repeated = len(self.found) >= 3 and bool((self.found == self.found[0]).all())
        return repeated and self.movement > 4 * self.step


def rms(values: NDArray[Any]) -> float:
    return math.sqrt(np.mean(np.square(values)))


def fit(wanted: NDArray[Any], found: NDArray[Any]) -> tuple[float, float, float]:
    """The gain, offset and correlation of ``found = gain * wanted + offset``."""
    x, y = wanted - wanted.mean(), found - found.mean()
    if not (rms(x) > _TINY and rms(y) > _TINY):
        return 1, 0, 0
    gain = float(np.mean(x * y)) / rms(x) ** 2
    return gain, float(found.mean() - gain * wanted.mean()), gain * rms(x) / rms(y)
