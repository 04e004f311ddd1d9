"""The ask, diagnose and explain commands."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from lpaikit._text import STDIN, input_name, open_input
from lpaikit.cli import Commands, add_json_flag
from lpaikit.cli._output import report_findings, say, say_json
from lpaikit.errors import InputError

if TYPE_CHECKING:
    from lpaikit.troubleshoot import Answer
    from lpaikit.troubleshoot.intake import Reading


def add_commands(commands: Commands) -> None:
    ask = commands.add_parser(
        "ask",
        help="answer a question, or find the cause of a symptom",
        description="Answer a question or a symptom in your own words. Log lines, a config and "
        "a trace are welcome among them.",
        epilog='Example: lpaikit ask "the output is one frame late"',
    )
    ask.add_argument("text", nargs="+", metavar="TEXT", help="the question or the symptom")
    _take_unknown_flags_as_words(ask)
    diagnose = commands.add_parser(
        "diagnose",
        help="find the cause of a failure in a log",
        description="Find the cause in logs of any size: logcat, dmesg, or a tool's output. "
        "Configs and traces among them are checked. A gzip, zip or tar file may unpack to 1 GB.",
        epilog="Example: adb logcat -d | lpaikit diagnose",
    )
    diagnose.add_argument(
        "files", nargs="*", type=Path, metavar="FILE", help="- or nothing reads standard input"
    )
    diagnose.add_argument("--about", default="", metavar="TEXT", help="the symptom, in your words")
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


def _take_unknown_flags_as_words(parser: argparse.ArgumentParser) -> None:
    """A question may name another tool's flag, as in: ask why is --some_flag needed."""
    parse = parser.parse_known_args

    def parse_as_words(words: list[str], namespace: argparse.Namespace | None) -> object:
        own = [word for word in words if word in ("--json", "--help", "-h")]
        return parse([*own, "--", *(word for word in words if word not in (*own, "--"))], namespace)

    parser.parse_known_args = parse_as_words  # type: ignore[assignment]


def _ask(arguments: argparse.Namespace) -> int:
    from lpaikit.troubleshoot import intake

    text = " ".join(arguments.text)
    if not text.strip():
        raise InputError("the question is empty")
    return _report(intake.read(text), arguments.json)


def _diagnose(arguments: argparse.Namespace) -> int:
    from lpaikit.troubleshoot import intake

    if not arguments.files and sys.stdin and sys.stdin.isatty():
        raise InputError("give a log file, pipe one in, or give - to paste one")
    paths = list(dict.fromkeys(arguments.files or [STDIN]))
    with ExitStack() as stack:
        files = [(input_name(path), stack.enter_context(open_input(path))) for path in paths]
        advance = stack.enter_context(_progress(_size_as_read(paths)))
        reading = intake.read(arguments.about, files, progress=advance)
    return _report(reading, arguments.json)


def _size_as_read(paths: list[Path]) -> int | None:
    if all(path.is_file() and path.suffix not in (".gz", ".tgz", ".zip") for path in paths):
        return sum(path.stat().st_size for path in paths)
    return None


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

    answer = troubleshoot.explain(" ".join(arguments.id))
    if arguments.json:
        say_json(answer.as_dict())
    else:
        _say_answer(answer)
    return 0


def _report(reading: "Reading", as_json: bool) -> int:
    if reading.refused:
        raise InputError("; ".join(reading.refused.values()))
    if as_json:
        say_json(reading.as_dict())
        return 0
    if reading.answer_matters:
        _say_answer(reading.answer)
    else:
        for note in reading.answer.notes:
            say(f"note: {note}")
    if reading.answer_matters and reading.texts:
        say()
    if reading.configs:
        say(f"Read as config: {', '.join(file.name for file in reading.configs.files)}", "heading")
        say("  To follow its paths and apply a mode's rules, use lpaikit check.\n")
    if reading.traces:
        say(f"Read as a Saver trace: {', '.join(reading.traces)}", "heading")
        say("  To see what went unchecked, or to apply HTP's rules, use lpaikit trace.\n")
    if reading.texts:
        report_findings(reading.findings, as_json=False)
    return 0


def _say_answer(answer: "Answer") -> None:
    for line in str(answer).split("\n"):
        say(line, "heading" if line[:1].strip() else None)
