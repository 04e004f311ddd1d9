"""Exercises that mark themselves, in a notebook and in the browser."""

import pkgutil
import tomllib
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from lpaikit import knowledge
from lpaikit.exercises._marking import MARKERS, Wrong
from lpaikit.exercises._verdict import Verdict

__all__ = ["Verdict", "check"]


def check(exercise: str, answer: object) -> Verdict:
    """Mark an answer. Whatever the answer does, this returns a verdict and does not raise."""
    texts = catalogue()
    if not isinstance(exercise, str) or exercise not in texts:
        return Verdict(str(exercise), False, f"No exercise is called {exercise!r}.")
    text = texts[exercise]
    passed, message, rule = False, text["passed"], ""
    try:
        MARKERS[exercise](answer)
        passed = True
    except Wrong as wrong:
        message, rule = str(wrong), wrong.rule
        if rule:
            message += f"\nRule: {rule} ({knowledge.load().rules[rule].title})"
    except (Exception, SystemExit) as error:
        message = f"The answer could not be marked. {type(error).__name__}: {error}"
    return Verdict(exercise, passed, message, rule, tuple(text["hints"]), text["solution"].strip())


@cache
def catalogue() -> dict[str, dict[str, Any]]:
    """Each exercise's ``passed``, ``hints`` and ``solution``, from the TOML beside its marker."""
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    files = sorted(Path(__file__).parent.glob("*.toml"))
    return {name: text for f in files for name, text in tomllib.loads(f.read_text("utf-8")).items()}
