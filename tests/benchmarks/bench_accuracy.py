"""How often the troubleshooter ranks the right cause or topic first, and in the first three.

Usage: python tests/benchmarks/bench_accuracy.py [--misses] [FILE.jsonl ...]

The cases are model-labelled. In the two default files every third line (the 3rd, the 6th ...) was
held out while the troubleshooter was written, and is reported apart.
"""

import argparse
import json
import sys
from dataclasses import dataclass
from pathlib import Path

from lpaikit import troubleshoot

CASES = Path(__file__).parent.parent / "cases"
FIRST, TOP_THREE = 0.80, 0.92


@dataclass
class Result:
    text: str
    kind: str
    wanted: list
    offered: list

    def within(self, places):
        return bool(
            set(self.offered[:places]) & set(self.wanted) if self.wanted else not self.offered
        )


def score(path):
    results = []
    for line in path.read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        answer = troubleshoot.ask(case["input"])
        if "expect" in case:
            kind, wanted, offered = "topics", case["expect"], answer.topics
        elif case["cause"] == "none":
            kind, wanted, offered = "no cause", [], answer.causes
        else:
            kind, wanted, offered = "causes", [case["cause"], *case["also_ok"]], answer.causes
        results.append(Result(case["input"], kind, wanted, [entry.id for entry in offered]))
    return results


def report(name, results):
    """Print a row for each kind of case, and say whether all met their targets."""
    met = True
    for kind in ("causes", "topics", "no cause"):
        if cases := [result for result in results if result.kind == kind]:
            first, three = (sum(case.within(places) for case in cases) for places in (1, 3))
            count = len(cases)
            print(
                f"{name:30} {kind:9} first {first:3}/{count} ({first / count:4.0%})"
                f"   first three {three:3}/{count} ({three / count:4.0%})"
            )
            least = (1, 1) if kind == "no cause" else (FIRST, TOP_THREE)
            met &= first / count >= least[0] and three / count >= least[1]
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--misses", action="store_true", help="list what was not ranked first")
    arguments = parser.parse_args()
    met = True
    for path in arguments.files or [CASES / "reports.jsonl", CASES / "questions.jsonl"]:
        results = score(path)
        met &= report(path.name, results)
        if not arguments.files:
            report("  held-out third", results[2::3])
        for result in results if arguments.misses else ():
            if not result.within(1):
                print(
                    f"    {result.text[:150]!r}\n      wanted {result.wanted}, got {result.offered}"
                )
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
