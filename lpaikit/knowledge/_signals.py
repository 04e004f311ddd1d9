"""The small language in which a knowledge file describes a log line.

A signal is a phrase. Case, spacing and punctuation do not count. ``...`` stands for a gap, ``*``
for the rest of a word or file name, and ``{a|b}`` for either. Unlike a regular expression it can
be pasted from a log, and it cannot make a scan slow.
"""

import re
from itertools import product
from math import prod

_MAX_PHRASES = 200


def check(signal: str) -> None:
    if re.search(r"\\[dswb][+*]|\.[*+]|\[\^|\(\?", signal):
        problem = "is a regular expression; write a phrase, with ... for a gap"
    elif re.search(r"[{}]", re.sub(r"\{[^{}]*\}", "", signal)):
        problem = "has an unpaired or nested brace"
    elif prod(map(len, _parts(signal))) > _MAX_PHRASES or signal.count("...") > 2:
        problem = f"has over {_MAX_PHRASES} wordings or over 2 gaps; split it"
    elif not all(re.search("[A-Za-z]{3}", phrase) for phrase in phrases(signal)):
        problem = "needs a word of three letters or more"
    else:
        return
    raise ValueError(f"{signal!r} {problem}")


def phrases(signal: str) -> list[str]:
    """Every wording that the braces allow."""
    return ["".join(choice) for choice in product(*_parts(signal))]


def _parts(signal: str) -> list[list[str]]:
    parts = re.split(r"\{([^{}]*)\}", signal)
    return [part.split("|") if index % 2 else [part] for index, part in enumerate(parts)]
