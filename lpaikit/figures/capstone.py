"""The capstone's picture."""

from matplotlib.figure import Figure

from lpaikit.figures._style import BLUE, GREY, arrow, box, canvas, picture

_STAGES = (
    (
        "1. Does it load?",
        "search paths,\nthe right copy of each file",
        "backends.search\nlpaikit doctor",
    ),
    (
        "2. Is it right?",
        "lifetimes, alignment, memory,\nwaiting, teardown",
        "a lenient Runtime\nlpaikit trace",
    ),
    (
        "3. Is it on time?",
        "cores, the frame,\nthe window, the clock",
        "config.check\nlpaikit check",
    ),
)


@picture(2.5)
def route(figure: Figure) -> str:
    axes = canvas(figure, 100, 36)
    for index, (question, suspects, tools) in enumerate(_STAGES):
        left = 10 + index * 31
        box(axes, left, 1, 27, 8, question, BLUE)
        axes.text(left + 13.5, 16, suspects, ha="center", va="center", fontsize=9)
        box(axes, left, 23, 27, 11, tools, GREY)
        if index:
            arrow(axes, (left - 4, 5), (left, 5))
    for height, label in ((5, "Ask"), (16, "Suspect"), (28.5, "Use")):
        axes.text(0, height, label, va="center", fontsize=9, weight="bold")
    return "Three questions, in order. " + " ".join(question for question, _, _ in _STAGES)
