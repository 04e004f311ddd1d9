"""Users' bytes in, harmless text out."""

import re
import sys
from pathlib import Path
from typing import BinaryIO

import webencodings

from lpaikit.errors import InputError

STDIN = Path("-")

# Colour and cursor codes; window titles and hyperlinks. Bounded, so that a scan stays linear.
ESCAPE_CODES = re.compile(r"\x1b\[[0-?]{0,64}[ -/]?[@-~]|\x1b\][^\x07\x1b\n]{0,512}(?:\x07|\x1b\\)")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Drop colour codes, and spell out whatever else could steer a terminal."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], ESCAPE_CODES.sub("", text))


def decode(data: bytes) -> str:
    """UTF-8, or whatever a byte-order mark names."""
    text: str = webencodings.decode(data, "utf-8")[0]
    return text


def input_name(path: Path) -> str:
    """What to call a file in a report."""
    return "<stdin>" if path == STDIN else str(path)


def open_input(path: Path) -> BinaryIO:
    """A file, or standard input for ``-``."""
    if path == STDIN:
        if sys.stdin is None:
            raise InputError("standard input is closed; give a file")
        return sys.stdin.buffer
    if path.is_dir():
        raise InputError(f"{path} is a folder; give a file")
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def open_regular(path: Path) -> BinaryIO:
    """For a reader that needs the file's size, or opens it again."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise InputError(f"{path} is a pipe or a device; give a file")
    return open_input(path)


def read_limited(path: Path, limit: int) -> bytes:
    with open_input(path) as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"{input_name(path)} is over the limit of {limit:,} bytes")
    return data
