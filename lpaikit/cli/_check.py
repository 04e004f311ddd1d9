"""``lpaikit check``: the config files."""

import argparse
from dataclasses import asdict
from pathlib import Path

from lpaikit import show
from lpaikit._arguments import MODES
from lpaikit.cli import Commands, add_json_flag
from lpaikit.cli._output import report_findings, say


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser(
        "check",
        help="find every fault in config files",
        description="Check the outer file and the parameters file, and the files that they name. "
        "Files given together are judged together, so give the compile-time file with the "
        "run-time one. A file may have 1 MB and 64 levels of nesting.",
        epilog="Example: lpaikit check config.json compile.conf --mode direct",
    )
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="in any order; - is standard input"
    )
    parser.add_argument("--mode", choices=MODES, help="also apply the rules of this mode")
    parser.add_argument("--strict", action="store_true", help="exit 1 on a warning too")
    parser.add_argument(
        "--explain", action="store_true", help="if there is no error, say what the files do"
    )
    add_json_flag(parser)
    parser.set_defaults(run=_check)


def _check(arguments: argparse.Namespace) -> int:
    from lpaikit import config

    reviewed = config.review(arguments.files, arguments.mode)
    explanation = reviewed.explanation() if arguments.explain else None
    more: dict[str, object] = {
        "files": [{"file": file.name, "kind": file.kind} for file in reviewed.files]
    }
    if arguments.explain:
        more["explanation"] = asdict(explanation) if explanation else None
    if not arguments.json:
        names = ", ".join(f"{file.name} ({file.title})" for file in reviewed.files)
        say(f"Checked {names}\n")
        if explanation:
            say(f"{explanation}\n\n{show.table(explanation.settings, 'key', 'value', 'origin')}\n")
    status = report_findings(reviewed.findings, arguments.json, **more)
    warned = any(finding.severity == "warning" for finding in reviewed.findings)
    return 1 if arguments.strict and warned else status
