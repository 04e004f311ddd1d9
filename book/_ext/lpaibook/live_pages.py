"""Give each page the scripts and styles that its live parts need."""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from lpaibook import cells, progress


def connect(app: Sphinx) -> None:
    app.connect("doctree-read", cells.wrap, priority=600)
    app.connect("html-page-context", _equip, priority=800)


def _equip(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: nodes.document | None
) -> None:
    folder = app.config.lpai_runtime
    on_page = cells.on_page(app.env, page)
    if any(not cell["exercise"] for cell in on_page):
        # async: Python starts while the rest of the page loads.
        app.add_js_file(f"{folder}/explorers.js", type="module", loading_method="async", priority=0)
        app.add_css_file(f"{folder}/widgets.css")
        app.add_css_file("explorers.css", priority=950)
    if any(cell["exercise"] for cell in on_page):
        app.add_js_file(f"{folder}/exercises.js", type="module")
    if progress.PLACE in context.get("body", ""):
        context["body"] = progress.fill(app, page, context["body"])
        app.add_js_file(f"{folder}/start.js", type="module")
