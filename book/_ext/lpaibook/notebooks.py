"""Notebooks that need a package which the build machine may not have."""

import json
from importlib.util import find_spec

from sphinx.application import Sphinx


def keep_outputs_if_unrunnable(app: Sphinx, docname: str, source: list[str]) -> None:
    """Leave a notebook unexecuted, and say so, if ``lpaikit.requires`` names a missing module."""
    if not str(app.env.doc2path(docname)).endswith(".ipynb"):
        return
    notebook = json.loads(source[0])
    required = notebook["metadata"].get("lpaikit", {}).get("requires")
    if not required or find_spec(required):
        return
    notebook["metadata"].setdefault("mystnb", {})["execution_mode"] = "off"
    note = (
        f"> **Note.** This site was built without `{required}`, so the cells of this page were "
        "not run again. The outputs are those stored in the notebook."
    )
    cell = {"cell_type": "markdown", "id": "stored-outputs", "metadata": {}, "source": note}
    notebook["cells"].insert(1, cell)
    source[0] = json.dumps(notebook)
