import pytest

from lpaikit import config, perf
from lpaikit.config import outer, parameters


def summary(*configs, **options):
    return [(f.severity, f.id) for f in config.check(*configs, paths=False, **options)]


@pytest.mark.parametrize(
    ("mask", "compiled", "severity"),
    [(0, "1", None), (2, "0,1", None), (1, "1", "error"), (4, "0,1", "error"), (3, "0", "warning")],
)
def test_the_mask_is_held_against_the_compiled_cores_in_any_file(mask, compiled, severity):
    expected = [(severity, "core_not_compiled")] if severity else []
    run, build = parameters(core_selection=mask), parameters(enable_core_selection=compiled)
    assert summary(run, build) == summary(build, run) == expected
    assert summary(parameters(core_selection=mask, enable_core_selection=compiled)) == expected


def test_a_finding_across_files_names_both():
    configs = parameters(enable_core_selection="0"), parameters(core_selection=2)
    (finding,) = config.check(*configs, names=["compile.conf", "run.conf"])
    assert (finding.file, finding.line) == ("run.conf", 4)
    assert "compile.conf:4" in finding.message


@pytest.mark.parametrize(("mask", "pins"), [(None, False), (0, False), (3, False), (1, True)])
def test_hard_affinity(mask, pins):
    text = parameters(affinity="hard", **({} if mask is None else {"core_selection": mask}))
    assert summary(text) == ([] if pins else [("warning", "affinity_pins_nothing")])


def test_ratio_boundaries():
    assert summary(parameters(ftrt_ratio=10)) == []
    assert summary(parameters(ftrt_ratio=9)) == [("warning", "ftrt_ratio_in_tenths")]


def test_a_team_s_single_core_is_honoured(monkeypatch):
    second = parameters(core_selection=2)
    assert summary(second) == []
    monkeypatch.setattr(perf, "team_profile", lambda: perf.Profile(name="ours", cores=1))
    assert summary(parameters(core_selection=1, enable_core_selection="0")) == []
    for configs in ([second], [second, parameters(enable_core_selection="0,1")]):
        found = config.check(*configs)
        assert len(found) == len(configs)
        assert all('core 1, but the profile "ours" has one core' in f.message for f in found)


def test_direct_mode_needs_a_persistent_binary():
    rule = "persistent_binary_released"
    for text in (outer(), outer(is_persistent_binary=False)):
        assert summary(text, mode="direct") == [("error", rule)]
        assert summary(text, mode="fastrpc") == []
    assert summary(parameters(fps=1), mode="direct") == [("note", rule)]
    assert summary(outer("/kws/adsp/libQnnLpaiNetRunExtensions.so")) == [("note", rule)]
    host = outer("/sdk/lib/x86_64-linux-clang/libQnnLpaiNetRunExtensions.so")
    assert summary(host, outer(is_persistent_binary=True), mode="direct") == []


def test_an_outer_file_names_the_lpai_library_and_a_parameters_file():
    invalid = [("warning", "backend_config_invalid")]
    assert summary(outer("libQnnHtpNetRunExtensions.so")) == invalid
    assert summary({"backend_extensions": {"config_file_path": "a.conf"}}) == invalid
    assert summary(outer("C:\\sdk\\QnnLpaiNetRunExtensions.dll")) == []


def test_files_must_agree_on_the_hardware():
    found = summary(parameters(enable_hw_ver="v5"), parameters(enable_hw_ver="v6"))
    assert found == [("warning", "config_conflict")]


def test_cores_beyond_the_platform_get_a_warning():
    three = {"available_cores": [{"core_id": n} for n in range(3)]}
    for text in (parameters(core_selection=4), parameters(enable_core_selection="1,2")):
        assert summary(text) == [("warning", "config_bad_value")]
        assert summary(text, three) == []


def test_platform_entries():
    cores = [{"core_id": 0, "core_type": "tiny", "enpu_cache_size": 512}, {"core_id": 0}]
    assert summary({"available_cores": cores}) == [("warning", "config_conflict")] * 2


def test_explanation_has_effective_values_cores_and_the_window():
    explanation = config.explain(
        parameters(fps=10, ftrt_ratio=50, core_selection=2), parameters(enable_core_selection="0,1")
    )
    assert "window of 20 ms" in str(explanation)
    assert "prefer core 1, and may fall back to core 0" in str(explanation)
    origins = {row["key"]: row["origin"] for row in explanation.settings}
    assert (origins["fps"], origins["affinity"]) == ("lpaiParams.conf:4", "default")
    assert explanation.values["disable_async"] is False
    with pytest.raises(ValueError, match="fps is -1"):
        config.explain(parameters(fps=-1))


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="'island'"):
        config.check("{}", mode="island")
    with pytest.raises(ValueError, match="JSON text, a dict or a Path"):
        config.check(42)
