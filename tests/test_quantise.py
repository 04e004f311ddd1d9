import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lpaikit.quantise import Encoding, calibrate, compare

numbers = st.floats(allow_nan=False, allow_infinity=False, width=32)
samples = st.lists(numbers, min_size=1, max_size=20)
widths = st.sampled_from([8, 16])
seeded = settings(derandomize=True, deadline=None)


@seeded
@given(samples, widths)
def test_calibrated_values_come_back_within_half_a_step(values, bits):
    encoding = calibrate(values, bits)
    for value, back in zip(values, encoding.round_trip(values), strict=True):
        assert abs(back - value) <= encoding.scale * 0.500001
    assert encoding.round_trip([0.0]) == [0.0]


@seeded
@given(samples, samples, widths)
def test_codes_keep_their_order_and_stay_in_range(calibration, values, bits):
    codes = calibrate(calibration, bits).quantise(sorted(values))
    assert codes == sorted(codes)
    assert 0 <= codes[0] <= codes[-1] < 2**bits


@seeded
@given(st.floats(1e-9, 1e9), st.integers(-255, 255), st.integers(0, 255))
def test_a_code_survives_the_round_trip(scale, offset, code):
    encoding = Encoding(scale, offset)
    assert encoding.quantise(encoding.dequantise([code])) == [code]


def test_the_offset_is_minus_the_zero_point():
    encoding = Encoding(0.0625, -100)
    assert encoding.quantise([0, -6.25, 1]) == [100, 0, 116]
    assert encoding.span == (-6.25, 9.6875)


def test_trimming_ignores_both_ends():
    values = [-1000, *range(-51, 205), 1000]
    assert calibrate(values, trim=0.004) == Encoding(1.0, -51)
    assert calibrate(values).scale > 7


def test_comparison():
    result = compare([30, 40], [33, 36])
    assert (result.worst, result.bias, result.snr_db) == pytest.approx((4, -0.5, 20))
    assert compare([1], [1]).snr_db == math.inf
    assert compare([0], [1]).snr_db == -math.inf


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: Encoding(0, 0), "scale is 0"),
        (lambda: Encoding(1, -256), "-256.*-255"),
        (lambda: Encoding(1, 0, 4), "4.*8 or 16"),
        (lambda: Encoding(1, 0).dequantise([256]), "256.*255"),
        (lambda: Encoding(1, 0).quantise([math.nan]), "nan"),
        (lambda: calibrate(["1"]), "'1'"),
        (lambda: calibrate([]), "at least one"),
        (lambda: calibrate([1], trim=0.5), "0.5"),
        (lambda: compare([1], [1, 2]), "1 and 2"),
    ],
)
def test_bad_arguments(call, says):
    with pytest.raises(ValueError, match=says):
        call()
