"""The Sphinx extension that turns the lessons into a live static site."""

from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.typing import ExtensionMetadata

from lpaibook import markdown, notebooks
from lpaikit.site import pages


def setup(app: Sphinx) -> ExtensionMetadata:
    app.connect("config-inited", _prepare, priority=100)  # before the table of contents is read
    app.connect("source-read", notebooks.keep_outputs_if_unrunnable)
    app.connect("doctree-read", markdown.box_labelled_quotes)
    app.connect("doctree-read", markdown.add_anchors)
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def _prepare(app: Sphinx, config: Config) -> None:
    pages.write(Path(app.srcdir))
    config.templates_path = [*config.templates_path, str(Path(__file__).parent / "templates")]
