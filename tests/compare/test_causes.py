"""Seeded faults on top of honest 8-bit noise, over several shapes and kinds of signal."""

import itertools
import math

import numpy as np
import pytest

from lpaikit.compare import _patterns
from lpaikit.compare._pair import Pair

SHAPES = [(1,), (2,), (12,), (257,), (3, 5), (2, 1, 128), (8, 8), (4, 6, 10)]


def signal(kind, frames, shape, chance):
    values = chance.normal(size=(frames, math.prod(shape)))
    match kind:
        case "relu":
            return np.maximum(values + 0.3, 0)
        case "probability":
            return 1 / (1 + np.exp(-3 * values))
        case "softmax":
            return np.exp(3 * values) / np.exp(3 * values).sum(axis=1, keepdims=True)
        case "slow":
            return values[:1] + 0.03 * values.cumsum(axis=0)
        case "constant":
            return np.repeat(values[:1], frames, axis=0)
        case "quiet":
            return 0.001 * np.abs(values)
        case "decibels":
            return 8 * values - 60
    return values


def eight_bits(values, chance, noise=0.0, margin=1.0, span=None):
    low, high = span or (margin * min(values.min(), 0), margin * max(values.max(), 0))
    step = (high - low or 1) / 255
    zero = round(-low / step)
    codes = np.round(values / step + noise * chance.normal(size=values.shape)) + zero
    return (np.clip(codes, 0, 255) - zero) * step


def cause(wanted, found, shape=None):
    as_stored = (each.astype("f4").astype("f8") for each in (wanted, found))
    return _patterns.explain(Pair(*as_stored, np.arange(len(wanted)), shape))


@pytest.mark.parametrize(
    "kind", ["normal", "relu", "probability", "softmax", "slow", "constant", "quiet", "decibels"]
)
def test_honest_noise_has_no_cause(kind):
    chance = np.random.default_rng(1)
    span = (0, 1) if kind in ("probability", "softmax", "quiet") else None
    settings = [(0, 1), (1, 1), (0.5, 2), (2, 1.2)]
    blamed = []
    for shape, frames, (noise, margin) in itertools.product(SHAPES, (1, 2, 5, 40), settings):
        wanted = signal(kind, frames, shape, chance)
        found = cause(wanted, eight_bits(wanted, chance, noise, margin, span), shape)
        if found and "proves little" not in found.message:
            blamed.append((shape, frames, noise, margin, found.message))
    assert blamed == []


def late(values, shape):
    return np.vstack([0 * values[:1], values[:-1]])


def late_and_stale(values, shape):
    return np.vstack([values[:1], values[:-1]])


def transposed(values, shape):
    return np.moveaxis(values.reshape(-1, *shape), 1, -1).reshape(values.shape)


def tail(fill, share):
    def fault(values, shape):
        start = int(values.shape[1] * share)
        return np.where(np.arange(values.shape[1]) < start, values, fill(values))

    return fault


def clipped(values, shape):
    return np.minimum(values, np.quantile(values, 0.8))


def rubbish(values):
    return np.random.default_rng(2).normal(0, 50, values.shape)


FAULTS = {
    "late": (late, "async_output_not_ready", "one frame late", SHAPES),
    "stale": (late_and_stale, "async_output_not_ready", "one frame late", SHAPES),
    "transposed": (transposed, "io_layout_changed", "transposed", SHAPES[4:]),
    "zero tail": (tail(lambda v: 0, 0.25), "buffer_too_small", "written", SHAPES[2:]),
    "code 0 tail": (tail(np.min, 0.75), "buffer_too_small", "written", SHAPES[2:]),
    "rubbish tail": (tail(rubbish, 0.5), "buffer_too_small", "written", SHAPES[2:]),
    "clipped": (clipped, "accuracy_mismatch", "clipped", SHAPES[2:]),
    "offset": (lambda v, _: v + 0.08 * np.ptp(v), "accuracy_mismatch", "off by", SHAPES[2:]),
    "scaled": (lambda v, _: 2 * v, "accuracy_mismatch", "times", SHAPES[2:]),
    "unrelated": (lambda v, _: v + rubbish(v), "accuracy_mismatch", "no known", SHAPES),
}


@pytest.mark.parametrize("kind", ["normal", "relu", "probability", "slow"])
@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_named(name, kind):
    fault, rule, says, shapes = FAULTS[name]
    chance = np.random.default_rng(3)
    missed = []
    for shape, frames, known in itertools.product(shapes, (12, 60), (True, False)):
        wanted = signal(kind, frames, shape, chance)
        device = fault(eight_bits(wanted, chance, noise=0.3), shape)
        found = cause(wanted, device, shape if known else None)
        if not (
            found and (found.rule, found.severity) == (rule, "error") and says in found.message
        ):
            missed.append((shape, frames, found))
    assert missed == []


