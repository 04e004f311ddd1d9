"""What real libraries, the loader and the compiler printed. tests/cases/observe.py makes it."""

import json
from pathlib import Path

import pytest

from lpaikit import troubleshoot

LINES = (Path(__file__).parents[1] / "cases/observed.jsonl").read_text().splitlines()
CASES = [json.loads(line) for line in LINES]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_a_real_log_gets_the_cause_that_was_provoked(case):
    causes = troubleshoot.diagnose(case["input"].encode()).causes
    assert (causes[0].id if causes else "none") == case["cause"]
