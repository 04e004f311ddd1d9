"""What the simulated eNPU makes of memory that is not aligned.

Assumed: it moves whole blocks, so it ignores an address's low bits and a part block at the end.
"""

from lpaikit.alignment import Requirement


def read(memory: bytearray, address: int, count: int, requirement: Requirement) -> bytes:
    skew = address % requirement.start
    reachable = memory[: min(count, _whole_blocks(memory, requirement))]
    return (bytes(skew) + reachable)[:count].ljust(count, b"\0")


def write(memory: bytearray, address: int, data: bytes, requirement: Requirement) -> None:
    skew = address % requirement.start
    landed = data[skew:][: _whole_blocks(memory, requirement)]
    memory[: len(landed)] = landed


def _whole_blocks(memory: bytearray, requirement: Requirement) -> int:
    return len(memory) - len(memory) % requirement.size
