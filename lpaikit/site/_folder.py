"""Keep a set of files up to date in a folder that also holds the user's own."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path

from lpaikit.errors import InputError

FORMAT = 1


class ManagedFolder:
    """A manifest holds the hash of each file as we wrote it. Any other file is the user's."""

    def __init__(self, root: Path, purpose: str) -> None:
        if root.exists() and not root.is_dir():
            raise InputError(f"{root} is a file; give a folder")
        self.root = root
        self.manifest = root / f".lpaikit-{purpose}.json"
        self.hashes = _read_manifest(self.manifest)

    def is_ours(self, name: str) -> bool:
        """Whether the file is still as we wrote it."""
        return name in self.hashes and self._hash_of(name) == self.hashes[name]

    def update(self, files: Mapping[str, bytes]) -> list[str]:
        """Write ``files`` and remove our stale ones. Return the names left as the user has them."""
        self.root.mkdir(parents=True, exist_ok=True)
        try:
            kept = [name for name, data in sorted(files.items()) if not self._put(name, data)]
            for name in self.hashes.keys() - files.keys():
                if self.is_ours(name):
                    (self.root / name).unlink()
                del self.hashes[name]
        finally:  # after an interruption, what we did write must not pass for the user's
            record = json.dumps({"format": FORMAT, "files": self.hashes}, indent=1, sort_keys=True)
            _replace(self.manifest, f"{record}\n".encode())
        return kept

    def _put(self, name: str, data: bytes) -> bool:
        path, wanted = self.root / name, _hash(data)
        if self._hash_of(name) != wanted:
            if os.path.lexists(path) and not self.is_ours(name):
                return False
            _replace(path, data)
        self.hashes[name] = wanted
        return True

    def _hash_of(self, name: str) -> str | None:
        path = self.root / name
        return _hash(path.read_bytes()) if path.is_file() and not path.is_symlink() else None


def _hash(data: bytes) -> str:
    # Git on Windows rewrites line ends. That is no edit of the user's.
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def _replace(path: Path, data: bytes) -> None:
    """Write in one step, so that a server never sends half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _read_manifest(path: Path) -> dict[str, str]:
    if not path.exists():
        return {}
    try:
        record = json.loads(path.read_bytes())
    except ValueError:
        record = None
    match record:
        case {"format": version} if version != FORMAT:
            raise InputError(f"{path} has format {version!r}, not {FORMAT}; upgrade lpaikit")
        case {"format": _, "files": dict(hashes)} if all(map(_stays_inside, hashes)):
            return hashes
    raise InputError(f"{path} is damaged; restore it, or delete it to treat every file as yours")


def _stays_inside(name: str) -> bool:
    return not Path(name).anchor and ".." not in Path(name).parts
