"""Which files make up the book, and where this release keeps them."""

from collections.abc import Iterator
from pathlib import Path

from lpaikit._folder import ManagedFolder

_HERE = Path(__file__).parent
# A wheel carries the sources as data. A checkout has them beside the package.
RELEASE = _HERE / "_sources" if (_HERE / "_sources").is_dir() else _HERE.parent.parent
_CONTENT = ("_toc.yml", "book", "notebooks")
_MACHINERY = ("_config.yml", "book/_ext", "book/_runtime")
_LITTER = {"__pycache__", "_build", "saver_output"}


def content(root: Path) -> dict[str, bytes]:
    """The pages and lessons that people wrote. A team may change and add to them."""
    generated = ManagedFolder(root, "pages")
    return {
        name: (root / name).read_bytes()
        for name in _names(root, _CONTENT)
        if not any(map(Path(name).is_relative_to, _MACHINERY)) and not generated.is_ours(name)
    }


def machinery() -> dict[str, bytes]:
    """What turns content into a live site. It must match the package, so it is never copied out."""
    return {name: (RELEASE / name).read_bytes() for name in _names(RELEASE, _MACHINERY)}


def holds(root: Path, folder: Path) -> bool:
    """Whether files put in ``folder`` would become part of the content of ``root``."""
    return any(folder.resolve().is_relative_to((root / top).resolve()) for top in _CONTENT)


def _names(root: Path, tops: tuple[str, ...]) -> Iterator[str]:
    for top in tops:
        for path in (root / top, *(root / top).rglob("*")):
            parts = path.relative_to(root).parts
            if path.is_file() and not any(part[0] == "." or part in _LITTER for part in parts):
                yield "/".join(parts)
