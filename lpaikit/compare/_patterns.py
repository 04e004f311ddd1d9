"""The marks that each fault leaves on an output.

A pattern undoes its fault, and counts only if much less error is left. The one that leaves least
is named. An unwritten tail comes after them, as it accounts for only some of the values. A frozen
output comes before them, as it would pass for an offset.
"""

import math
from collections.abc import Iterator
from itertools import permutations

import numpy as np

from lpaikit.compare._pair import ROUNDING, Cause, Pair, fit, rms
from lpaikit.findings import Severity

_ACCURACY = "accuracy_mismatch"
_ASYNC = "async_output_not_ready"
_WAIT = "read an output only once its execution has finished, or set disable_async to true"
_LEAST_EVIDENCE = 8  # as a log likelihood ratio, so that a few values must match very well
_AS_GOOD = 1.3
_MOST_AXES = 6
_SAMPLE = 256
# Errors as shares of the signal: 30, 20 and 10 dB.
_SLIGHT, _LARGE, _RUINOUS = 10**-1.5, 0.1, 10**-0.5


def explain(pair: Pair) -> Cause | None:
    """The cause of the difference, or None if 8 bits account for it."""
    if not pair.error:
        return None
    if not pair.found.any() and _is_large(pair, pair.error):
        return Cause(_ASYNC, "it is all zeros, as if nothing wrote it", _WAIT)
    if pair.frozen:
        return _frozen(pair) or _too_quiet(pair)
    patterns = (_late, _transposed, _offset, _clipped, _scaled)
    causes = [cause for pattern in patterns if (cause := pattern(pair))]
    if not causes:
        return _unwritten_tail(pair) or _unexplained(pair) or _too_quiet(pair)
    least = max(min(cause.left for cause in causes), pair.span * 1e-6)
    return next(cause for cause in causes if cause.left <= least * _AS_GOOD)


def _improves(pair: Pair, before: float, after: float, count: int, times: float) -> bool:
    # Among a few values, one may fall on its code by luck.
    after = max(after, pair.step * (ROUNDING if count < 64 else 1e-3))
    return before > times * after and count * math.log(before / after) > _LEAST_EVIDENCE


def _frozen(pair: Pair) -> Cause | None:
    large = _is_large(pair, pair.error)
    if not (large or pair.movement > 4 * pair.coarsest_step):
        return None
    message = f"it never changes, while the reference moves by up to {pair.movement:.2g}"
    advice = (
        "check that each frame's input is written and its output read afresh; then that "
        "calibration covers these inputs"
    )
    severity: Severity = "error" if large or pair.movement > _LARGE * pair.span else "warning"
    return Cause(_ACCURACY, message, advice, pair.error, severity)


def _too_quiet(pair: Pair) -> Cause | None:
    """An error under 20 dB, excused because the values may be probabilities near zero."""
    near_zero = pair.wanted.min() >= 0 and pair.span < 16 / 255
    if not (near_zero and pair.error > _LARGE * rms(pair.wanted)):
        return None
    device = "never changes" if pair.frozen else "is far from the reference"
    message = (
        f"it {device}, but the recording hardly moves this output and so proves little: the "
        f"reference reaches only {pair.wanted.max():.2g}, and a probability's 8-bit step is "
        "about 0.004"
    )
    advice = "compare on a recording that drives the output over its range, such as a true trigger"
    return Cause(_ACCURACY, message, advice, pair.error, "note")


def _late(pair: Pair) -> Cause | None:
    causes = [cause for lag in (1, 2, 3) if (cause := _late_by(pair, lag))]
    return min(causes, key=lambda cause: cause.left, default=None)


def _late_by(pair: Pair, lag: int) -> Cause | None:
    has_earlier = np.isin(pair.numbers - lag, pair.numbers)
    if not has_earlier.any():
        return None
    earlier = np.searchsorted(pair.numbers, pair.numbers[has_earlier] - lag)
    shifted = pair.found[has_earlier] - pair.wanted[earlier]
    # Where an output hardly changes, an empty first frame is all that shows.
    empty_start = (pair.numbers < pair.numbers[0] + lag) & ~pair.found.any(axis=1)
    empty_start &= empty_start.sum() == lag and rms(pair.errors[0]) > 8 * pair.coarsest_step
    before, after = rms(pair.errors[has_earlier | empty_start]), rms(shifted)
    times = 3 if _is_large(pair, after) else 1.5
    if not _improves(pair, before, after, shifted.size, times):
        return None
    frames = "one frame" if lag == 1 else f"{lag} frames"
    message = f"it is {frames} late: Result_N matches the reference's Result_N-{lag}"
    return Cause(_ASYNC, message, _WAIT, after)


