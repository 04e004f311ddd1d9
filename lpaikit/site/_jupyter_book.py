"""Jupyter Book in a child process. A failure ends with its cause, not with three tracebacks."""

import re
import sys
import textwrap
import traceback

CAUSE_FOLLOWS = "\nThe cause:\n"


def _main(stage: str) -> None:
    from jupyter_book.cli.main import main

    try:
        main(["build", "-W", "--keep-going", stage])
    except RuntimeError as error:
        traceback.print_exc()
        sys.exit(CAUSE_FOLLOWS + _describe(error.__cause__ or error))


def _describe(error: BaseException) -> str:
    from nbclient.exceptions import CellExecutionError

    if isinstance(cell := error.__cause__, CellExecutionError):
        code = textwrap.indent(cell.traceback.split("-" * 18)[1].strip("\n"), "    ")
        return f"This cell of {error} failed:\n{code}\n{cell.ename}: {cell.evalue}"
    message = re.sub(r"\s*={20,}\s*", "", str(error))  # Jupyter Book's ruled box
    return f"{getattr(error, 'category', type(error).__name__)}: {message}"


if __name__ == "__main__":
    _main(sys.argv[1])
