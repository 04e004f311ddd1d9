"""The commands for the real runtime: ``trace`` and ``doctor``."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from lpaikit._arguments import MODES
from lpaikit.cli import Commands, add_json_flag, add_timeout_flag
from lpaikit.cli._output import report_findings, say, say_table
from lpaikit.errors import InputError

_VARIABLES = ("LD_LIBRARY_PATH", "ADSP_LIBRARY_PATH", "DSP_LIBRARY_PATH")


def add_commands(commands: Commands) -> None:
    about = "check the order of an application's calls in a Saver trace"
    trace = commands.add_parser("trace", help=about, description=about)
    trace.add_argument(
        "file", metavar="FILE", help="the saver_output.c that Saver wrote, or - for standard input"
    )
    about = "htp drops LPAI's rule that a retrieved graph be finalized (default: lpai)"
    trace.add_argument("--backend", choices=("lpai", "htp"), default="lpai", help=about)

    about = "find out why the backend does not load, here or on a device"
    doctor = commands.add_parser("doctor", help=about, description=about)
    option = doctor.add_argument
    option("--library", metavar="PATH", help="the library to load (default: the SDK's backend)")
    about = "whose files must be present (default: x86, or fastrpc with --staged)"
    option("--mode", choices=MODES, help=about)
    about = "what runs the graph (default: %(default)s)"
    option("--client", choices=("qnn-net-run", "own"), default="qnn-net-run", help=about)
    option("--lpai", default="v6", metavar="vN", help="the LPAI version (default: v6)")
    option("--hexagon", default="v81", metavar="vM", help="the Hexagon version (default: v81)")
    option = doctor.add_argument_group("a device's folder, in place of this machine").add_argument
    option("--staged", metavar="DIR", help="a folder staged for pushing, or pulled back")
    about = "its path on the device (default: /data/local/tmp/ and the folder's name)"
    option("--device-dir", metavar="PATH", help=about)
    about = f"one of the device's {', '.join(_VARIABLES)}; repeat for each"
    option("--env", action="append", default=[], metavar="NAME=VALUE", help=about)
    about = "decides the DSP's default folders (default: android)"
    option("--device-os", choices=("android", "linux"), default="android", help=about)

    add_timeout_flag(doctor)
    for parser, run in ((trace, _trace), (doctor, _doctor)):
        add_json_flag(parser)
        parser.set_defaults(run=run)


def _trace(arguments: Namespace) -> int:
    from lpaikit import trace

    report = trace.check_file(arguments.file, arguments.backend)
    if not arguments.json:
        say(report.summary + "\n")
    more = {"calls": report.calls, "unmodelled": report.unmodelled, "truncated": report.truncated}
    return report_findings(report.findings, arguments.json, **more, unchecked=trace.UNCHECKED)


def _doctor(arguments: Namespace) -> int:
    from lpaikit import backends, doctor

    staged, mode = arguments.staged, arguments.mode or (arguments.staged and "fastrpc")
    if staged and (arguments.library or mode == "x86"):
        raise InputError("--staged is for a device, so it takes neither --library nor --mode x86")
    if not staged and (arguments.env or arguments.device_dir):
        raise InputError("--env and --device-dir describe a device, so they need --staged")
    choices = {name: getattr(arguments, name) for name in ("client", "lpai", "hexagon")}
    try:
        files = backends.lpai_files(mode or "x86", **choices, host=doctor.HOST)
    except ValueError as error:
        raise InputError(str(error)) from None
    if staged:
        where = arguments.device_dir or f"/data/local/tmp/{Path(staged).resolve().name}"
        variables = dict(map(_variable, arguments.env))
        report = doctor.check_staged(staged, where, variables, files, system=arguments.device_os)
        scope = f"{staged} stands for {where} in {mode} mode. Copies elsewhere on the device, "
        scope += "and signatures, are unchecked.\n"
    else:
        report = doctor.check_host(
            arguments.library, files if mode else None, timeout=arguments.timeout
        )
        scope = ""
    tables = {
        "libraries": [asdict(located) for located in report.libraries],
        "providers": [asdict(provider) for provider in report.providers],
    }
    if not arguments.json:
        rows = [row | {"path": row["path"] or "missing"} for row in tables["libraries"]]
        say_table("Libraries", rows, "name", "side", "architecture", "path")
        say_table("Providers", tables["providers"])
        if scope:
            say(scope)
    return report_findings(report.findings, arguments.json, **tables)


def _variable(setting: str) -> tuple[str, str]:
    name, equals, value = setting.partition("=")
    if name not in _VARIABLES or not equals:
        raise InputError(f"--env is {setting!r}; give NAME=VALUE for {', '.join(_VARIABLES)}")
    return name, value
