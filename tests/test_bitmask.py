import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpaikit import bitmask

core_sets = st.sets(st.integers(0, 31))
compiled_sets = st.sets(st.integers(0, 3), min_size=1)


@given(core_sets, core_sets)
def test_masks_and_cores_round_trip_and_union_is_or(cores, others):
    assert bitmask.to_cores(bitmask.to_mask(cores)) == tuple(sorted(cores))
    assert bitmask.to_mask([*cores, *others]) == bitmask.to_mask(cores) | bitmask.to_mask(others)


@given(compiled_sets)
def test_the_compile_time_string_round_trips(cores):
    assert set(bitmask.parse_cores(bitmask.format_cores(cores))) == cores


@given(st.integers(0, 15), st.sampled_from(["soft", "hard"]), compiled_sets)
def test_a_job_stays_on_compiled_cores_and_has_none_only_on_an_error(mask, affinity, cores):
    text = bitmask.format_cores(cores)
    allowed, found = bitmask.allowed(mask, affinity, text), bitmask.check(mask, text)
    assert set(allowed.preferred + allowed.fallback) <= cores
    assert (not allowed.preferred) == any(finding.severity == "error" for finding in found)
    assert all(not bitmask.check(int(finding.suggestion), text) for finding in found)


@pytest.mark.parametrize(
    ("mask", "affinity", "preferred", "fallback"),
    [
        (0, "hard", (0, 1), ()),
        (3, "soft", (0, 1), ()),
        (1, "hard", (0,), ()),
        (2, "hard", (1,), ()),
        (1, "soft", (0,), (1,)),
        (2, "soft", (1,), (0,)),
    ],
)
def test_two_cores(mask, affinity, preferred, fallback):
    assert bitmask.allowed(mask, affinity, "0,1") == bitmask.Allowed(preferred, fallback)


def test_the_diagnostic_gives_both_ways_out():
    assert str(bitmask.check(2, "0")[0]) == (
        "error[core_not_compiled]\n"
        '  2 (0b10) asks for core 1, but enable_core_selection "0" compiles core 0 only\n'
        '  help: set core_selection to 1, or compile with "0,1"'
    )
    assert bitmask.check(3, "0")[0].severity == "warning"


@pytest.mark.parametrize(
    ("function", "value"),
    [
        (bitmask.to_cores, True),
        (bitmask.to_cores, -1),
        (bitmask.to_cores, "0,1"),
        (bitmask.to_mask, "01"),
        (bitmask.to_mask, 1),
        (bitmask.parse_cores, "0;1"),
        (bitmask.parse_cores, ""),
        (bitmask.parse_cores, 3),
        (bitmask.format_cores, []),
    ],
)
def test_a_bad_argument_is_named(function, value):
    with pytest.raises(ValueError, match=r"must be|needs") as error:
        function(value)
    assert repr(value) in str(error.value)
