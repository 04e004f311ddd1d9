"""Results as a notebook shows them: HTML for the reader, and the same facts as plain text."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields
from html import escape
from typing import Any

from lpaikit.findings import Finding, RuleError

__all__ = ["caught", "findings", "table"]


@dataclass(frozen=True, repr=False)
class Shown:
    html: str
    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return self.html


def table(rows: Iterable[Any], *columns: str) -> Shown:
    """Dictionaries or dataclasses as a table, with all their columns or those that you name."""
    records = list(rows)
    if not records:
        return Shown("<p>Nothing to show.</p>", "Nothing to show.")
    first = records[0]
    keys = columns or (
        list(first) if isinstance(first, Mapping) else [f.name for f in fields(first)]
    )
    values = (
        [r[key] if isinstance(r, Mapping) else getattr(r, key) for r in records] for key in keys
    )
    body = [list(row) for row in zip(*map(_column, values), strict=True)]
    grid = [list(keys), *body]
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    text = "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in grid)
    head = "".join(f'<th scope="col" style="text-align:left">{escape(key)}</th>' for key in keys)
    cells = ("".join(f'<td style="text-align:left">{escape(c)}</td>' for c in row) for row in body)
    return Shown(
        '<div class="lpai-table" style="overflow-x:auto" tabindex="0">'
        f"<table><thead><tr>{head}</tr></thead>"
        f"<tbody>{''.join(f'<tr>{row}</tr>' for row in cells)}</tbody></table></div>",
        text,
    )


def findings(found: Iterable[Finding]) -> None:
    """Print each finding, or say that there is none."""
    print("\n".join(map(str, found)) or "No findings.")


@contextmanager
def caught() -> Iterator[None]:
    """Run code that is meant to fail, and print the diagnostic instead of a traceback."""
    try:
        yield
    except RuleError as error:
        print(error.finding)
    except ValueError as error:
        print(f"{type(error).__name__}: {error}")
    else:
        print("No rule was broken.")


def _column(values: list[Any]) -> list[str]:
    """Error numbers stay as a log has them; sizes get commas, all the way down their column."""
    grouped = any(type(value) is int and abs(value) >= 100_000 for value in values)
    return [f"{v:,}" if grouped and type(v) is int else _cell(v) for v in values]


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.4g}"
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value))
    if isinstance(value, Finding):
        return value.id
    return "" if value is None else str(value)