def _transposed(pair: Pair) -> Cause | None:
    if pair.error < 2 * pair.step:
        return None
    # Try each order only where the error is largest, as an output may have many.
    frame = np.abs(pair.errors).sum(axis=1).argsort()[-8:]
    wanted, found = pair.wanted[frame], pair.found[frame]
    places = np.abs(found - wanted).sum(axis=0).argsort()[-_SAMPLE:]

    def misfit(layout: tuple[tuple[int, ...], tuple[int, ...]]) -> float:
        shape, order = layout
        moved = np.unravel_index(places, [shape[axis] for axis in order])
        sources = np.ravel_multi_index([moved[axis] for axis in np.argsort(order)], shape)
        return rms(found[:, places] - wanted[:, sources])

    layouts = list(_layouts(pair))
    if not layouts:
        return None
    shape, order = min(layouts, key=misfit)
    turned = pair.wanted.reshape(-1, *shape).transpose(0, *(axis + 1 for axis in order))
    after = rms(pair.found - turned.reshape(pair.found.shape))
    if not _improves(pair, pair.error, after, pair.found.size, times=2):
        return None
    was, now = "×".join(map(str, shape)), "×".join(str(shape[axis]) for axis in order)
    message = f"it is transposed: the reference's {was} values come as {now}"
    advice = "transpose the output in your client, or convert with --preserve_io"
    return Cause("io_layout_changed", message, advice, after)


