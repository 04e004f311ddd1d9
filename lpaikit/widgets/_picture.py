"""A small SVG drawing. Across is in per cent and down in pixels, so text never shrinks."""

import textwrap
from html import escape

# The figures' mid-tones, which suit light and dark pages. Text is always currentColor.
BLUE, ORANGE, GREEN, RED, GREY = "#3b86d1", "#c9740a", "#2a9467", "#dd5050", "#868e96"
_PHONE_LETTERS = 46  # how many fit across the narrowest screen


class Picture:
    """Drawn from the top down: ``y`` is the top of the current row."""

    def __init__(self) -> None:
        self.y = 0.0
        self._parts: list[str] = []

    def text(self, x: float, words: str, down: float = 14, anchor: str = "start") -> None:
        self._parts.append(
            f'<text x="{x:.2f}%" y="{self.y + down:.0f}" text-anchor="{anchor}">'
            f"{escape(words)}</text>"
        )

    def label(self, x: float, words: str, down: float = 14) -> None:
        """Text centred on ``x``, or as near to that as the edges allow."""
        half = 50 * len(words) / _PHONE_LETTERS
        self.text(x, words, down, "start" if x < half else "end" if x > 100 - half else "middle")

    def caption(self, words: str, style: str = "") -> None:
        """A row of text, wrapped for a phone."""
        self._parts.append(f'<g class="{style}">')
        for line in textwrap.wrap(words, _PHONE_LETTERS):
            self.text(0, line)
            self.y += 17
        self._parts.append("</g>")
        self.y += 3

    def bar(
        self,
        left: float,
        right: float,
        colour: str,
        words: str = "",
        *,
        fill: str = "tint",
        down: float = 0,
        height: float = 22,
    ) -> None:
        """A box whose ``fill`` is "tint", "none" or "stripes", with its words if they fit."""
        top, width = self.y + down, max(right - left, 0.2)
        self._parts.append(
            f'<rect x="{left:.2f}%" y="{top:.1f}" width="{width:.2f}%" height="{height:.1f}" '
            f'rx="2" stroke="{colour}" fill="{colour}" fill-opacity="{0.3 * (fill == "tint")}"/>'
        )
        if fill == "stripes":
            middle = down + height / 2
            self._line(left, right, middle, middle, colour, height, "1 4")
        if words and len(words) / _PHONE_LETTERS <= width / 100:
            self.text(left + width / 2, words, down + height / 2 + 4.5, "middle")

    def upright(self, x: float, top: float, bottom: float, *, faint: bool = False) -> None:
        self._line(x, x, top, bottom, *((GREY, 1) if faint else ("currentColor", 2)))

    def level(self, left: float, right: float, down: float, dashes: str = "none") -> None:
        self._line(left, right, down, down, "currentColor", 1.5, dashes)

    def svg(self, meaning: str) -> str:
        return (
            f'<svg class="lpai-x-picture" role="img" aria-label="{escape(meaning)}" width="100%" '
            f'height="{self.y:.0f}" fill="currentColor">{"".join(self._parts)}</svg>'
        )

    def _line(
        self,
        left: float,
        right: float,
        top: float,
        bottom: float,
        colour: str,
        width: float,
        dashes: str = "none",
    ) -> None:
        self._parts.append(
            f'<line x1="{left:.2f}%" x2="{right:.2f}%" y1="{self.y + top:.1f}" '
            f'y2="{self.y + bottom:.1f}" stroke="{colour}" stroke-width="{width:.1f}" '
            f'stroke-dasharray="{dashes}"/>'
        )


def number(value: float) -> str:
    """Three significant figures or all the whole ones, and never an exponent."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}" if value >= 0.001 else "under 0.001"
