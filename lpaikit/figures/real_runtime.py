"""The picture of the lesson on the real runtime."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from lpaikit.figures._style import BLUE, GREEN, GREY, RED, arrow, box, canvas, picture
from lpaikit.native import Call


@picture(3.1)
def late_error(figure: Figure, calls: Sequence[Call]) -> str:
    """How long each handle lived, above what HTP returned for each call."""
    names = [call.call.split()[0] for call in calls]
    cause = names.index("QnnBackend_free")
    loaded, freed = names.index("QnnContext_createFromBinary"), names.index("QnnContext_free")
    symptom = next(index for index, call in enumerate(calls) if call.code)
    axes = canvas(figure, len(calls) + 0.8, 5.4)
    for y, label in ((1.6, "Backend"), (2.4, "Context"), (3.4, "HTP returns")):
        axes.text(0.8, y, label, ha="right", va="center", fontsize=9)
    for x, (name, call) in enumerate(zip(names, calls, strict=True), 1):
        axes.text(x + 0.4, 0.6, name.replace("_", "_\n"), ha="center", va="center", fontsize=8.5)
        box(axes, x + 0.1, 3.1, 0.6, 0.6, str(call.code), RED if call.code else GREEN)
    box(axes, 1.4, 1.3, cause, 0.6, "live", BLUE)
    box(axes, loaded + 1.4, 2.1, cause - loaded, 0.6, "live", BLUE)
    box(axes, cause + 1.4, 2.1, freed - cause, 0.6, "no backend", GREY)
    for index, words in ((cause, "the mistake"), (symptom, "the error")):
        arrow(axes, (index + 1.4, 4.6), (index + 1.4, 3.8))
        axes.text(index + 1.4, 4.95, words, ha="center", va="center", fontsize=9)
    return (
        f"{names[cause]} returns {calls[cause].code} although the context is live. "
        f"The error, {calls[symptom].code}, comes later, from {names[symptom]}."
    )
