"""The application's memory, and what the simulated eNPU makes of it."""

from dataclasses import dataclass

from lpaikit.alignment import Requirement

POISON = b"\xdd"  # what freed memory holds once its next owner has used it


@dataclass(eq=False, repr=False)
class Buffer:
    """Memory from ``Runtime.allocate``, at a made-up address. Read it with ``Runtime.read``."""

    name: str
    address: int
    size: int
    mem_type: str = "DDR"
    island: bool = False
    freed: bool = False

    def __post_init__(self) -> None:
        self._data = bytearray(self.size)
        self._file_size = self.size

    def __repr__(self) -> str:
        return f"<{self.name}: {self.size:,} bytes of {self.mem_type} at {self.address:#x}>"


# Assumed: the eNPU moves whole blocks, so it ignores an address's low bits and a part block.


def enpu_read(buffer: Buffer, count: int, requirement: Requirement) -> bytes:
    skew, end = buffer.address % requirement.start, _whole_blocks(buffer, requirement)
    return (bytes(skew) + buffer._data[: min(end, count)])[:count].ljust(count, b"\0")


def enpu_write(buffer: Buffer, data: bytes, requirement: Requirement) -> None:
    landed = data[buffer.address % requirement.start :][: _whole_blocks(buffer, requirement)]
    buffer._data[: len(landed)] = landed


def _whole_blocks(buffer: Buffer, requirement: Requirement) -> int:
    return buffer.size - buffer.size % requirement.size
