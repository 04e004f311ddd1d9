"""What the reader's browser is given: our scripts, Python, and the packages that it runs."""

import json
import re
from pathlib import Path

import lpaikit
from lpaibook.downloads import PINS, files
from lpaikit import _text, knowledge

SOURCES = Path(__file__).parents[2] / "_runtime"
_DESKTOP_ONLY = {"cli", "compare", "downloads.py", "figures", "native", "network", "plan", "site"}
_TEXT_FILES = {".c", ".css", ".html", ".json", ".md", ".py", ".svg", ".toml", ".txt"}
_UNUSED = re.compile(r"dist-info/|/tests/|snowballstemmer/(?!english_)\w+_stemmer\.py")


def scripts() -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in sorted((SOURCES / "js").glob("*.js"))}


def libraries() -> dict[str, bytes]:
    """Other people's code. It changes only when a pin or this file does."""
    return _pyodide() | _widgets()


def python_files() -> dict[str, str]:
    """Everything that goes into the browser's site-packages."""
    found = {
        name: data.decode()
        for pin in PINS.values()
        if pin.wheel
        for name, data in files(pin).items()
        if name.endswith(".py") and not _UNUSED.search(name)
    }
    package = Path(lpaikit.__file__).parent
    roots = {package: "lpaikit/", SOURCES / "python": "", SOURCES / "stand_ins": ""}
    for root, prefix in roots.items():
        for path in sorted(root.rglob("*")):
            name = path.relative_to(root)
            wanted = "__pycache__" not in name.parts and name.parts[0] not in _DESKTOP_ONLY
            if wanted and path.suffix in _TEXT_FILES:
                found[prefix + name.as_posix()] = path.read_text("utf-8")
    if team := knowledge.team_file():
        found[knowledge.TEAM_FILE] = _text.decode(team.read_bytes())
    return found


def _pyodide() -> dict[str, bytes]:
    package = files(PINS["pyodide"])
    names = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip")
    lock = json.loads(package["pyodide-lock.json"]) | {"packages": {}}
    # Many servers have no content type for .mjs, and a browser then refuses the module.
    renamed = {name.replace(".mjs", ".js"): package[name] for name in names}
    return renamed | {"pyodide-lock.json": json.dumps(lock).encode()}


def _widgets() -> dict[str, bytes]:
    """ipywidgets' models and views, as one JavaScript module.

    The prebuilt bundle is a row of AMD modules. The first two are all that the explorers need;
    the rest is four times their size, slow to start, and needs ``eval``.
    """
    bundle = files(PINS["html-manager"])["dist/libembed-amd.js"].decode()
    wanted = re.findall(r'^define\("@jupyter-widgets/(?:base|controls)".*', bundle, re.MULTILINE)
    loader = (
        "export const modules = { module: { uri: import.meta.url } };\n"
        "const define = (name, needs, make) =>\n"
        "  (modules[name] = make(...needs.map((need) => modules[need])));"
    )
    # The package's ready-made stylesheet has its variables filled in, so it has no dark mode.
    controls = files(PINS["controls"])
    sheets = ("materialcolors", "labvariables", "lumino", "nouislider", "widgets-base")
    styles = b"\n".join(controls[f"css/{sheet}.css"] for sheet in sheets)
    return {
        "widgets.js": ";\n".join([loader, *wanted]).encode(),
        "widgets.css": re.sub(rb"@import .*?;", b"", styles),
    }
