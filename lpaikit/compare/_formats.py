"""Files that do not hold the float32 values that the reference does."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from lpaikit.compare._pair import Cause, Values, fit, rms

Bytes = NDArray[np.uint8]
_RULE = "raw_file_format"
_CODES = ("uint8", "int8", "uint16", "int16", "int32")
_ALIKE = 0.9  # the correlation at which two sets of numbers are the same ones
_ENOUGH = 8  # fewer values correlate by chance
_DEQUANTISE = (
    "run without --use_native_output_files, or dequantise each code as (code + offset) * scale, "
    "with the figures that lpaikit inspect shows for the binary"
)


def read_as(kind: str | np.dtype[np.generic], data: Bytes, count: int) -> Values:
    """The first ``count`` values of each row."""
    start = np.ascontiguousarray(data[:, : count * np.dtype(kind).itemsize])
    with np.errstate(invalid="ignore"):
        return start.view(kind).astype(np.float64)


def wrong_size(wanted: Values, data: Bytes, native: bool) -> Cause:
    """Why files have other than four bytes for each value."""
    count, size = wanted.shape[1], data.shape[1]
    sizes = f"each file has {size:,} bytes, and {count:,} float32 values take {4 * count:,}"
    shared = min(count, size // 4)
    start_matches = shared > 0 and _close(wanted[:, :shared], read_as("<f4", data, shared))
    if not start_matches:
        if cause := other_type(wanted, data) or _doubles(wanted, data):
            return cause
        if size in (count, 2 * count) or (native and size):
            message = f"{sizes}: that looks like {8 if size < 2 * count else 16}-bit native codes"
            return Cause(_RULE, message, _DEQUANTISE)
    if size < 4 * count:
        advice = "give the output a buffer of the tensor's full size, and save all of it"
        return Cause("buffer_too_small", f"{sizes}: the end is missing", advice)
    if start_matches:
        advice = "save the tensor's own bytes, without the padding of its buffer"
        return Cause(_RULE, f"{sizes}; the values before the surplus match", advice, 0, "warning")
    return Cause(_RULE, sizes, "check that both sides ran one model, with the same input shapes")


def other_type(wanted: Values, data: Bytes) -> Cause | None:
    """The right numbers in another type, alone or at the start of a larger buffer."""
    count = wanted.shape[1]
    for kind in ("float16", "float64"):
        if _holds(kind, data, count) and _close(wanted, read_as(kind, data, count)):
            return Cause(_RULE, f"the files hold {kind} values", "save them as float32")
    readings = [(*fit(wanted, codes), what) for what, codes in _readings(wanted, data)]
    gain, zero, correlation, what = max(readings, key=lambda r: r[2], default=(1, 0, 0, ""))
    if correlation < _ALIKE or wanted.size < _ENOUGH:
        return None
    encoding = f"a scale of about {1 / gain:.3g} and an offset of about {-round(zero)}"
    return Cause(_RULE, f"the files hold {what}, which match with {encoding}", _DEQUANTISE)


def _readings(wanted: Values, data: Bytes) -> Iterator[tuple[str, Values]]:
    count = wanted.shape[1]
    if _holds("<f4", data, count):
        floats = read_as("<f4", data, count)
        if _are_codes(floats) and not _are_codes(wanted) and np.ptp(floats) > 1:
            yield "codes that were never dequantised", floats
        if _plausible(floats):
            return  # the bits of a true float correlate with its value too
    for kind in _CODES:
        if _holds(kind, data, count):
            yield f"native {kind} codes", read_as(kind, data, count)


def _holds(kind: str, data: Bytes, count: int) -> bool:
    return bool(data.shape[1] >= count * np.dtype(kind).itemsize)


def _are_codes(values: Values) -> bool:
    return bool(np.all((values == np.round(values)) & (np.abs(values) < 2**16)))


def _plausible(floats: Values) -> bool:
    """Other bytes, read as floats, have wild exponents."""
    sizes = np.abs(floats[floats != 0])
    return bool(np.all((sizes > 1e-20) & (sizes < 1e12))) and bool(np.any(floats[:, -1]))


def _doubles(wanted: Values, data: Bytes) -> Cause | None:
    """NumPy saves float64 unless told otherwise, which makes a reference twice too long."""
    count = wanted.shape[1] // 2
    if wanted.shape[1] % 2 or data.shape[1] != 4 * count:
        return None
    if not _close(wanted.astype("<f4").view("<f8"), read_as("<f4", data, count)):
        return None
    return Cause(_RULE, "the reference holds float64 values", "save the reference as float32")


def _close(wanted: NDArray[np.floating], found: Values) -> bool:
    return rms(found - wanted) < 0.3 * rms(wanted)
