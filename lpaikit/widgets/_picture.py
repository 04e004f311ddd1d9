"""A small SVG drawing. Across is in per cent and down in pixels, so text never shrinks."""

import textwrap
from html import escape
from typing import Literal

from lpaikit._colours import GREY

Fill = Literal["tint", "none", "stripes"]
_PHONE_LETTERS = 46  # how many fit across the narrowest screen
_THINNEST_BAR = 0.2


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
        if x < half:
            self.text(x, words, down, "start")
        elif x > 100 - half:
            self.text(x, words, down, "end")
        else:
            self.text(x, words, down, "middle")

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
        *wordings: str,
        fill: Fill = "tint",
        down: float = 0,
        height: float = 22,
    ) -> None:
        """A box, with the first of the wordings that fits in it on a phone."""
        top, width = self.y + down, max(right - left, _THINNEST_BAR)
        opacity = 0.3 if fill == "tint" else 0
        self._parts.append(
            f'<rect x="{left:.2f}%" y="{top:.1f}" width="{width:.2f}%" height="{height:.1f}" '
            f'rx="2" stroke="{colour}" fill="{colour}" fill-opacity="{opacity}"/>'
        )
        if fill == "stripes":
            middle = down + height / 2
            self._line(left, right, middle, middle, colour, height, "1 4")
        fitting = [words for words in wordings if len(words) / _PHONE_LETTERS <= width / 100]
        if fitting:
            self.text(left + width / 2, fitting[0], down + height / 2 + 4.5, "middle")

    def upright(self, x: float, top: float, bottom: float, *, faint: bool = False) -> None:
        colour, width = (GREY, 1) if faint else ("currentColor", 2)
        self._line(x, x, top, bottom, colour, width)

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
