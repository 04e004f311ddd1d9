"""The mark that an exercise gets, with its hints and its folded solution."""

from dataclasses import dataclass
from html import escape

from lpaikit._text import printable


@dataclass(frozen=True, repr=False)
class Verdict:
    """Whether an answer passed and, if not, the input that it failed on and the rule it broke."""

    exercise: str
    passed: bool
    message: str
    rule: str = ""
    hints: tuple[str, ...] = ()
    solution: str = ""

    def __repr__(self) -> str:
        return printable(f"{'Passed' if self.passed else 'Not yet'}. {self.message}")

    def _repr_html_(self) -> str:
        # Each hint holds the next one, so they open one at a time without any script.
        hints = ""
        for number, hint in reversed(list(enumerate(self.hints, 1))):
            hints = _folded(f"Hint {number} of {len(self.hints)}", f"<p>{escape(hint)}</p>{hints}")
        solution = (
            _folded("Solution", f"<pre>{escape(self.solution)}</pre>") if self.solution else ""
        )
        message = escape(self.message)
        if self.rule:  # the site turns .md into .html, as it does for the lessons' own links
            rule = escape(self.rule)
            link = f'<a href="../book/rules/{rule}.md">{rule}</a>'
            message = message.replace(f"\nRule: {rule} ", f"\nRule: {link} ")
        mark = "✓ Passed." if self.passed else "✗ Not yet."
        return (
            f'<div class="lpai-verdict" data-passed="{str(self.passed).lower()}">'
            f'<p style="white-space:pre-wrap"><strong>{mark}</strong> {message}</p>'
            f"{'' if self.passed else hints}{solution}</div>"
        )


def _folded(summary: str, html: str) -> str:
    return f"<details><summary>{summary}</summary>{html}</details>"