def _layouts(pair: Pair) -> Iterator[tuple[tuple[int, ...], tuple[int, ...]]]:
    """Each shape with each other order of its axes. Without a model, any of up to three axes."""
    count = pair.wanted.shape[1]
    if pair.shape is None:
        shapes: list[tuple[int, ...]] = [(a, count // a) for a in _divisors(count)]
        shapes += [(a, b, rest // b) for a, rest in shapes for b in _divisors(rest)]
    else:
        shapes = [tuple(size for size in pair.shape if size > 1)]
    for shape in shapes:
        if len(shape) <= _MOST_AXES:
            _, *other_orders = permutations(range(len(shape)))
            yield from ((shape, order) for order in other_orders)


def _divisors(count: int) -> list[int]:
    small = [size for size in range(2, math.isqrt(count) + 1) if count % size == 0]
    return sorted({*small, *(count // size for size in small)})


def _offset(pair: Pair) -> Cause | None:
    bias, after = float(pair.errors.mean()), float(pair.errors.std())
    # Rounding averages out only over many different values.
    varied = len(np.unique(np.round(pair.wanted / pair.step))) >= 24
    steps = (0.75 if pair.wanted.shape[1] >= 8 else 3) if varied else 12
    least = steps * (pair.step if varied else pair.coarsest_step)
    if abs(bias) < max(least, 2 * after) or pair.found.size < 3 or not pair.found.any():
        return None
    message = f"every value is off by about {bias:+.2g}"
    advice = "check the offset that you dequantise with: it is minus the zero point, and is added"
    return Cause(_ACCURACY, message, advice, after, _severity_of_encoding(pair))


def _severity_of_encoding(pair: Pair) -> Severity:
    """A wrong scale or offset is never honest, but may be small beside the values' spread."""
    return "error" if pair.error > _LARGE * pair.wanted.std() else "warning"


def _clipped(pair: Pair) -> Cause | None:
    low, high = pair.found.min(), pair.found.max()
    clipped = np.clip(pair.wanted, low, high)
    after, lost = rms(pair.found - clipped), np.abs(pair.wanted - clipped)
    count = int(np.sum(lost > 2 * max(pair.step, after)))
    # New frames always pass the calibrated range now and then, by a little.
    often = count >= max(2, 0.005 * lost.size) and lost.max() > 0.04 * pair.span
    deeply = lost.max() > 0.25 * pair.span
    follows = after < 0.35 * pair.found.std() and lost.max() > 4 * pair.coarsest_step
    if not ((often or deeply) and follows):
        return None
    if not _improves(pair, pair.error, after, lost.size, times=1.5):
        return None
    message = (
        f"it is clipped: its values stay between {low:.3g} and {high:.3g}, and the reference's "
        f"go from {pair.wanted.min():.3g} to {pair.wanted.max():.3g}"
    )
    advice = "calibrate on inputs that cover this range; more bits do not cure clipping"
    widely = count >= max(8, lost.size / 10)
    if deeply or widely or pair.error > _LARGE * rms(pair.wanted):
        return Cause(_ACCURACY, message, advice, after)
    slight = pair.error < _SLIGHT * rms(pair.wanted)
    return Cause(_ACCURACY, message, advice, after, "note" if slight else "warning")


def _unwritten_tail(pair: Pair) -> Cause | None:
    count = pair.found.shape[1]
    for start in (_start_of_filler(pair), _start_of_rubbish(pair)):
        if not 0 < start < count:
            continue
        head, tail = rms(pair.errors[:, :start]), rms(pair.errors[:, start:])
        if tail > 4 * max(head, pair.coarsest_step) and not _is_large(pair, head):
            message = f"only the first {start:,} of its {count:,} values were written"
            advice = "size the buffer from the tensor's bytes, not its count of values"
            return Cause("buffer_too_small", message, advice, head)
    return None


def _start_of_filler(pair: Pair) -> int:
    """Where the values become zero, or one filler, or the same in every frame."""
    found = pair.found
    same = (found == found[0]) if len(found) >= 3 else (found == found[0, -1])
    start = len(np.trim_zeros(~same.all(axis=0), "b"))
    tail = found[:, start:]
    return start if tail.size >= 3 or not tail.any() else 0


def _start_of_rubbish(pair: Pair) -> int:
    """Where the values stop having anything to do with the reference's."""
    wrong = np.sqrt(np.mean(pair.errors**2, axis=0)) > 12 * pair.coarsest_step
    start = int(wrong.argmax())
    unrelated = abs(fit(pair.wanted[:, start:], pair.found[:, start:])[2]) < 0.5
    long_enough = min(start, len(wrong) - start) >= max(3, len(wrong) / 16)
    return start if long_enough and unrelated and wrong[start:].mean() > 0.8 else 0


def _scaled(pair: Pair) -> Cause | None:
    gain, offset, correlation = fit(pair.wanted, pair.found)
    after = rms(pair.found - gain * pair.wanted - offset)
    if abs(correlation) < 0.95 or abs(gain - 1) < 0.08 or pair.error < 3 * pair.coarsest_step:
        return None
    if pair.found.size < 8 or not _improves(pair, pair.error, after, pair.found.size - 2, times=3):
        return None
    message = f"its values are about {gain:.3g} times the reference's"
    advice = "check the scale that you dequantise with: each tensor has its own"
    return Cause(_ACCURACY, message, advice, after, _severity_of_encoding(pair))


def _is_large(pair: Pair, error: float) -> bool:
    """Over four steps and under 20 dB. A deep 8-bit network may well reach one of the two."""
    return error > max(4 * pair.coarsest_step, _LARGE * rms(pair.wanted))


def _is_ruined(pair: Pair) -> bool:
    """Under 10 dB or, as a large mean flatters that figure, no closer than a constant would be."""
    spread = float(pair.wanted.std())
    return pair.error > _RUINOUS * rms(pair.wanted) or pair.error > spread > 4 * pair.coarsest_step


def _unexplained(pair: Pair) -> Cause | None:
    if _is_large(pair, pair.error):
        message = "its error is more than rounding explains, and follows no known pattern"
        advice = (
            "check the inputs' layout and format and the state fed back; then try per-channel "
            "weights or 16-bit activations"
        )
        severity: Severity = "error" if _is_ruined(pair) else "warning"
        return Cause(_ACCURACY, message, advice, pair.error, severity)
    by_frame = np.sqrt(np.mean(pair.errors**2, axis=1))
    limit = max(10 * np.median(by_frame), 0.5 * rms(pair.wanted), 12 * pair.coarsest_step)
    if pair.found.shape[1] >= 4 and len(bad := pair.numbers[by_frame > limit]):
        message = f"{len(bad)} of its {len(by_frame)} frames are far off, first Result_{bad[0]}"
        advice = "run again: if other frames go wrong, suspect timing; if the same, their inputs"
        return Cause(_ACCURACY, message, advice, pair.error, "warning")
    return None
