"""Build the site in a scratch folder, and only then bring the output folder up to date."""

import itertools
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from lpaikit import knowledge
from lpaikit._folder import ManagedFolder
from lpaikit._text import ESCAPE_CODES
from lpaikit.errors import InputError
from lpaikit.site import _jupyter_book, _layout, pages

_LESSON = re.compile(r"([^/\\]+\.ipynb): Executing notebook")
_LONG_STEP = re.compile(r"Fetching |Starting the browser's Python")
_WARNING = re.compile(r"^.*\b(?:WARNING|ERROR|CRITICAL): .*", re.M)
_LINES_OF_CAUSE = 20


class BuildError(Exception):
    """The book did not build. The message gives the cause and names the whole log."""


def build(source: Path, out: Path, progress: Callable[[str], None]) -> list[Path]:
    """Return the files, in either folder, that were left as the user has them."""
    if not (source / "_toc.yml").is_file():
        raise InputError(f"{source} has no _toc.yml; give a folder that 'lpaikit lab' made")
    if _layout.holds(source, out):
        raise InputError(f"{out} is among the book's sources; give another folder")
    site = ManagedFolder(out, "site")
    own = source / knowledge.TEAM_FILE
    team = own if own.exists() else knowledge.team_file()
    knowledge.load(team)  # here a mistake is reported at once, under the file's real name
    files = _layout.content(source) | _layout.machinery()
    if team:
        files[knowledge.TEAM_FILE] = team.read_bytes()
    with tempfile.TemporaryDirectory(prefix="lpaikit-") as scratch:
        stage = Path(scratch).resolve()
        ManagedFolder(stage, "stage").update(files)
        kept = [source / name for name in pages.write(stage)]
        _run_jupyter_book(stage, source, progress)
        html = stage / "_build" / "html"
        paths = [path for path in html.rglob("*") if path.is_file()]
        built = {path.relative_to(html).as_posix(): path.read_bytes() for path in paths}
    return kept + [out / name for name in site.update(built)]


def _run_jupyter_book(stage: Path, source: Path, progress: Callable[[str], None]) -> None:
    team = stage / knowledge.TEAM_FILE
    variables = {
        knowledge.TEAM_VARIABLE: str(team) if team.exists() else "",
        "JUPYTER_PREFER_ENV_PATH": "1",  # this environment's kernel, not the user's python3
        "PYTHONUNBUFFERED": "1",
        "PYTHONUTF8": "1",
    }
    command = [sys.executable, "-P", "-m", _jupyter_book.__name__, str(stage)]
    lines, total, count = [], len(list(stage.glob("*/*.ipynb"))), itertools.count(1)
    progress("Starting Jupyter Book")
    with subprocess.Popen(
        command,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as child:
        for line in child.stdout or ():
            lines.append(ESCAPE_CODES.sub("", line).replace(str(stage), str(source)))
            if lesson := _LESSON.search(line):
                progress(f"[{next(count)}/{total}] Running {lesson[1]}")
            elif _LONG_STEP.match(lines[-1]):
                progress(lines[-1].strip())
            elif "preparing documents" in line:
                progress("Writing the pages")
    if child.returncode:
        log = "".join(lines)
        with tempfile.NamedTemporaryFile(prefix="lpaikit-", suffix=".log", delete=False) as file:
            file.write(log.encode())
        raise BuildError(f"{_cause(log)}\nThe whole log is {file.name}")


def _cause(log: str) -> str:
    stated = log.partition(_jupyter_book.CAUSE_FOLLOWS)[2].strip().splitlines()
    lines = stated or _WARNING.findall(log) or log.splitlines()[-_LINES_OF_CAUSE:]
    if len(lines) > _LINES_OF_CAUSE:
        lines[_LINES_OF_CAUSE // 2 : -_LINES_OF_CAUSE // 2] = ["..."]
    return "\n".join(lines)
