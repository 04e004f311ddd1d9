"""The model-labelled cases, which the troubleshooter has been mended against, as a floor."""

import runpy
from pathlib import Path

import pytest

from lpaikit.troubleshoot import ask, diagnose

ACCURACY = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "bench_accuracy.py"))
CASES = [case for path in ACCURACY["SETS"] for case in ACCURACY["read"](path)]


@pytest.fixture(scope="module")
def shares():
    return {measure: sum(met) / len(met) for measure, met in ACCURACY["score"](CASES).items()}


@pytest.mark.parametrize(("measure", "target"), ACCURACY["TARGETS"].items())
def test_the_cases_meet_the_targets(shares, measure, target):
    assert shares[measure] >= target


def test_a_surer_word_is_right_more_often(shares):
    strong, likely, possible = (
        shares[f"right, of first causes called {word}"] for word in ("strong", "likely", "possible")
    )
    assert strong >= 0.95
    assert likely >= 0.85
    assert min(strong, likely) > possible >= 0.5


def test_causes_are_in_order_of_confidence_and_diagnose_answers_as_ask_does():
    for case in CASES[::3]:
        answer = ask(case["input"])
        words = [cause.confidence for cause in answer.causes]
        assert words == sorted(words, key=["strong", "likely", "possible"].index)
        assert all(cause.evidence or cause.words for cause in answer.causes)
        assert diagnose(case["input"].encode()) == answer
