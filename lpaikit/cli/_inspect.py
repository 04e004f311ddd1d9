"""``lpaikit inspect``: what a context binary holds."""

from argparse import Namespace
from dataclasses import asdict

from lpaikit.cli import Commands, add_json_flag, add_timeout_flag
from lpaikit.cli._output import report_findings, say, say_table
from lpaikit.findings import RuleError


def add_commands(commands: Commands) -> None:
    about = "show the backend, SDK build, graphs and tensors of a context binary"
    inspect = commands.add_parser("inspect", help=about, description=about)
    inspect.add_argument("file", metavar="FILE", help="the context binary")
    add_timeout_flag(inspect)
    add_json_flag(inspect)
    inspect.set_defaults(run=_inspect)


def _inspect(arguments: Namespace) -> int:
    from lpaikit import native

    try:
        binary = native.inspect(arguments.file, timeout=arguments.timeout)
    except RuleError as error:
        unknown = dict.fromkeys(("backend", "backend_id", "sdk_build"))
        return report_findings([error.finding], arguments.json, **unknown, graphs=[])
    if not arguments.json:
        say(
            f"Backend: {binary.backend or 'not one that lpaikit can name'} (ID {binary.backend_id})"
        )
        say(f"SDK build: {binary.sdk_build}\n")
        for graph in binary.graphs:
            sides = (("input", graph.inputs), ("output", graph.outputs))
            rows = [{"use": use} | asdict(tensor) for use, tensors in sides for tensor in tensors]
            say_table(f"Graph {graph.name}", rows)
    return report_findings([], arguments.json, **asdict(binary))
