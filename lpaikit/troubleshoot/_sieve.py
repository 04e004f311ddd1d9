"""Find the few lines of a large log that hold any of many keywords."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

_LOWER = bytes(range(256)).lower()
_NOT_LETTERS = bytes(byte for byte in range(256) if byte != 10 and not bytes([byte]).isalpha())
_PACKAGE = re.compile(r"\.[a-z]+(?:\.[a-z]+){2,}")
_STRIDE = 8  # the bytes in one of memoryview's "Q" numbers
LONG_KEYWORD = 2 * _STRIDE - 1
_WORTH_A_PASS = 20  # keywords; fewer are quicker to search for one by one


def letters(text: str) -> bytes:
    """The letters and line breaks alone, in lower case: all that counts in a signal."""
    return text.encode("ascii", "ignore").translate(_LOWER, _NOT_LETTERS)


def shape(line: str) -> bytes:
    """A line's wording, whatever its times, numbers, addresses and package names."""
    return letters(_PACKAGE.sub("", line)).translate(None, b"abcdef")


class Sieve:
    """Each short keyword costs a search of the text. All the long ones together cost one pass.

    That pass cuts the text into runs of eight letters. Wherever a keyword of fifteen letters or
    more lies, it covers one whole run, so it is enough to look each run up in a table.
    """

    def __init__(self, keywords: Iterable[bytes]) -> None:
        self._short: list[bytes] = []
        self._by_run: dict[int, list[tuple[bytes, int]]] = defaultdict(list)
        by_length = sorted(set(keywords), key=len)
        for keyword in by_length:
            if any(short in keyword for short in self._short):
                continue
            if len(keyword) < LONG_KEYWORD or len(by_length) < _WORTH_A_PASS:
                self._short.append(keyword)
                continue
            # The end of a phrase is more its own than the start, which is often "failed to".
            for offset in range(len(keyword) - LONG_KEYWORD, len(keyword) - _STRIDE + 1):
                self._by_run[_runs(keyword[offset:])[0]].append((keyword, offset))

    def lines(self, block: str) -> list[int]:
        """Which lines hold a keyword, counted from 0."""
        text = letters(block)
        return _line_numbers(text, self._places(text))

    def _places(self, text: bytes) -> Iterator[int]:
        for keyword in self._short:
            yield from _places_of(text, keyword)
        runs = _runs(text if self._by_run else b"")
        is_listed = bytes(map(self._by_run.__contains__, runs))
        for at in _places_of(is_listed, b"\1"):
            for keyword, offset in self._by_run[runs[at]]:
                if text.startswith(keyword, at * _STRIDE - offset):
                    yield at * _STRIDE


def lines_with(block: str, numbers: list[str]) -> list[int]:
    """Which lines hold the digits of any of some numbers, counted from 0."""
    text = block.encode("ascii", "ignore")
    return _line_numbers(text, (at for n in numbers for at in _places_of(text, n.encode())))


def _places_of(text: bytes, keyword: bytes) -> Iterator[int]:
    at = -1
    while (at := text.find(keyword, at + 1)) >= 0:
        yield at


def _line_numbers(text: bytes, found: Iterable[int]) -> list[int]:
    """The lines on which some places lie, in order and counted from 0."""
    numbers, number, start = {}, 0, 0
    for place in sorted(found):
        number += text.count(b"\n", start, place)
        numbers[number], start = True, place
    return list(numbers)


def _runs(text: bytes) -> memoryview:
    return memoryview(text)[: len(text) - len(text) % _STRIDE].cast("Q")
