"""One box for a question, a log, a config or a trace, and a guided path for those with none."""

import io
import sys
from collections.abc import Mapping
from functools import partial
from typing import Any

import ipywidgets

from lpaikit.errors import InputError
from lpaikit.troubleshoot import MAX_UPLOAD_BYTES, intake
from lpaikit.widgets import _cards
from lpaikit.widgets._cards import EXAMPLES
from lpaikit.widgets._controls import button, show
from lpaikit.widgets._guided_path import GuidedPath
from lpaikit.widgets._page import Copyable, live_region

_LIMIT = f"{MAX_UPLOAD_BYTES // 10**6} MB"
_TOO_LARGE = (
    f"It is over this page's limit of {_LIMIT}. Paste the lines around the failure, "
    "or run: lpaikit diagnose FILE"
)
_MODES = {"Not stated": "", "x86 simulator": "x86", "FastRPC": "fastrpc", "Direct": "direct"}


class Troubleshooter(ipywidgets.VBox):  # type: ignore[misc]
    def __init__(self) -> None:
        hint = "Describe the problem, or paste a log, a config, a Saver trace or all of them"
        self.text = ipywidgets.Textarea(placeholder=hint, rows=7, layout={"width": "auto"})
        self.upload = ipywidgets.FileUpload(description="Open files", multiple=True)
        self.remove = button("Remove files", self._remove_files)
        self.mode = ipywidgets.Dropdown(description="Mode", options=_MODES)
        self.backend = ipywidgets.Dropdown(description="Rules of", options=["LPAI", "HTP"])
        self.said = live_region()
        self.result = ipywidgets.HTML().add_class("lpai-ts-result")
        self.report = Copyable()
        self.guide = GuidedPath()
        limits = f"Up to {_LIMIT} a file, after unpacking .gz or .zip. Open related files together."
        if sys.platform != "emscripten":
            limits += " By default, JupyterLab silently drops an upload of over 10 MB."
        examples = [
            button(label, partial(self._fill, example["text"]))
            for label, example in EXAMPLES.items()
        ]
        clear = button("Clear", partial(self._fill, ""))
        super().__init__(
            [
                ipywidgets.HTML(_cards.STYLE, layout={"display": "none"}),
                _row(ipywidgets.HTML(_cards.aside("Try")), *examples),
                self.text,
                _row(self.upload, self.remove, clear, ipywidgets.HTML(_cards.aside(limits))),
                _row(self.mode, self.backend),
                self.said,
                self.result,
                self.report,
                self.guide,
            ]
        )
        self.add_class("lpai-ts")
        for control in (self.text, self.upload, self.mode, self.backend):
            control.observe(self._answer, "value")
        self.upload.on_msg(self._refused_by_the_page)
        self._answer()

    def _fill(self, text: str) -> None:
        self.upload.value, self.text.value = (), text
        self._answer()

    def _remove_files(self) -> None:
        self.upload.value = ()

    def _refused_by_the_page(self, _widget: object, message: Mapping[str, str], _: object) -> None:
        """The site turns an oversized file away unread. The files before it go too."""
        if "refused" in message:
            self._remove_files()
            self._show(intake.Reading(refused={message["refused"]: _TOO_LARGE}))

    def _answer(self, _: object = None) -> None:
        typed = self.text.value
        sizes = {intake.PASTED: len(typed)} | {f.name: len(f.content) for f in self.upload.value}
        too_large = {name: _TOO_LARGE for name, size in sizes.items() if size > MAX_UPLOAD_BYTES}
        text = "" if intake.PASTED in too_large else typed
        files = [
            (file.name, io.BytesIO(file.content))
            for file in self.upload.value
            if file.name not in too_large
        ]
        reading = self._read(text, files) if text.strip() or files else intake.Reading()
        reading.refused |= too_large
        about = [example["about"] for example in EXAMPLES.values() if example["text"] == typed]
        self._show(reading, "".join(map(_cards.aside, about)))

    def _read(self, text: str, files: list[tuple[str, io.BytesIO]]) -> intake.Reading:
        mode, backend = self.mode.value or None, self.backend.value.lower()
        try:
            return intake.read(text, files, mode=mode, backend=backend, limit=MAX_UPLOAD_BYTES)
        except InputError as error:
            names = ", ".join(name for name, _ in files) or intake.PASTED
            return intake.Reading(refused={names: str(error)})

    def _show(self, reading: intake.Reading, preface: str = "") -> None:
        show(self.remove, bool(self.upload.value))
        show(self.mode, bool(reading.configs))
        show(self.backend, bool(reading.traces))
        self.result.value = preface + _cards.reading(reading)
        self.said.value = _cards.headline(reading)
        self.report.show("Report for a ticket", reading.ticket())

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        words = "The troubleshooter. Without Python running, its guided path is shown as a tree."
        bundle: dict[str, Any] = super()._repr_mimebundle_(**options)
        return bundle | {"text/html": _cards.fallback(), "text/plain": words}


def _row(*children: Any) -> Any:
    return ipywidgets.HBox(children, layout={"flex_flow": "row wrap", "align_items": "center"})
