import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpaikit.memory import Request, fastest, place


def verdicts(plan):
    return [(finding.id, finding.severity) for finding in plan.findings]


@pytest.mark.parametrize("mem_type", ["TCM", "LLC"])
@pytest.mark.parametrize("mode", ["x86", "fastrpc"])
def test_on_chip_memory_needs_direct_mode(mode, mem_type):
    requests = [Request("scratch", 64, mem_type)]
    assert verdicts(place(requests, mode)) == [("tcm_llc_misuse", "error")]
    assert place(requests, "direct").fits


@pytest.mark.parametrize(
    ("size", "severities"),
    [(1_940_000, []), (1_940_001, ["warning"]), (2_034_208, ["warning"]), (2_034_240, ["error"])],
)
def test_tcm_between_the_two_readings_of_a_megabyte_is_too_close_to_call(size, severities):
    plan = place([Request("scratch", size, "TCM")], "direct")
    assert [finding.severity for finding in plan.findings] == severities


def test_padding_counts_against_a_pool():
    plan = place([Request("scratch", 1_939_990, "TCM"), Request("persistent", 10, "TCM")], "direct")
    assert plan.pools[0].used == 1_940_064
    assert not plan.fits


def test_ddr_has_a_budget_and_io_on_chip_is_not_established():
    assert verdicts(place([Request("binary", 10**8)], "fastrpc")) == [("out_of_memory", "error")]
    assert verdicts(place([Request("io", 64, "TCM")], "direct")) == [("tcm_llc_misuse", "note")]


def test_fastest_spills_to_the_next_memory():
    plan = fastest({"scratch": 1_500_000, "persistent": 600_000, "binary": 900}, "direct")
    assert [request.mem_type for request in plan.requests] == ["TCM", "LLC", "DDR"]


@given(
    st.dictionaries(
        st.sampled_from(["scratch", "persistent", "io", "binary"]), st.integers(0, 3_900_000)
    ),
    st.sampled_from(["x86", "fastrpc", "direct"]),
)
def test_fastest_breaks_no_rule(sizes, mode):
    assert fastest(sizes, mode).findings == ()


def test_an_unknown_mode_is_named():
    with pytest.raises(ValueError, match=r"'island'.*'x86', 'fastrpc', 'direct'"):
        place([], "island")
