"""Take whatever the reader has, and give each part to the tool that reads it.

The command and the page both come through here. It is for the kit's own use.
"""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import BinaryIO

from lpaikit import config, trace, troubleshoot
from lpaikit._text import decode
from lpaikit.errors import InputError
from lpaikit.troubleshoot._binary import refuse_binary
from lpaikit.troubleshoot.intake._archives import HEAD_BYTES, File, unpacked
from lpaikit.troubleshoot.intake._reading import Reading
from lpaikit.troubleshoot.intake._splitting import Piece, Split, split

__all__ = ["MAX_UNPACKED_BYTES", "PASTED", "Reading", "read"]

MAX_UNPACKED_BYTES = 1_000_000_000  #: What one archive may unpack to, unless a caller says less.
PASTED = "pasted text"  #: The name of the input that is no file.

_MAX_TRACE_BYTES = troubleshoot.MAX_UPLOAD_BYTES


def read(
    text: str,
    files: Sequence[tuple[str, BinaryIO]] = (),
    *,
    mode: str | None = None,
    backend: str = "lpai",
    limit: int = MAX_UNPACKED_BYTES,
    progress: Callable[[int], object] | None = None,
) -> Reading:
    """Read a text and some named files as the evidence of one trouble.

    Each may hold words, a log, configs and a trace, and a file may be an archive of such files.
    One that is of no use is listed in ``refused``. A piped archive that proves damaged or over
    the ``limit`` part-way through a log raises ``InputError``, since half a log can mislead.
    """
    sorter = _Sorter(backend, limit)
    words = sorter.text(text)
    logs = sorter.logs(files)
    if len(files) == 1 and not words.strip():  # the lines of a lone log need no file's name
        logs = (("" if name == files[0][0] else name, log) for name, log in logs)
    reading = sorter.reading
    first = next(logs, None)
    if first or words.strip():
        reading.answer = troubleshoot.ask(words, chain([first] if first else [], logs), progress)
    elif not (sorter.configs or reading.traces or reading.refused):
        reading.answer = troubleshoot.ask("")
    sorter.check_configs(mode)
    reading.answer = replace(reading.answer, notes=(*reading.answer.notes, *sorter.notes()))
    return reading


class _Sorter:
    """Hands on the logs, one at a time, and keeps whatever else it meets on the way."""

    def __init__(self, backend: str, limit: int) -> None:
        self.reading = Reading()
        self.configs: list[Piece] = []
        self._backend, self._limit = backend, limit
        self._passed_over: list[str] = []

    def text(self, text: str) -> str:
        """Keep the configs and the trace of a pasted text, and give what is left."""
        searched = len(text) if trace.is_trace(text) else HEAD_BYTES
        rest = self._keep(split(PASTED, text[:searched], chosen=True)).rest + text[searched:]
        if rest.strip():
            self.reading.logs.append(PASTED)
        return rest

    def logs(self, files: Iterable[tuple[str, BinaryIO]]) -> Iterator[tuple[str, BinaryIO]]:
        for name, source in files:
            try:
                yield from self._logs_in(name, source)
            except InputError as error:
                self.reading.refused[name] = str(error)

    def _logs_in(self, name: str, source: BinaryIO) -> Iterator[tuple[str, BinaryIO]]:
        has_text = False
        for file in unpacked(name, source, self._limit):
            head = decode(file.head)
            try:
                refuse_binary(head, file.name)
            except InputError:
                if not file.bundled:
                    raise
                self._passed_over.append(file.name)
                continue
            has_text = True
            if log := self._log_of(file, head):
                self.reading.logs.append(file.name)
                yield file.name, log
        if not has_text:
            raise InputError(f"{name} holds no text file")

    def _log_of(self, file: File, head: str) -> BinaryIO | None:
        if not file.is_short and trace.is_trace(head):
            data = file.whole().read(_MAX_TRACE_BYTES + 1)
            if len(data) > _MAX_TRACE_BYTES:
                size = f"{_MAX_TRACE_BYTES // 10**6} MB"
                raise InputError(f"{file.name} is a trace of over {size}; give it to lpaikit trace")
            head = decode(data)
        parts = self._keep(split(file.name, head, chosen=not file.bundled))
        if not parts.traces and not (parts.configs and file.is_short):
            return file.whole()
        return io.BytesIO(parts.rest.encode()) if parts.rest else None

    def _keep(self, parts: Split) -> Split:
        self.configs += [self._listed(piece) for piece in parts.configs]
        for piece in map(self._listed, parts.traces):
            try:
                report = trace.check_text(piece.text, self._backend, piece.name)
                self.reading.traces[piece.name] = report
            except InputError as error:
                self.reading.refused[piece.name] = str(error)
        return parts

    def _listed(self, piece: Piece) -> Piece:
        """The piece under a name of its own, by which its text can be found again."""
        name, copies = piece.name, 1
        while name in self.reading.texts:
            copies += 1
            name = f"{piece.name} ({copies})"
        self.reading.texts[name] = piece.text
        return replace(piece, name=name)

    def check_configs(self, mode: str | None) -> None:
        if not self.configs:
            return
        names = [piece.name for piece in self.configs]
        try:
            texts = [piece.text for piece in self.configs]
            self.reading.configs = config.review(texts, mode, names, paths=False)
        except InputError as error:
            self.reading.refused[", ".join(names)] = str(error)

    def notes(self) -> Iterator[str]:
        if names := self._passed_over:
            more = f" and {len(names) - 3:,} more" if len(names) > 3 else ""
            yield f"Passed over as not text: {', '.join(names[:3])}{more}."
