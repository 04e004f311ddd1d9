"""The model-labelled cases, and each rule's own example."""

import json
from pathlib import Path

import pytest

from lpaikit import config, knowledge
from lpaikit.cli import main

LINES = (Path(__file__).parents[1] / "cases" / "config-faults.jsonl").read_text("utf-8")
CASES = [json.loads(line) for line in LINES.splitlines()]
RULES = [r for r in knowledge.load().rules.values() if r.example and r.example.kind == "config"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case_gets_its_stated_outcome(case, tmp_path, capsys):
    file = tmp_path / "case.conf"
    file.write_text(case["text"], case.get("encoding", "utf-8"))
    mode = ["--mode", case["mode"]] if "mode" in case else []
    status = main(["check", str(file), "--json", *mode])
    findings = json.loads(capsys.readouterr().out)["findings"]
    severities = {finding["severity"] for finding in findings}
    assert next((s for s in ("error", "warning") if s in severities), "none") == case["worst"]
    assert status == (case["worst"] == "error")
    said = " ".join(f"{f['id']} {f['message']} {f['help']}" for f in findings)
    assert case.get("says", "").lower() in said.lower()
    if "suggestion" in case:
        assert case["suggestion"] in [finding["suggestion"] for finding in findings]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_failing_example_breaks_the_rule_and_the_mended_one_does_not(rule):
    def ids(text):
        return {finding.id for finding in config.check(text, mode=rule.example.mode or None)}

    assert rule.id in ids(rule.example.failing)
    assert rule.id not in ids(rule.example.mended)


def test_every_config_rule_has_an_example():
    rules = [rule for rule in knowledge.load().rules.values() if rule.group == "Config files"]
    assert rules
    assert all(rule in RULES for rule in rules)
