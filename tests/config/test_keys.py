import json

import jsonschema
import pytest

from lpaikit import config
from lpaikit.config._keys import KEYS


def summary(*configs, **options):
    return [(f.severity, f.id) for f in config.check(*configs, paths=False, **options)]


@pytest.mark.parametrize(
    ("name", "value", "suggestion"),
    [
        ("fps", -1, None),
        ("fps", True, None),
        ("fps", None, None),
        ("fps", "30", "30"),
        ("fps", 29.97, None),
        ("ftrt_ratio", 1.5, "15"),
        ("core_selection", -1, None),
        ("core_selection", "0x02", "2"),
        ("core_selection", [1], "2"),
        ("core_selection", "0,1", "3"),
        ("enable_core_selection", "0;1", "0,1"),
        ("enable_core_selection", [0, 1], "0,1"),
        ("enable_core_selection", 3, None),
        ("enable_core_selection", "", None),
        ("enable_hw_ver", "v5.1", "v5_1"),
        ("enable_hw_ver", 6, "v6"),
        ("enable_hw_ver", "v81", None),
        ("client_type", "QNN_LPAI_GRAPH_CLIENT_PERF_TYPE_NON_REAL_TIME", "non_real_time"),
        ("affinity", "hrad", "hard"),
        ("disable_async", 1, "true"),
        ("platform_config_file", "", None),
    ],
)
def test_check_and_schema_both_refuse_a_bad_value(name, value, suggestion):
    text = config.parameters(**{name: value})
    (finding,) = config.check(text)
    assert (finding.id, finding.severity) == ("config_bad_value", "error")
    assert (finding.key, finding.suggestion) == (KEYS[name].path, suggestion)
    assert f'"{name}"' in text.splitlines()[finding.line - 1]
    assert not jsonschema.Draft7Validator(config.schema()).is_valid(json.loads(text))


@pytest.mark.parametrize("name", [name for name, key in KEYS.items() if key.least])
@pytest.mark.parametrize("value", [0, 2**32])
def test_an_assumed_range_only_warns(name, value):
    text = config.parameters(**{name: value})
    (finding,) = (finding for finding in config.check(text) if finding.severity != "note")
    assert finding.severity == "warning" and "assumed" in finding.message
    assert f"cannot read {name}" in str(config.explain(text))
    assert jsonschema.Draft7Validator(config.schema()).is_valid(json.loads(text))


@pytest.mark.parametrize(
    "more",
    [
        {"graph_configs": [{"graph_name": "kws", "graph_priority": "low"}]},
        {"context_configs": {"context_priority": "low", "cache_compatibility_mode": "strict"}},
        {"context_configs": {"async_execute_queue_depth": 2, "enable_graphs": ["kws"]}},
        {"context_configs": {"memory_limit_hint": 1, "spill_fill_buffer": 1}},
        {"profile_configs": {"num_max_events": 10}, "soc_configs": {"soc_model": 1}},
        {"graphs": [{"vtcm_mb": 8}], "tensor_configs": [], "backend_configs": {}},
    ],
)
def test_other_qnn_keys_in_the_outer_file_are_not_called_wrong(more):
    for finding in config.check(json.loads(config.outer()) | more, paths=False):
        assert (finding.severity, finding.suggestion) == ("note", None)
        assert "remove" not in finding.help


@pytest.mark.parametrize(
    ("more", "meant"),
    [
        ({"context_config": {"is_persistent_binary": True}}, "context_configs"),
        ({"context_configs": {"is_persistant_binary": True}}, "is_persistent_binary"),
    ],
)
def test_a_slip_in_the_outer_file_is_still_seen(more, meant):
    finding, *_ = config.check(json.loads(config.outer()) | more, paths=False)
    assert (finding.severity, finding.suggestion) == ("warning", meant)


