"""What every command prints: one JSON object, or text that is safe for a terminal."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from typing import Literal

from lpaikit import show
from lpaikit._text import printable
from lpaikit.findings import SEVERITIES, Finding, Severity

Style = Severity | Literal["heading"]
_COLOURS = {"error": "1;31", "warning": "1;33", "note": "1;36", "heading": "1"}


def say(text: str = "", style: Style | None = None) -> None:
    text = printable(text)
    if style and sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        text = f"\x1b[{_COLOURS[style]}m{text}\x1b[0m"
    print(text)


def say_table(title: str, rows: list[dict[str, object]], *columns: str) -> None:
    if rows:
        say(title, "heading")
        say(f"{show.table(rows, *columns)}\n")


def say_json(report: Mapping[str, object]) -> None:
    print(json.dumps(report, indent=2))


def report_findings(findings: Sequence[Finding], as_json: bool, **more: object) -> int:
    """Print the findings (in JSON, with the fields of ``more``) and give the exit status."""
    severities = [finding.severity for finding in findings]
    if as_json:
        say_json({"findings": [finding.as_dict() for finding in findings], **more})
    else:
        for finding in findings:
            head, _, body = str(finding).partition("\n")
            say(head, finding.severity)
            say(body + "\n")
        counts = (_counted(severities.count(name), name) for name in SEVERITIES)
        say(", ".join(counts), "heading")
    return 1 if "error" in severities else 0


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"
