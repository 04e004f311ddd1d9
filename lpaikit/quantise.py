"""Unsigned fixed point in 8 and 16 bits: encode, calibrate, and compare with a float reference.

This is the textbook scheme. The SDK's converters may calibrate and round in other ways.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from lpaikit._arguments import positive, whole

__all__ = ["Comparison", "Encoding", "calibrate", "compare"]

_FLOAT32_MAX = 3.4028234663852886e38
_FLOAT32_TINY = 2.0**-126


@dataclass(frozen=True)
class Encoding:
    """``value = (code + offset) * scale``, for codes from 0 to ``2**bits - 1``.

    The offset is *added*, so it is minus the zero point of ONNX and TensorFlow Lite. That sign
    was observed in a context binary for HTP, and is assumed to be the same on LPAI.
    """

    scale: float
    offset: int
    bits: int = 8

    def __post_init__(self) -> None:
        positive("scale", self.scale)
        # A positive offset is let through: it is the mistake that the lesson makes on purpose.
        whole("offset", self.offset, -_top(self.bits), _top(self.bits))

    @property
    def span(self) -> tuple[float, float]:
        """The lowest and the highest value that a code can stand for."""
        low, high = self.dequantise([0, _top(self.bits)])
        return low, high

    def quantise(self, values: Iterable[float]) -> list[int]:
        """The nearest code to each value. A value outside the span gets the first or last code."""
        low, high = self.span
        clipped = (min(max(_number("a value", value), low), high) for value in values)
        return [round(value / self.scale) - self.offset for value in clipped]

    def dequantise(self, codes: Iterable[int]) -> list[float]:
        """The value that each code stands for."""
        top = _top(self.bits)
        return [(whole("a code", code, 0, top) + self.offset) * self.scale for code in codes]

    def round_trip(self, values: Iterable[float]) -> list[float]:
        """What is left of the values after quantising and dequantising."""
        return self.dequantise(self.quantise(values))


@dataclass(frozen=True)
class Comparison:
    """The largest error, the mean error with its sign, and signal over error in decibels."""

    worst: float
    bias: float
    snr_db: float


def calibrate(samples: Iterable[float], bits: int = 8, *, trim: float = 0) -> Encoding:
    """The encoding that spans the samples and zero, which always gets an exact code.

    ``trim`` is the share of samples to ignore at each end: 0.001 drops one in a thousand.
    """
    top = _top(bits)
    if not 0 <= _number("trim", trim) < 0.5:
        raise ValueError(f"trim is {trim!r}; it must be at least 0 and under 0.5")
    ordered = sorted(_number("a sample", sample) for sample in samples)
    if not ordered:
        raise ValueError("calibration needs at least one sample, and got none")
    dropped = int(len(ordered) * trim)
    low, high = min(ordered[dropped], 0), max(ordered[-1 - dropped], 0)
    scale = max((high - low) / top, _FLOAT32_TINY)
    return Encoding(scale, round(low / scale), bits)


def compare(reference: Iterable[float], actual: Iterable[float]) -> Comparison:
    """How far the actual values are from the float reference."""
    wanted = [_number("a reference value", value) for value in reference]
    found = [_number("an actual value", value) for value in actual]
    if len(wanted) != len(found) or not wanted:
        raise ValueError(
            f"compare needs two lists of one length, at least 1, not {len(wanted)} and {len(found)}"
        )
    errors = [got - want for want, got in zip(wanted, found, strict=True)]
    signal, noise = math.hypot(*wanted), math.hypot(*errors)
    if signal and noise:
        snr_db = 20 * (math.log10(signal) - math.log10(noise))
    else:
        snr_db = -math.inf if noise else math.inf
    return Comparison(max(map(abs, errors)), fmean(errors), snr_db)


def _top(bits: int) -> int:
    if type(bits) is not int or bits not in (8, 16):
        raise ValueError(f"bits is {bits!r}; it must be 8 or 16")
    return (1 << bits) - 1


def _number(name: str, value: float) -> float:
    numeric = hasattr(value, "__float__") and not isinstance(value, bool)
    if not numeric or not abs(value) <= _FLOAT32_MAX:
        raise ValueError(f"{name} is {value!r}; it must be a number that fits a 32-bit float")
    return float(value)
