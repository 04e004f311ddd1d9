"""Cells that run in the browser: explorers, tagged ``live``, and those tagged ``exercise``."""

from html import escape
from typing import Any, TypedDict

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

_log = logging.getLogger(__name__)

# The page's script replaces this. Where the script cannot run, it is the reason.
_WHY = "needs JavaScript, and the whole site served by a web server, not opened as a file."
_EXPLORER = (
    '<div class="lpai-live" data-state="static" data-source="{source}">',
    '<div class="lpai-mount"></div><p class="lpai-status" role="status">'
    f"This is a still picture. The live version {_WHY}</p></div>",
)
_EXERCISE = (
    '<div class="lpai-exercise" data-exercise="{exercise}" data-source="{source}">',
    f'<p class="lpai-status" role="status">Editing and checking this exercise {_WHY}</p></div>',
)


class Cell(TypedDict):
    page: str
    source: str
    exercise: str  # empty for an explorer


def wrap(app: Sphinx, doctree: nodes.document) -> None:
    """Put each such cell in an element that carries its source, and remember it."""
    page = app.env.docname
    for node in list(doctree.findall(nodes.container)):
        metadata: dict[str, Any] = node.get("cell_metadata", {})
        tags = metadata.get("tags", [])
        if node.get("nb_element") != "cell_code" or not {"live", "exercise"} & set(tags):
            continue
        exercise = metadata.get("exercise", "") if "exercise" in tags else ""
        shown = node.next_node(lambda n: isinstance(n, nodes.container) and _is_source(n))
        if shown is None:
            _log.warning("a cell that runs in the browser cannot remove its input", location=node)
            continue
        if "exercise" in tags and not exercise:
            _log.warning('an exercise cell needs the metadata "exercise": "ID"', location=node)
            continue
        cell = Cell(page=page, source=shown.astext(), exercise=exercise)
        app.env.metadata[page].setdefault("lpai_cells", []).append(cell)
        opening, closing = _EXERCISE if exercise else _EXPLORER
        opening = opening.format(source=escape(cell["source"]), exercise=escape(exercise))
        place = node.parent.index(node)
        node.parent.insert(place + 1, nodes.raw("", closing, format="html"))
        node.parent.insert(place, nodes.raw("", opening, format="html"))


def on_page(env: BuildEnvironment, page: str) -> list[Cell]:
    return list(env.metadata.get(page, {}).get("lpai_cells", []))


def in_book(env: BuildEnvironment) -> list[Cell]:
    return [cell for page in sorted(env.found_docs) for cell in on_page(env, page)]


def _is_source(node: nodes.container) -> bool:
    return bool(node.get("nb_element") == "cell_code_source")
