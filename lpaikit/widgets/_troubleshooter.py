"""One box for a question, a log, a config or a trace, and a guided path for those with none."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets

from lpaikit import config, trace, troubleshoot
from lpaikit._text import decode
from lpaikit.config._review import review
from lpaikit.errors import InputError
from lpaikit.widgets import _cards
from lpaikit.widgets._cards import EXAMPLES

_LIMIT = f"{troubleshoot.MAX_UPLOAD_BYTES // 10**6} MB"
_MODES = {"Not stated": None, "x86 simulator": "x86", "FastRPC": "fastrpc", "Direct": "direct"}
_PASTED = "pasted text"


def troubleshooter() -> Any:
    """Paste or upload a question, a log, configs or a Saver trace, or follow a guided path."""
    return _Troubleshooter()


class _Troubleshooter(ipywidgets.VBox):  # type: ignore[misc]
    def __init__(self) -> None:
        hint = "Describe the problem, or paste a log, a config or a Saver trace"
        self.text = ipywidgets.Textarea(placeholder=hint, rows=7, layout={"width": "auto"})
        self.upload = ipywidgets.FileUpload(description="Open files", multiple=True)
        self.mode = ipywidgets.Dropdown(description="Mode", options=_MODES)
        self.backend = ipywidgets.Dropdown(description="Rules of", options=["LPAI", "HTP"])
        self.result = ipywidgets.HTML().add_class("lpai-ts-result")
        self.guide = _Guide()
        limits = f"Up to {_LIMIT} a file, or 1 MB for a config. Open related configs together."
        if sys.platform != "emscripten":
            limits += " By default, JupyterLab silently drops an upload of over 10 MB."
        examples = [
            _button(label, partial(self._fill, example["text"]))
            for label, example in EXAMPLES.items()
        ]
        clear = _button("Clear", partial(self._fill, ""))
        super().__init__(
            [
                ipywidgets.HTML(_cards.STYLE, layout={"display": "none"}),
                _row(ipywidgets.HTML(_cards.aside("Try")), *examples),
                self.text,
                _row(self.upload, clear, ipywidgets.HTML(_cards.aside(limits))),
                _row(self.mode, self.backend),
                self.result,
                self.guide,
            ]
        )
        self.add_class("lpai-ts")
        self.text.observe(self._typed, "value")
        for control in (self.upload, self.mode, self.backend):
            control.observe(self._answer, "value")
        self._answer()

    def _fill(self, text: str) -> None:
        self.text.value, self.upload.value = text, ()

    def _typed(self, _: object) -> None:
        if self.upload.value:
            self.upload.value = ()  # the newer input counts, and this answers it
        else:
            self._answer()

    def _answer(self, _: object = None) -> None:
        inputs: list[tuple[str, str | bytes]] = [(f.name, f.content) for f in self.upload.value]
        parts, configs, traces = [], [], False
        if not inputs and (typed := self.text.value).strip():
            inputs = [(_PASTED, typed)]
            parts += [_cards.aside(e["about"]) for e in EXAMPLES.values() if e["text"] == typed]
        for name, content in inputs:
            try:
                text = _text(content)
                if trace.is_trace(text):
                    traces = True
                    report = trace.check_text(text, self.backend.value.lower(), name)
                    parts.append(_cards.traced(report, name, text))
                elif config.is_config(text) or _named_as_config(name, text):
                    configs.append((name, text))
                elif isinstance(content, str):
                    parts.append(_cards.answer(troubleshoot.ask(text)))
                else:
                    answer = troubleshoot.diagnose(bytes(content))
                    parts.append(_cards.aside(f"Read as a log: {name}") + _cards.answer(answer))
            except InputError as error:
                parts.append(_cards.refusal(name, error))
        if configs:
            parts.append(self._check(configs))
        _show(self.mode, bool(configs))
        _show(self.backend, traces)
        self.result.value = "".join(parts)

    def _check(self, configs: list[tuple[str, str]]) -> str:
        names, texts = zip(*configs, strict=True)
        try:
            reviewed = review(texts, self.mode.value, names, paths=False)
        except InputError as error:
            return _cards.refusal(", ".join(names), error)
        return _cards.checked(reviewed.findings, dict(configs), reviewed.explanation())

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        words = "The troubleshooter. Without Python running, its guided path is shown as a tree."
        bundle: dict[str, Any] = super()._repr_mimebundle_(**options)
        return bundle | {"text/html": _cards.fallback(), "text/plain": words}


class _Guide(ipywidgets.VBox):  # type: ignore[misc]
    def __init__(self) -> None:
        self.trail: list[tuple[str, str]] = []
        self.choices: list[tuple[str, str]] = []
        self.said = ipywidgets.HTML()
        self.back = _button("Back", self._go_back)
        # The same buttons serve every question, so that the keyboard's focus has somewhere to go.
        self.buttons = [
            _button("", partial(self._choose, place)).add_class("lpai-ts-choice")
            for place in range(_most_choices("start"))
        ]
        heading = ipywidgets.HTML(_cards.GUIDE_HEADING)
        super().__init__([heading, self.back, self.said, *self.buttons])
        self.add_class("lpai-ts-guide")
        self._draw()

    def _choose(self, place: int) -> None:
        self.trail += self.choices[place : place + 1]
        self._draw().focus()

    def _go_back(self) -> None:
        del self.trail[-1:]
        self._draw().focus()

    def _draw(self) -> Any:
        """Show the step at the trail's end, and give the button that comes next."""
        step = troubleshoot.guide(self.trail[-1][1] if self.trail else "start")
        said = _cards.aside(" → ".join(label for label, _ in self.trail)) if self.trail else ""
        if isinstance(step, troubleshoot.Step):
            self.choices, self.said.value = list(step.choices.items()), said + _cards.ask(step)
        else:
            self.choices, self.said.value = [], said + _cards.answer(step)
        for button, (label, _) in zip(self.buttons, self.choices, strict=False):
            button.description = label.replace("`", "")
        for place, button in enumerate(self.buttons):
            _show(button, place < len(self.choices))
        _show(self.back, bool(self.trail))
        return self.buttons[0] if self.choices else self.back


def _most_choices(name: str) -> int:
    step = troubleshoot.guide(name)
    if not isinstance(step, troubleshoot.Step):
        return 0
    return max([len(step.choices), *map(_most_choices, step.choices.values())])


def _text(content: str | bytes) -> str:
    if len(content) > troubleshoot.MAX_UPLOAD_BYTES:
        raise InputError(
            f"it is over this page's limit of {_LIMIT}. Paste the lines around the failure, "
            "or run: lpaikit diagnose FILE"
        )
    return content if isinstance(content, str) else decode(bytes(content))


def _named_as_config(name: str, text: str) -> bool:
    """An empty config, or one that is no JSON at all, has only its name to go by."""
    return name.endswith(".conf") or (name.endswith(".json") and not text.strip())


def _button(label: str, action: Callable[[], None]) -> Any:
    button = ipywidgets.Button(description=label)
    button.on_click(lambda _: action())
    return button


def _row(*children: Any) -> Any:
    return ipywidgets.HBox(children, layout={"flex_flow": "row wrap", "align_items": "center"})


def _show(widget: Any, shown: bool) -> None:
    widget.layout.display = None if shown else "none"
