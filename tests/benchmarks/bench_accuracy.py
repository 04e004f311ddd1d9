"""How often the troubleshooter is right, and how often each of its confidence words is.

Usage: python tests/benchmarks/bench_accuracy.py [--misses] [FILE.jsonl ...]

With no file it scores every set in tests/cases. The cases are model-labelled, and the
troubleshooter has been mended against all but blind-3. Only a fresh set gives a fair score.
"""

import argparse
import json
import sys
from collections import defaultdict
from pathlib import Path

from lpaikit import troubleshoot

CASES = Path(__file__).parent.parent / "cases"
SETS = sorted(path for path in CASES.glob("*.jsonl") if path.name != "config-faults.jsonl")
TARGETS = {
    "right first, in causes then nearest": 0.85,
    "within three, in causes then nearest": 0.94,
    "right first, in causes": 0.75,
    "no cause, where there is none": 0.90,
    "topic first": 0.80,
    "topic within three": 0.92,
}


def read(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line]


def marks(case, answer):
    """For each measure that applies to a case, whether the answer meets it."""
    if "expect" in case:
        right = [topic.id in case["expect"] for topic in answer.topics]
        return {"topic first": any(right[:1]), "topic within three": any(right)}
    wanted = [case["cause"], *case.get("also_ok", ())]
    right = [cause.id in wanted for cause in (*answer.causes, *answer.nearest)]
    if case["cause"] == "none":
        found = {"no cause, where there is none": not answer.causes or right[0]}
    else:
        found = {
            "right first, in causes then nearest": any(right[:1]),
            "within three, in causes then nearest": any(right[:3]),
            "right first, in causes": bool(answer.causes) and right[0],
        }
    if answer.causes:
        found[f"right, of first causes called {answer.causes[0].confidence}"] = right[0]
    return found


def score(cases, show_misses=False):
    """For each measure, its result on every case that it applies to."""
    results = defaultdict(list)
    for case in cases:
        answer = troubleshoot.ask(case["input"])
        found = marks(case, answer)
        for measure, met in found.items():
            results[measure].append(met)
        if show_misses and not all(found.values()):
            offered = answer.topics if "expect" in case else answer.causes
            print(f"  {case.get('id', '')} {case['input'][:200]!r}")
            print(f"    wanted {case.get('expect') or case['cause']}, got {_ids(offered)}", end="")
            print(f", nearest {_ids(answer.nearest)}")
    return results


def _ids(entries):
    return [entry.id for entry in entries]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--misses", action="store_true", help="list what was not ranked first")
    arguments = parser.parse_args()
    met = True
    for path in arguments.files or SETS:
        print(path.name)
        results = score(read(path), arguments.misses)
        for measure in [*filter(results.get, TARGETS), *sorted(results.keys() - TARGETS)]:
            right, count = sum(results[measure]), len(results[measure])
            print(f"  {measure:42} {right:3} of {count:3} {right / count:5.0%}")
            met &= right / count >= TARGETS.get(measure, 0)
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
