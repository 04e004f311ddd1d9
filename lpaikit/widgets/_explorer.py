"""What the explorers share: controls above, and below them one view that a change redraws."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import ipywidgets

from lpaikit.errors import InputError
from lpaikit.findings import Finding
from lpaikit.perf import Profile
from lpaikit.widgets._picture import Picture

_STYLE = f"<style>{Path(__file__).with_name('explorers.css').read_text('utf-8')}</style>"
Values = SimpleNamespace  # each control's value, under the control's name


@dataclass(frozen=True)
class View:
    picture: Picture
    sentence: str
    findings: Sequence[Finding] = ()
    take_away: str = ""
    take_away_title: str = "To take away, for lpaiParams.conf"

    def html(self) -> str:
        parts = [self.picture.svg(self.sentence)]
        parts.append(f'<p class="lpai-x-sentence">{escape(self.sentence)}</p>')
        parts += [
            f'<p class="lpai-x-finding lpai-x-{found.severity}"><b>{found.severity}</b> '
            f'<a href="../book/rules/{found.id}.md">{found.id}</a><br>{escape(found.message)}'
            f"<br><b>Fix:</b> {escape(found.fix)}</p>"
            for found in self.findings
        ]
        if self.take_away:
            # The attribute keeps JupyterLab from taking Ctrl+A for itself.
            parts.append(
                f'<label class="lpai-x-take-away">{self.take_away_title}<textarea readonly '
                f'data-lm-suppress-shortcuts="true" rows="{len(self.take_away.splitlines())}">'
                f"{escape(self.take_away)}</textarea></label>"
            )
        return "".join(parts)


class Explorer(ipywidgets.VBox):  # type: ignore[misc]
    """``draw`` makes a view from the values of the settings and of the hardware figures."""

    def __init__(
        self,
        draw: Callable[[Values], View],
        settings: Mapping[str, Any],
        figures: Mapping[str, Any] | None = None,
    ) -> None:
        self._draw, self._settings = draw, settings
        self.controls = {**settings, **(figures or {})}
        self.output = ipywidgets.HTML().add_class("lpai-x-view")
        rows = [ipywidgets.HTML(_STYLE, layout={"display": "none"}), _grid(settings)]
        if figures:
            # A checkbox, because an accordion does not answer to the keyboard.
            unfold, folded = tick("Change the hardware figures"), _grid(figures)
            folded.layout.display = "none"
            unfold.observe(
                lambda now: setattr(folded.layout, "display", None if now.new else "none"), "value"
            )
            rows += [unfold.add_class("lpai-x-unfold"), folded]
        super().__init__([*rows, self.output])
        self.add_class("lpai-x")
        for name, control in self.controls.items():
            control.add_class(f"lpai-x-control-{name}")
            if isinstance(control, ipywidgets.Button):
                control.on_click(self._redraw)
            else:
                control.observe(self._redraw, "value")
        self._redraw()

    def _redraw(self, _: object = None) -> None:
        values = {name: getattr(control, "value", None) for name, control in self.controls.items()}
        try:
            self.view = self._draw(Values(**values))
            self.output.value = self.view.html()
        except Exception as error:
            refused = isinstance(error, InputError)
            words = str(error) if refused else f"This explorer failed: {error!r}"
            self.output.value = f'<p class="lpai-x-finding lpai-x-failure">{escape(words)}</p>'
            if not refused:
                raise

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        settings = "; ".join(
            f"{control.description}: {getattr(control, 'label', control.value)}"
            for control in self._settings.values()
            if not isinstance(control, ipywidgets.Button)
        )
        html = f'{_STYLE}<div class="lpai-x lpai-x-view"><p>{escape(settings)}</p>'
        lines = (settings, self.view.sentence, *map(str, self.view.findings))
        bundle: dict[str, Any] = super()._repr_mimebundle_(**options)
        return bundle | {
            "text/html": f"{html}{self.output.value}</div>",
            "text/plain": "\n".join(filter(None, lines)),
        }


def slider(label: str, value: int, least: int, most: int, step: int = 1) -> Any:
    return ipywidgets.IntSlider(value, least, most, step, description=label)


def choice(label: str, value: object, options: Sequence[object] | Mapping[str, object]) -> Any:
    return ipywidgets.Dropdown(description=label, options=options, value=value)


def tick(label: str, value: bool = False) -> Any:
    return ipywidgets.Checkbox(value, description=label, indent=False)


def field(label: str, value: int, least: int = 1, most: int = 10**12) -> Any:
    return ipywidgets.BoundedIntText(value, least, max(most, value), description=label)


def edited(profile: Profile, **figures: Any) -> Profile:
    """The profile with the reader's figures, which no longer count as anyone's measurement."""
    try:
        changed = replace(profile, **figures)
    except ValueError as error:
        raise InputError(str(error)) from None
    return profile if changed == profile else replace(changed, name="your figures", measured=False)


def _grid(controls: Mapping[str, Any]) -> Any:
    return ipywidgets.Box(list(controls.values())).add_class("lpai-x-controls")
