"""Tell a text from a file that only happens to decode."""

import re

from lpaikit.errors import InputError

_NOT_TEXT = re.compile(r"\x00{1,16}|[\x01-\x06\x0e-\x1a]")


def refuse_binary(text: str, name: str = "this") -> None:
    """Raise ``InputError`` if the start of a text shows that it is none."""
    start = text[:8192]
    # A log may hold a few stray bytes, or a run of zeros from a power cut.
    if len(_NOT_TEXT.findall(start)) > max(4, len(start) / 50):
        raise InputError(
            f"{name} is a binary file, or holds UTF-16 with no byte-order mark at its start; "
            "give a text log in one encoding"
        )