@pytest.mark.parametrize("name", ["transposed", "zero tail", "clipped", "offset", "scaled"])
def test_one_frame_is_enough_for_a_fault_within_it(name):
    fault, rule, says, _ = FAULTS[name]
    chance = np.random.default_rng(4)
    for shape in SHAPES[4:]:
        wanted = signal("normal", 1, shape, chance)
        found = cause(wanted, fault(eight_bits(wanted, chance), shape))
        assert (found.rule, says in found.message) == (rule, True), shape


def test_an_offset_of_one_code_shows():
    chance = np.random.default_rng(5)
    wanted = signal("normal", 20, (12,), chance)
    found = cause(wanted, eight_bits(wanted, chance) + np.ptp(wanted) / 255)
    assert (found.severity, "off by" in found.message) == ("warning", True)


def test_a_constant_output_is_late_if_only_its_first_frame_is_empty():
    wanted = signal("constant", 10, (12,), chance := np.random.default_rng(6))
    assert cause(wanted, late(eight_bits(wanted, chance), None)).rule == "async_output_not_ready"


def test_one_bad_frame_among_many_is_not_averaged_away():
    wanted = signal("normal", 500, (12,), chance := np.random.default_rng(7))
    device = eight_bits(wanted, chance)
    device[321] = device[7]
    assert "Result_321" in cause(wanted, device).message


def test_new_frames_may_pass_the_calibrated_range_a_little():
    chance = np.random.default_rng(8)
    for _ in range(20):
        seen, wanted = (signal("normal", 100, (40,), chance) for _ in range(2))
        assert not cause(wanted, eight_bits(wanted, chance, span=(seen.min(), seen.max())))


@pytest.mark.parametrize(
    ("kind", "severity"), [("normal", "error"), ("decibels", "error"), ("slow", "warning")]
)
def test_a_repeated_frame_is_said_never_to_change(kind, severity):
    wanted = signal(kind, 12, (257,), chance := np.random.default_rng(9))
    found = cause(wanted, eight_bits(wanted, chance)[[0] * 12])
    assert (found.severity, "never changes" in found.message) == (severity, True)


@pytest.mark.parametrize("level", [np.min, np.mean, np.max])
def test_a_stuck_score_is_never_an_offset(level):
    wanted = np.random.default_rng(9).uniform(0.01, 0.02, (60, 1))
    wanted[0] = 0.9
    found = cause(wanted, np.full_like(wanted, level(wanted)))
    assert found.severity == "error" and "never changes" in found.message


@pytest.mark.parametrize(
    ("fault", "says"),
    [
        (lambda v: np.full_like(v, v.max()), "never changes"),
        (np.zeros_like, "never changes"),
        (lambda v: v / 2, "far from"),
        (lambda v: v[::-1], "far from"),
    ],
)
def test_scores_below_a_probability_s_step_prove_little(fault, says):
    wanted = signal("quiet", 60, (1,), np.random.default_rng(10)) / 2
    found = cause(wanted, fault(wanted))
    assert found.severity == "note" and says in found.message and "proves little" in found.message
    assert cause(wanted, wanted * 1.01) is None


@pytest.mark.parametrize(("lowest", "severity"), [(2.6, "note"), (2.2, "warning"), (1.5, "error")])
def test_clipping_is_as_severe_as_its_damage(lowest, severity):
    wanted = np.r_[lowest, lowest, np.linspace(3, 4, 38)].reshape(-1, 1)
    found = cause(wanted, np.maximum(wanted, 3))
    assert (found.severity, "clipped" in found.message) == (severity, True)


@pytest.mark.parametrize(
    ("kind", "noise", "severity"),
    [("normal", 0.2, "warning"), ("normal", 0.6, "error"), ("decibels", 10, "error")],
)
def test_an_error_with_no_pattern_is_as_severe_as_its_damage(kind, noise, severity):
    wanted = signal(kind, 40, (12,), chance := np.random.default_rng(11))
    found = cause(wanted, wanted + chance.normal(0, noise, wanted.shape))
    assert (found.severity, "no known pattern" in found.message) == (severity, True)


def test_an_output_of_zeros_is_an_error():
    wanted = signal("normal", 5, (12,), np.random.default_rng(12))
    assert cause(wanted, 0 * wanted).severity == "error"
