"""The troubleshooter's guided path, for a reader who has no words for the fault yet."""

from collections.abc import Callable, Mapping
from functools import partial

import ipywidgets

from lpaikit import troubleshoot
from lpaikit.errors import InputError
from lpaikit.widgets import _cards
from lpaikit.widgets._controls import button, show
from lpaikit.widgets._page import Address

_START = "start"
_NONE = ("None of these", "none")


class GuidedPath(ipywidgets.VBox):  # type: ignore[misc]
    """The trail of choices so far, and the step at its end.

    Steps take turns on two panels. A click that arrives late, as the second of a double click
    does, is then a click on the hidden panel, and answers nothing.
    """

    def __init__(self) -> None:
        self.trail: list[tuple[str, str]] = []
        self._panels = [_Panel(self._choose, self._go_back) for _ in range(2)]
        self.address = Address("guide", self._restore)
        super().__init__([ipywidgets.HTML(_cards.GUIDE_HEADING), *self._panels, self.address])
        self.add_class("lpai-ts-guide")
        self._draw()

    @property
    def panel(self) -> "_Panel":
        """The panel that is showing."""
        return self._panels[len(self.trail) % 2]

    def _choose(self, choice: tuple[str, str]) -> None:
        self.trail.append(choice)
        self._draw()
        self.panel.take_focus()

    def _go_back(self) -> None:
        del self.trail[-1:]
        self._draw()
        self.panel.take_focus()

    def _restore(self, state: Mapping[str, str]) -> None:
        try:
            trail = troubleshoot.trail(state.get("step", _START))
        except InputError:
            return
        self.trail = [*trail, _NONE] if state.get("fits") == "none" else trail
        self._draw()

    def _draw(self) -> None:
        for panel in self._panels:
            if panel is not self.panel:
                panel.hide()
        self.panel.draw(self.trail)
        steps = [choice[1] for choice in self.trail if choice != _NONE]
        state = {"step": steps[-1]} if steps else {}
        self.address.keep(state | {"fits": "none"} if _NONE in self.trail else state)


class _Panel(ipywidgets.VBox):  # type: ignore[misc]
    """One step. Its buttons are kept from step to step, so that focus has somewhere to go."""

    def __init__(
        self, choose: Callable[[tuple[str, str]], None], go_back: Callable[[], None]
    ) -> None:
        self._choose, self._go_back = choose, go_back
        self._choices: list[tuple[str, str]] = []
        self._can_go_back = False
        self.said = ipywidgets.HTML()
        self.back = button("Back", self._back_clicked)
        self.buttons = [
            button("", partial(self._clicked, place)).add_class("lpai-ts-choice")
            for place in range(_most_choices(_START) + 1)
        ]
        super().__init__([self.back, self.said, *self.buttons])
        self.add_class("lpai-ts-step")

    def draw(self, trail: list[tuple[str, str]]) -> None:
        step = troubleshoot.guide(trail[-1][1] if trail else _START)
        said = _cards.aside(" → ".join(label for label, _ in trail)) if trail else ""
        if isinstance(step, troubleshoot.Step):
            self._choices = [*step.choices.items(), _NONE]
            said += _cards.ask(step)
        else:
            self._choices = []
            said += _cards.NOTHING_FITS if trail[-1] == _NONE else ""
            said += _cards.answer(step)
        self.said.value, self._can_go_back = said, bool(trail)
        for place, choice in enumerate(self.buttons):
            offered = place < len(self._choices)
            choice.description = self._choices[place][0].replace("`", "") if offered else ""
            show(choice, offered)
        show(self.back, self._can_go_back)
        show(self, True)

    def hide(self) -> None:
        self._choices, self._can_go_back, self.said.value = [], False, ""
        show(self, False)

    def take_focus(self) -> None:
        (self.buttons[0] if self._choices else self.back).focus()

    def _clicked(self, place: int) -> None:
        if place < len(self._choices):
            self._choose(self._choices[place])

    def _back_clicked(self) -> None:
        if self._can_go_back:
            self._go_back()


def _most_choices(name: str) -> int:
    step = troubleshoot.guide(name)
    if not isinstance(step, troubleshoot.Step):
        return 0
    return max([len(step.choices), *map(_most_choices, step.choices.values())])
