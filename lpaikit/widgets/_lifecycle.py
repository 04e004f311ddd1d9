"""QNN's calls in any order, and the handles that they leave."""

from functools import partial
from typing import Any

import ipywidgets

from lpaikit import perf
from lpaikit.lifecycle import App, Buffer, Call, Handle, Provider, Runtime, compile_binary
from lpaikit.widgets._explorer import Explorer, Values, View
from lpaikit.widgets._picture import BLUE, GREY, RED, Picture

# Each call, and what it has done when it breaks no rule.
_CALLS = {
    "QnnBackend_create": "started a backend, which will own the contexts made on it",
    "QnnSystemContext_create": "made the handle that reads a binary's metadata",
    "QnnContext_createFromBinary": "loaded the binary into a new context",
    "QnnGraph_retrieve": "found the graph, which lives as long as its context",
    "QnnGraph_addNode": "changed the graph",
    "QnnGraph_setConfig": "gave the graph its settings",
    "QnnGraph_finalize": "made the graph ready to run",
    "QnnGraph_execute": "ran one inference",
    "QnnContext_free": "freed the context, and its graph with it",
    "QnnSystemContext_free": "freed the system context",
    "QnnBackend_free": "freed the backend",
    "exit": "would leave nothing behind",
}
_OPENING = (*list(_CALLS)[:4], "QnnGraph_finalize", "QnnGraph_execute")
_STATES = {"live": (BLUE, "tint"), "freed": (GREY, "none"), "orphaned": (RED, "tint")}
_MOST_HANDLES, _MOST_CALLS = 10, 4
_BINARY = compile_binary()


def lifecycle() -> Any:
    """A button for each call, with the handles drawn. It opens on a running application."""
    history = list(_OPENING)  # the model is deterministic, so the calls are the whole state
    labels = {name: name for name in _CALLS}
    labels |= {"undo": "Undo", "reset": "Reset", "empty": "Start from nothing"}

    def press(name: str, _: object) -> None:
        rewound = {"undo": history[:-1], "reset": _OPENING, "empty": ()}
        history[:] = rewound.get(name, [*history, name])

    buttons = {name: ipywidgets.Button(description=label) for name, label in labels.items()}
    for name, button in buttons.items():
        button.on_click(partial(press, name))
    return Explorer(partial(_draw, history), buttons).add_class("lpai-x-calls")


def _make(name: str, app: App) -> Call:
    """Make a call on the newest handle of its kind, as an application with one variable would."""
    rt, first = app.runtime, len(app.runtime.calls)
    borrowed: list[Buffer | None] = []
    match name:
        case "QnnBackend_create":
            app.backend = rt.QnnBackend_create(Provider("LPAI"))
        case "QnnSystemContext_create":
            app.system = rt.QnnSystemContext_create(Provider("System"))
        case "QnnContext_createFromBinary":
            borrowed = [rt.load_file(_BINARY)]
            app.context = rt.QnnContext_createFromBinary(app.backend, borrowed[0]) or app.context
        case "QnnGraph_retrieve":
            app.graph = rt.QnnGraph_retrieve(app.context, "kws") or app.graph
        case "QnnGraph_setConfig":
            rt.QnnGraph_setConfig(app.graph, perf.PerfCfg(fps=100))
        case "QnnGraph_execute":
            borrowed = [rt.allocate("features", 64), rt.allocate("scores", 64)]
            rt.QnnGraph_execute(app.graph, borrowed[0], borrowed[1])
        case "QnnGraph_addNode" | "QnnGraph_finalize":
            getattr(rt, name)(app.graph)
        case "QnnContext_free":
            rt.QnnContext_free(app.context)
        case "QnnSystemContext_free":
            rt.QnnSystemContext_free(app.system)
        case "QnnBackend_free":
            rt.QnnBackend_free(app.backend)
        case _:
            rt.exit()
    for buffer in borrowed:
        rt.free(buffer)
    return next(call for call in rt.calls[first:] if call.name == name)


def _draw(history: list[str], _: Values) -> View:
    runtime = Runtime(strict=False, disable_async=True)
    app, calls = App(runtime), []
    for name in history:
        runtime.findings.clear()
        calls.append(_make(name, app))

    picture = Picture()
    picture.caption("Handles, each under its owner" if runtime.handles else "No handles", "head")
    rows = _tree(runtime.handles, None, 0)
    if rows[_MOST_HANDLES:]:
        picture.caption(f"({len(rows) - _MOST_HANDLES} earlier ones are not drawn)")
    for depth, handle in rows[-_MOST_HANDLES:]:
        colour, fill = _STATES[handle.state]
        state = "live, finalized" if handle.finalized and handle.state == "live" else handle.state
        if depth:
            picture.upright(depth * 8 - 4, -6, 11)
            picture.level(depth * 8 - 4, depth * 8, 11)
        picture.bar(depth * 8, depth * 8 + 70, colour, f"{handle.name}: {state}", fill=fill)
        picture.y += 28
    picture.caption("Latest calls" if calls else "No calls", "head")
    for place, call in list(enumerate(calls, 1))[-_MOST_CALLS:]:
        picture.caption(f"{place}. {'✗' if call.rule else '✓'} {call.name}")
    picture.caption("Statuses are the model's: none was seen on LPAI.", "source")

    sentence = "Nothing exists yet: start with QnnBackend_create."
    if calls:
        last, live = calls[-1], sum(handle.state == "live" for handle in runtime.handles)
        outcome = _CALLS[last.name]
        if last.rule:
            status = "" if last.name == "exit" else f"returned {last.status} and "
            outcome = f"{status}broke the rule {last.rule}"
        sentence = f"{last.name} {outcome}; {live} handle{' is' if live == 1 else 's are'} live."
    return View(picture, sentence, runtime.findings)


def _tree(handles: list[Handle], owner: Handle | None, depth: int) -> list[tuple[int, Handle]]:
    owned = (handle for handle in handles if handle.parent is owner)
    return [row for h in owned for row in [(depth, h), *_tree(handles, h, depth + 1)]]
