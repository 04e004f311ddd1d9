"""The book's keyword spotter: a tiny 8-bit graph with recurrent state, and its context binary.

The binary's format is the kit's own. A real context binary is opaque.
"""

import json
import zlib
from dataclasses import asdict, dataclass

from lpaikit import bitmask
from lpaikit._arguments import DEFAULT_HARDWARE, HARDWARE_VERSIONS, of_type, one_of, whole
from lpaikit.perf import KEYWORD_SPOTTER, Workload

FEATURES, KEYWORDS = 40, 12
MAGIC = b"LPAIKIT"
WEIGHTS = slice(64, 64 + FEATURES * KEYWORDS)


@dataclass(frozen=True)
class BinaryInfo:
    """What a system context reads from the model's binary. The sizes are illustrative."""

    graph: str
    input_bytes: int
    output_bytes: int
    enable_hw_ver: str
    enable_core_selection: str
    scratch_bytes: int
    persistent_bytes: int
    cycles: int
    traffic_bytes: int


def compile_binary(
    enable_core_selection: str = "0,1",
    enable_hw_ver: str = DEFAULT_HARDWARE,
    scratch_bytes: int = 96_000,
    persistent_bytes: int = 1_500,
    workload: Workload = KEYWORD_SPOTTER,
) -> bytes:
    """The keyword spotter's binary, in the kit's own format: only the model can load it."""
    of_type("workload", workload, Workload)
    info = BinaryInfo(
        "kws",
        FEATURES,
        KEYWORDS,
        one_of("enable_hw_ver", enable_hw_ver, HARDWARE_VERSIONS),
        bitmask.format_cores(bitmask.parse_cores(enable_core_selection)),
        whole("scratch_bytes", scratch_bytes, KEYWORDS),
        whole("persistent_bytes", persistent_bytes, KEYWORDS),
        workload.cycles,
        workload.traffic_bytes,
    )
    # Keyword k listens to its own three bands, and every other band counts a little against it.
    weights = bytes(
        100 if band in _bands(keyword) else -2 % 256
        for keyword in range(KEYWORDS)
        for band in range(FEATURES)
    )
    body = MAGIC.ljust(WEIGHTS.start, b"\0") + weights + json.dumps(asdict(info)).encode()
    return body + zlib.crc32(body).to_bytes(4)


def read_info(binary: bytes) -> BinaryInfo | None:
    """None if the bytes are not a whole, undamaged binary."""
    body, checksum = binary[:-4], binary[-4:]
    if not body.startswith(MAGIC) or zlib.crc32(body).to_bytes(4) != checksum:
        return None
    return BinaryInfo(**json.loads(body[WEIGHTS.stop :]))


def audio_frame(keyword: int | None = None) -> bytes:
    """40 made-up 8-bit features: the sound of a keyword from 0 to 11, or of a quiet room."""
    loud = () if keyword is None else _bands(whole("keyword", keyword, 0, KEYWORDS - 1))
    return bytes(200 if band in loud else 12 + band * 7 % 16 for band in range(FEATURES))


def match(weights: bytes, features: bytes) -> bytes:
    """The first layer: how much this one frame sounds like each keyword."""
    signed = memoryview(weights).cast("b")
    rows = (signed[start : start + FEATURES] for start in range(0, len(signed), FEATURES))
    sums = (sum(w * x for w, x in zip(row, features, strict=True)) for row in rows)
    return bytes(min(255, max(0, total >> 8)) for total in sums)


def remember(state: bytes, matches: bytes) -> bytes:
    """The recurrent layer: each score is half the last one and half the new match."""
    return bytes((old + new) // 2 for old, new in zip(state, matches, strict=True))


def _bands(keyword: int) -> range:
    return range(3 * keyword + 2, 3 * keyword + 5)
