from pathlib import Path

import pytest

from lpaikit import config, knowledge, troubleshoot
from lpaikit.findings import RuleError

KNOWN = knowledge.load()
CAUSES = [rule for rule in KNOWN.rules.values() if rule.guide]
# The examples of the doctor's and the trace check's own rules are proved in tests/native.
PROVED_HERE = [
    r for r in KNOWN.rules.values() if r.guide or (r.example and r.example.kind == "config")
]


def rules_broken(example, text):
    if example.kind == "config":
        return [found.id for found in config.check(text, mode=example.mode or None)]
    if example.kind == "python":
        try:
            exec(text, {})
        except RuleError as error:
            return [error.finding.id]
        return []
    return [cause.id for cause in troubleshoot.ask(text).causes[:1]]


@pytest.mark.parametrize("rule", PROVED_HERE, ids=lambda rule: rule.id)
def test_the_failing_example_breaks_the_rule_and_the_mended_one_does_not(rule):
    assert rule.id in rules_broken(rule.example, rule.example.failing)
    mended = rules_broken(rule.example, rule.example.mended)
    assert rule.id not in mended if rule.example.kind == "config" else not mended


def test_nothing_is_missing():
    for entry in [*CAUSES, *KNOWN.topics.values()]:
        assert all((entry.sources, entry.lesson, entry.asks, entry.see)), entry.id
    assert all(rule.symptom for rule in CAUSES)


def test_every_lesson_that_is_named_exists():
    lessons = {path.stem for path in Path(__file__).parents[2].glob("notebooks/*.ipynb")}
    sections = (KNOWN.topics, KNOWN.rules, KNOWN.disagreements, KNOWN.assumptions)
    assert {entry.lesson for section in sections for entry in section.values()} - {""} <= lessons
