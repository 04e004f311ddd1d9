"""The browser's end of a kernel: it runs cells, and carries widget messages to and from the page.

Requests, replies and messages are JSON text, so that no JavaScript object is kept in the snapshot.
"""

import ast
import base64
import contextlib
import gc
import io
import json
import logging
import os
import random
import sys
import traceback
from collections.abc import Callable, Iterable
from typing import Any

import comm

_CELL = "<cell>"
_MOST_PRINTED = 20_000
_post: Callable[[str], None] | None = None

Reply = dict[str, Any]


class _Comm(comm.base_comm.BaseComm):
    def publish_msg(
        self, msg_type: str, data: Any = None, metadata: Any = None, buffers: Any = None, **_: Any
    ) -> None:
        if _post:
            encoded = [base64.b64encode(buffer).decode() for buffer in buffers or ()]
            content = {"comm_id": self.comm_id, "data": data}
            _post(json.dumps({"type": msg_type, "content": content, "buffers": encoded}))


class _Swallowed(logging.Handler):
    """ipywidgets only logs an exception in a callback. The page must show it."""

    error: BaseException | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info:
            self.error = record.exc_info[1]


class _Printed(io.StringIO):
    """An endless loop that prints must not fill the memory before the reader can stop it."""

    def write(self, text: str) -> int:
        room = _MOST_PRINTED - self.tell()
        if room >= 0:
            super().write(text if len(text) <= room else f"{text[:room]}\n[the rest is left out]")
        return len(text)


_swallowed = _Swallowed()
logging.getLogger().addHandler(_swallowed)
os.environ["JUPYTER_WIDGETS_ECHO"] = "0"  # read when ipywidgets is imported
comm.create_comm = _Comm


def warm_up(cells: str) -> str:
    """Before the snapshot: run every cell once, so that all it imports and loads is kept.

    Returns what went wrong, if anything did.
    """
    from ipywidgets import Widget

    from lpaikit import troubleshoot

    troubleshoot.warm_up()
    faults = []
    for cell in json.loads(cells):
        request = cell | {"type": "check" if cell["exercise"] else "explore"}
        if error := json.loads(handle(json.dumps(request))).get("error"):
            faults.append(f"{cell['page']}: {error}")
    Widget.close_all()
    gc.collect()
    gc.freeze()  # no later collection need walk what is in the snapshot
    return "\n".join(faults)


def connect(post: Callable[[str], None]) -> None:
    global _post
    _post = post
    random.seed()  # or every visit would go on from the snapshot's state


def handle(request: str, buffers: Iterable[bytes] = ()) -> str:
    asked = json.loads(request)
    _swallowed.error = None
    printed = _Printed()
    sys.stdin = io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        try:
            if asked["type"] == "explore":
                reply = _explore(asked["source"])
            elif asked["type"] == "check":
                reply = _check(asked["source"], asked["exercise"])
            else:
                reply = _deliver(asked["content"], buffers)
            if _swallowed.error and asked["type"] != "check":
                reply |= _describe(_swallowed.error)
        except BaseException as error:  # exit() and KeyboardInterrupt are the reader's too
            reply = _describe(error)
    return json.dumps(reply | {"printed": printed.getvalue()})


def _explore(source: str) -> Reply:
    from lpaikit import troubleshoot

    widget = _evaluate(source)
    if not hasattr(widget, "model_id"):
        return {"error": "The cell's last line must give a widget."}
    return {"model": widget.model_id, "uploadLimit": troubleshoot.MAX_UPLOAD_BYTES}


def _check(source: str, exercise: str) -> Reply:
    from lpaikit.exercises import Verdict

    verdict = _evaluate(source)
    if not isinstance(verdict, Verdict) or verdict.exercise != exercise:
        return {"error": f'Nothing was marked. Keep exercises.check("{exercise}", ...) last.'}
    return {"html": verdict._repr_html_(), "passed": verdict.passed}


def _deliver(content: dict[str, Any], buffers: Iterable[bytes]) -> Reply:
    message = {"content": content, "buffers": [memoryview(buffer) for buffer in buffers]}
    if target := comm.get_comm_manager().comms.get(content["comm_id"]):
        target.handle_msg(message)
    return {}


def _evaluate(source: str) -> Any:
    """Run a cell by itself, and give the value of its last line, as a notebook does."""
    namespace = {"__name__": "__main__"}
    module = ast.parse(source, _CELL)
    last = module.body.pop() if module.body and isinstance(module.body[-1], ast.Expr) else None
    exec(compile(module, _CELL, "exec"), namespace)
    if isinstance(last, ast.Expr):
        return eval(compile(ast.Expression(last.value), _CELL, "eval"), namespace)
    return None


def _describe(error: BaseException) -> Reply:
    name = type(error).__name__
    if isinstance(error, SyntaxError) and error.filename == _CELL:
        return {"error": f"{name}: {error.msg}", "line": error.lineno, "column": error.offset}
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == _CELL]
    return {"error": f"{name}: {error}"[:_MOST_PRINTED], "line": lines[-1] if lines else None}
