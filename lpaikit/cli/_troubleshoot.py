"""The ask, diagnose and explain commands."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from lpaikit.cli import Commands, add_json_flag
from lpaikit.cli._output import say, say_json
from lpaikit.errors import InputError

if TYPE_CHECKING:
    from lpaikit.troubleshoot import Answer


def add_commands(commands: Commands) -> None:
    ask = commands.add_parser(
        "ask",
        help="answer a question, or find the cause of a symptom",
        description="Answer a question or a symptom in your own words. Log lines are welcome too.",
        epilog='Example: lpaikit ask "the output is one frame late"',
    )
    ask.add_argument("text", nargs="+", metavar="TEXT", help="the question or the symptom")
    diagnose = commands.add_parser(
        "diagnose",
        help="find the cause of a failure in a log",
        description="Find the cause in a log of any size: logcat, dmesg, or a tool's output.",
        epilog="Example: adb logcat -d | lpaikit diagnose",
    )
    diagnose.add_argument(
        "file", nargs="?", metavar="FILE", help="the log; - or nothing reads standard input"
    )
    explain = commands.add_parser(
        "explain",
        help="explain a rule, a topic or an error number",
        description="Explain a rule, a FAQ entry, a term, or a QNN or FastRPC error.",
        epilog="Examples of an ID: teardown_order, faq-07, TCM, 14001, 0x80000406, AEE_ERPC",
    )
    explain.add_argument("id", nargs="+", metavar="ID", help="an id, a term, a number or a name")
    for parser, run in ((ask, _ask), (diagnose, _diagnose), (explain, _explain)):
        add_json_flag(parser)
        parser.set_defaults(run=run)


def _ask(arguments: argparse.Namespace) -> int:
    from lpaikit import troubleshoot

    text = " ".join(arguments.text)
    if not text.strip():
        raise InputError("the question is empty")
    return _report(troubleshoot.ask(text), arguments.json)


def _diagnose(arguments: argparse.Namespace) -> int:
    from lpaikit import troubleshoot

    if arguments.file is None and sys.stdin.isatty():
        raise InputError("give a log file, pipe one in, or give - to paste one")
    path = None if arguments.file in (None, "-") else Path(arguments.file)
    with _progress(path.stat().st_size if path and path.is_file() else None) as advance:
        answer = troubleshoot.diagnose(path or sys.stdin.buffer, advance)
    return _report(answer, arguments.json)


@contextmanager
def _progress(size: int | None) -> Iterator[Callable[[int], object] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    with tqdm(total=size, unit="B", unit_scale=True, delay=0.5, leave=False) as bar:
        yield bar.update


def _explain(arguments: argparse.Namespace) -> int:
    from lpaikit import troubleshoot

    return _report(troubleshoot.explain(" ".join(arguments.id)), arguments.json)


def _report(answer: "Answer", as_json: bool) -> int:
    if as_json:
        say_json(answer.as_dict())
    else:
        for line in str(answer).split("\n"):
            say(line, "heading" if line[:1].strip() else None)
    return 0