def test_htp_s_sections_are_not_taken_for_misspellings():
    for finding in config.check({"graphs": [{"vtcm_mb": 8}], "devices": [{"dsp_arch": "v73"}]}):
        assert "HTP" in finding.message and finding.suggestion is None
    assert config.check({"graphs": {"execute": {"fps": 1}}})[0].suggestion == "lpai_graph"


def test_check_and_schema_both_accept_every_default_and_option():
    jsonschema.Draft7Validator.check_schema(config.schema())
    for name, key in KEYS.items():
        for value in {*key.options, key.default} - {None} if key.kind == "parameters" else ():
            text = config.parameters(**{name: value})
            assert "error" not in dict(summary(text))
            jsonschema.validate(json.loads(text), config.schema())


def test_a_number_of_thousands_of_digits_is_out_of_range():
    (finding,) = config.check(config.parameters(fps=7).replace("7", "7" * 5000))
    assert "at most" in finding.message
    assert len(finding.message) < 300


@pytest.mark.parametrize(
    ("document", "rule", "says"),
    [
        ({"lpai_grpah": {"execute": {"fps": 1}}}, "config_unknown_key", "write lpai_graph"),
        ({"lpai_graph": {"execute": {"ftrtRatio": 20}}}, "config_unknown_key", "write ftrt_ratio"),
        ({"lpai_graph": {"execute": {"mem_type": 1}}}, "config_unknown_key", "incomplete"),
        ({"lpai_graph.execute.fps": 1}, "config_unknown_key", "fps under lpai_graph.execute"),
        ({"lpai_graph": {"fps": 1}}, "config_misplaced_key", "lpai_graph.execute"),
        ({"execute": {"fps": 1}}, "config_misplaced_key", "under lpai_graph"),
        ({"lpai_backend": {"is_persistent_binary": True}}, "config_misplaced_key", "outer file"),
        (json.loads(config.outer()) | {"lpai_graph": {}}, "config_misplaced_key", "parameters"),
    ],
)
def test_a_stray_key_gets_one_warning(document, rule, says):
    (finding,) = config.check(document, paths=False)
    assert (finding.severity, finding.id) == ("warning", rule)
    assert says in finding.help


@pytest.mark.parametrize(
    "document",
    [
        {"lpai_backend": {"frame_rate": 100}},
        {"lpai_graph": {"any_section": {"enpu_floor_bw": 0}}},
        {"lpai_debug": {"level": 3}},
        {"lpai_graph": {"prepare": {"exclude_io": False}}},
        {"cut_plan": [1, 2]},
    ],
)
def test_what_is_not_established_gets_a_note(document):
    assert summary(document) == [("note", "config_not_established")]


def test_a_repeated_section_names_both_lines():
    (finding,) = config.check('{\n"lpai_graph": {},\n"lpai_graph": {}}')
    assert (finding.id, finding.line) == ("config_duplicate_key", 3)
    assert "line 2" in finding.message


def test_builders_put_each_key_in_its_section():
    assert json.loads(config.parameters(disable_async=True, fps=100, level="basic")) == {
        "lpai_graph": {"execute": {"fps": 100}},
        "lpai_profile": {"level": "basic"},
        "lpai_private": {"disable_async": True},
    }
    assert summary(config.outer(is_persistent_binary=True), mode="direct") == []
    with pytest.raises(ValueError, match="did you mean ftrt_ratio"):
        config.parameters(ftrt_ration=20)


def test_the_reference_table_has_every_key():
    table = config.key_table()
    assert all(f"| `{name}`" in table for name, key in KEYS.items() if key.type != "section")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\ufeff// mine\n{'lpai_graph': ", True),
        ('"lpai_private": {"disable_async": true}', True),
        ("```json\n{}\n```", True),
        ("[ ERROR ] Unable to load backend", False),
        ('{"level": "error", "msg": "qnn_open failed"}', False),
        ("what does core_selection do?", False),
        ("# qnn-net-run --backend libQnnLpai.so\nfailed", False),
    ],
)
def test_is_config(text, expected):
    assert config.is_config(text) is expected
