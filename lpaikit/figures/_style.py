"""One look for every figure: inline SVG whose ink follows the page, light or dark."""

import io
import logging
from collections.abc import Callable
from functools import wraps
from html import escape
from typing import Concatenate, ParamSpec

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.typing import RcKeyType

from lpaikit._colours import BLUE, GREEN, GREY, ORANGE, RED
from lpaikit.show import Shown

# A figure takes all of its look from here.
__all__ = [
    "BLUE",
    "GREEN",
    "GREY",
    "INK",
    "ORANGE",
    "RED",
    "TINT",
    "arrow",
    "box",
    "canvas",
    "picture",
]

INK = "#010203"  # becomes currentColor in the SVG
TINT = 0.25  # the opacity of a fill that has text on it

_STYLE: dict[RcKeyType, object] = {
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "font.size": 10,
    "hatch.color": GREY,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "lpaikit",
    "text.color": INK,
    "xtick.color": INK,
    "ytick.color": INK,
}
# On a new machine the first import says that it builds a font cache; that is no lesson output.
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)

P = ParamSpec("P")


def picture(height: float) -> Callable[[Callable[Concatenate[Figure, P], str]], Callable[P, Shown]]:
    """Decorate ``draw(figure, ...)``, which returns what it drew in words and key numbers."""

    def decorate(draw: Callable[Concatenate[Figure, P], str]) -> Callable[P, Shown]:
        @wraps(draw)
        def render(*args: P.args, **kwargs: P.kwargs) -> Shown:
            file = io.StringIO()
            with matplotlib.rc_context(_STYLE):
                figure = Figure(figsize=(7, height), layout="constrained")
                words = draw(figure, *args, **kwargs)
                bare = dict.fromkeys(("Creator", "Date", "Format", "Type"))
                figure.savefig(file, format="svg", transparent=True, metadata=bare)
            drawing = file.getvalue().partition("<svg")[2].replace(INK, "currentColor")
            # matplotlib's "*" rule would restyle every other drawing on the page.
            drawing = drawing.replace("*{stroke-linejoin", ".lpai-figure *{stroke-linejoin")
            return Shown(
                '<div class="lpai-figure" style="overflow-x:auto" tabindex="0">'
                f'<svg role="img" aria-label="{escape(words)}" '
                f'style="width:100%;min-width:480px;max-width:700px;height:auto"{drawing}</div>',
                words,
            )

        return render

    return decorate


def canvas(figure: Figure, width: float, height: float) -> Axes:
    """Bare axes for a diagram, with the origin at the top left."""
    axes = figure.add_subplot(xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    return axes


def box(
    axes: Axes, x: float, y: float, width: float, height: float, text: str, colour: str
) -> None:
    axes.bar(
        x, height, width, y, align="edge", color=(colour, TINT), edgecolor=colour, clip_on=False
    )
    axes.text(x + width / 2, y + height / 2, text, ha="center", va="center", fontsize=9)


def arrow(axes: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    axes.annotate("", end, start, arrowprops={"arrowstyle": "-|>", "color": INK})
