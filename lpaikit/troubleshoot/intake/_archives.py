"""Open gzip, zip and tar files as streams, whatever they are called."""

import gzip
import io
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import Any, BinaryIO, Protocol

from lpaikit.errors import InputError

HEAD_BYTES = 2_100_000  # the largest config, even in UTF-16
_BLOCK = 2**18
_MOST_MEMBERS = 5000
_MOST_NESTING = 4
_GZIP, _ZIP, _TAR = b"\x1f\x8b", (b"PK\x03\x04", b"PK\x05\x06"), b"ustar"
_TAR_MARK_AT = 257
# zipfile raises RuntimeError for a password, or for a compression that it lacks.
_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile, tarfile.TarError)


class _Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


@dataclass(frozen=True)
class File:
    """A file that is no archive, with its head already read. It is good until the next is opened.

    ``bundled`` marks one of the files in a zip or a tar, which the reader did not pick one by one.
    """

    name: str
    head: bytes
    rest: BinaryIO
    bundled: bool

    @property
    def is_short(self) -> bool:
        """Whether the head is all of it."""
        return len(self.head) < HEAD_BYTES

    def whole(self) -> BinaryIO:
        rest = () if self.is_short else _blocks(self.rest)
        return io.BufferedReader(_Stream(chain([self.head], rest)))


def unpacked(name: str, source: BinaryIO, limit: int) -> Iterator[File]:
    """The file itself, or each file in it, which may come to ``limit`` bytes in all."""
    if source.seekable():
        # Unpacking is far quicker than reading a log, so try it first, and refuse at once.
        start = source.tell()
        for file in _Unpacker(name, limit).files(name, source):
            while file.rest is not source and file.rest.read(_BLOCK):
                pass
        source.seek(start)
    return _Unpacker(name, limit).files(name, source)


class _Unpacker:
    """Keeps count of the bytes and the files that come out of one of the reader's files."""

    def __init__(self, name: str, limit: int) -> None:
        self._name, self._limit = name, limit
        self._unpacked = 0
        self._members = 0

    def files(
        self, name: str, source: BinaryIO, bundled: bool = False, depth: int = 0
    ) -> Iterator[File]:
        file = File(name, source.read(HEAD_BYTES), source, bundled)
        if depth > _MOST_NESTING:
            raise InputError(f"{self._name} has archives nested over {_MOST_NESTING} deep")
        if file.head.startswith(_GZIP):
            inner = self._counted(gzip.GzipFile(fileobj=file.whole()))
            yield from self.files(name, inner, bundled, depth + 1)
            return
        if file.head.startswith(_ZIP):
            members = self._zipped(file)
        elif file.head.startswith(_TAR, _TAR_MARK_AT) and b"\0" in file.head[:_TAR_MARK_AT]:
            members = self._tarred(file, compressed=depth > 0)
        else:
            yield file
            return
        for inner_name, member in members:
            self._members += 1
            if self._members > _MOST_MEMBERS:
                raise InputError(f"{self._name} holds over {_MOST_MEMBERS:,} files")
            yield from self.files(f"{name}/{inner_name}", member, True, depth + 1)

    def _zipped(self, file: File) -> Iterator[tuple[str, BinaryIO]]:
        with self._seekable(file) as source, self._reporting_damage():
            archive = zipfile.ZipFile(source)
            self._require_room(sum(entry.file_size for entry in archive.infolist()))
            for entry in archive.infolist():
                if not entry.is_dir():
                    yield entry.filename, self._counted(archive.open(entry))

    def _tarred(self, file: File, compressed: bool) -> Iterator[tuple[str, BinaryIO]]:
        with self._reporting_damage(), tarfile.open(fileobj=file.whole(), mode="r|") as archive:
            for entry in archive:
                if entry.isfile() and (member := archive.extractfile(entry)):
                    # What was compressed has been counted once already.
                    yield entry.name, self._counted(member, count=not compressed)

    @contextmanager
    def _seekable(self, file: File) -> Iterator[Any]:
        """A zip keeps its list of files at its end, so a piped or nested one needs a copy."""
        if file.rest.seekable():
            yield file.rest
            return
        with tempfile.SpooledTemporaryFile(HEAD_BYTES) as copy:
            for block in _blocks(file.whole()):
                copy.write(block)
                if copy.tell() > self._limit:
                    raise self._too_large()
            yield copy

    def _counted(self, source: _Readable, count: bool = True) -> BinaryIO:
        def blocks() -> Iterator[bytes]:
            with self._reporting_damage():
                for block in _blocks(source):
                    if count:
                        self._require_room(len(block))
                        self._unpacked += len(block)
                    yield block

        return io.BufferedReader(_Stream(blocks()))

    def _require_room(self, size: int) -> None:
        if self._unpacked + size > self._limit:
            raise self._too_large()

    def _too_large(self) -> InputError:
        return InputError(
            f"{self._name} unpacks to over the limit of {self._limit / 10**6:,g} MB; "
            "unpack it yourself, and give the log that holds the failure"
        )

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (*_DAMAGE, ValueError) as error:
            reason = "it needs a password" if "password" in str(error) else str(error)
            raise InputError(f"{self._name} cannot be unpacked: {reason}") from None


class _Stream(io.RawIOBase):
    """Blocks of bytes, as a file."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks = filter(None, blocks)
        self._block = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._block = self._block or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(self._block))
        buffer[:size], self._block = self._block[:size], self._block[size:]
        return size


def _blocks(source: _Readable) -> Iterator[bytes]:
    while block := source.read(_BLOCK):
        yield block
