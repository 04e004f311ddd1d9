from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpaikit import perf
from lpaikit.findings import RuleError
from lpaikit.perf import KEYWORD_SPOTTER, Client, EnpuPerfCfg, PerfCfg


def test_ftrt_ratio_is_in_tenths():
    budget = perf.frame_budget(10, 50)
    assert (budget.frame_ms, budget.factor, budget.window_ms) == (100, 5, 20)
    assert perf.frame_budget(10).window_ms == 100


def test_a_rate_survives_the_trip_through_its_hop():
    for fps in range(1, 1001):
        assert perf.derive(1000 / fps, 1000 / fps) == PerfCfg(fps, 10)
    assert perf.derive(41.66, 41.66).fps == 25


def test_a_bandwidth_floor_above_the_chip_s_is_refused_and_blamed_alone():
    (refusal,) = perf.admit(KEYWORD_SPOTTER, enpu=EnpuPerfCfg(enpu_floor_bw=900e6))
    assert "900 MB/s of bandwidth" in refusal.message
    assert refusal.help.startswith("lower enpu_floor_bw,")


def test_a_refusal_never_shows_two_equal_figures():
    (refusal,) = perf.admit(perf.Workload(400_000_001))
    assert "400.000001 MHz" in refusal.message


@given(st.integers(1, 1000), st.integers(1, 10_000))
def test_derived_settings_are_the_lowest_that_meet_the_window(hop_ms, tenths):
    window = tenths / 10
    cfg = perf.derive(hop_ms, window)
    assert (cfg.fps - 1) * hop_ms < 1000 <= cfg.fps * hop_ms
    assert perf.frame_budget(cfg.fps, cfg.ftrt_ratio).window_ms <= window
    assert cfg.ftrt_ratio == 10 or perf.frame_budget(cfg.fps, cfg.ftrt_ratio - 1).window_ms > window


@pytest.mark.parametrize(
    ("cfg", "enpu", "level", "key"),
    [
        (PerfCfg(100), {}, 0, "fps"),
        (PerfCfg(125), {}, 0, "fps"),
        (PerfCfg(126), {}, 1, "fps"),
        (PerfCfg(100, 50), {}, 2, "ftrt_ratio"),
        (PerfCfg(100), {"frame_rate": 200}, 1, "frame_rate"),
        (PerfCfg(100), {"enpu_clock_scale": 6}, 3, "enpu_clock_scale"),
        (PerfCfg(100), {"enpu_floor_clock_level": 4}, 4, "enpu_floor_clock_level"),
        (PerfCfg(100, 50), {"enpu_floor_clock_level": 1}, 2, "ftrt_ratio"),
    ],
)
def test_the_clock_level_and_what_decided_it(cfg, enpu, level, key):
    vote = perf.vote(KEYWORD_SPOTTER, cfg, EnpuPerfCfg(**enpu))
    assert (vote.level, vote.clock_decided_by) == (level, key)


@pytest.mark.parametrize(
    ("enpu", "bandwidth", "key"),
    [
        ({}, 25_000_000, "fps"),
        ({"enpu_bw_scale": 3}, 75_000_000, "enpu_bw_scale"),
        ({"enpu_bw_scale": 3, "enpu_floor_bw": 90_000_000}, 90_000_000, "enpu_floor_bw"),
    ],
)
def test_the_bandwidth_and_what_decided_it(enpu, bandwidth, key):
    vote = perf.vote(KEYWORD_SPOTTER, PerfCfg(100), EnpuPerfCfg(**enpu))
    assert (vote.bandwidth, vote.bandwidth_decided_by) == (bandwidth, key)


@given(st.integers(1, 400), st.integers(1, 200))
def test_a_client_is_admitted_exactly_when_it_meets_its_window(fps, ratio):
    cfg = PerfCfg(fps, ratio)
    in_time = perf.vote(KEYWORD_SPOTTER, cfg).latency_ms <= perf.frame_budget(fps, ratio).window_ms
    assert in_time == (not perf.admit(KEYWORD_SPOTTER, cfg))


def test_only_a_real_time_client_is_refused():
    (refused,) = perf.admit(KEYWORD_SPOTTER, PerfCfg(100, 101))
    (tolerated,) = perf.admit(KEYWORD_SPOTTER, PerfCfg(100, 101, "non_real_time"))
    assert (refused.id, refused.severity, tolerated.severity) == ("not_admitted", "error", "note")
    assert "404 MHz" in refused.message
    assert "illustrative" in refused.message


def test_bandwidth_and_the_profile_decide_admission_too():
    (refused,) = perf.admit(KEYWORD_SPOTTER, enpu=EnpuPerfCfg(enpu_floor_bw=10**9))
    assert "enpu_floor_bw 1000000000" in refused.message
    fast = perf.Profile(clock_levels_mhz=(500,))
    assert not perf.admit(KEYWORD_SPOTTER, PerfCfg(100, 101), profile=fast)


def test_soft_affinity_escapes_a_busy_core_and_hard_does_not():
    def missed(affinity):
        camera, spotter = Client("camera", 10, 30, 1, "hard"), Client("kws", 100, 4, 1, affinity)
        return sum(job.missed for job in perf.schedule([camera, spotter]))

    assert (missed("soft"), missed("hard")) == (0, 4)


clients = st.builds(
    Client,
    st.just("c"),
    st.integers(1, 200),
    st.integers(1, 30),
    st.integers(0, 3),
    st.sampled_from(["soft", "hard"]),
)


@given(st.lists(clients, max_size=3))
def test_a_core_runs_one_job_at_a_time_and_none_early(everyone):
    jobs = perf.schedule(everyone)
    assert all(job.start_ms >= job.release_ms for job in jobs)
    for first, later in combinations(jobs, 2):
        assert first.core != later.core or first.end_ms <= later.start_ms


def test_a_client_without_a_compiled_core_cannot_be_scheduled():
    with pytest.raises(RuleError, match="core_not_compiled"):
        perf.schedule([Client("kws", 100, 4, 2, enable_core_selection="0")])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: PerfCfg(0), "fps is 0"),
        (lambda: PerfCfg(client_type="fast"), "'fast'.*'real_time'"),
        (lambda: perf.derive(float("nan"), 1), "hop_ms is nan"),
        (lambda: perf.vote(KEYWORD_SPOTTER, enpu=EnpuPerfCfg(1, 1, 9)), "is 9.*from 0 to 4"),
        (lambda: perf.schedule([Client("c", 10**9, 1)]), "the limit is"),
    ],
)
def test_a_bad_argument_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()
