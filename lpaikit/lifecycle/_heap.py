"""The application's memory: its buffers, and whether one is fit to be used."""

from dataclasses import dataclass, replace

from lpaikit import alignment, memory
from lpaikit._arguments import flag, of_type, one_of, store, whole
from lpaikit.lifecycle._record import CRASH, Record
from lpaikit.lifecycle.machine import SUCCESS, UNKNOWN_ERROR

_POISON = b"\xdd"  # what freed memory holds once its next owner has used it
_FIRST_ADDRESS = 0x1000_0000
_LARGEST_BUFFER = 2**28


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
        of_type("name", self.name, str)
        one_of("mem_type", self.mem_type, memory.MEM_TYPES)
        store(self, size=whole("size", self.size, 0, _LARGEST_BUFFER))
        store(self, address=whole("address", self.address), island=flag("island", self.island))
        self._data = bytearray(self.size)
        self._file_size = self.size

    def __repr__(self) -> str:
        return f"<{self.name}: {self.size:,} bytes of {self.mem_type} at {self.address:#x}>"

    def _write(self, data: bytes | bytearray) -> None:
        """Copy to the start as much as fits."""
        fitting = data[: self.size]
        self._data[: len(fitting)] = fitting

    def _copy(self) -> "Buffer":
        copy = replace(self)
        copy._write(self._data)
        return copy


class Heap:
    def __init__(self, record: Record, requirement: alignment.Requirement) -> None:
        self.buffers: list[Buffer] = []
        self.requirement = requirement
        self._record = record

    def padded(self, size: int) -> int:
        return alignment.align_up(size, self.requirement.size)

    def next_buffer(self, name: str, size: int, mem_type: str, offset: int, island: bool) -> Buffer:
        """A buffer that follows the last one. It is the heap's once it is added to ``buffers``."""
        end = self.buffers[-1].address + self.buffers[-1].size if self.buffers else _FIRST_ADDRESS
        address = alignment.align_up(end, self.requirement.start) + whole("offset", offset)
        return Buffer(name, address, whole("size", size, 1, _LARGEST_BUFFER), mem_type, island)

    def own(self, buffer: object) -> Buffer:
        if not isinstance(buffer, Buffer) or buffer not in self.buffers:
            call = self._record.current.name
            raise ValueError(f"{call} got {buffer!r}; it must be a buffer of this runtime")
        return buffer

    def usable(
        self, buffer: Buffer | None, needs: int = 0, if_short: str = UNKNOWN_ERROR
    ) -> Buffer:
        """The buffer, once it is known to exist, to be unfreed and to be large enough."""
        record, call = self._record, self._record.current.name
        if buffer is None:
            record.fail("invalid_handle", f"{call} got a null buffer", "allocate it first")
        if self.own(buffer).freed:
            message = f"{call} uses {buffer.name} after it was freed"
            record.let_through("use_after_free", message, "free it after its last use")
        if buffer.size < needs:
            message = f"{buffer.name} holds {buffer.size:,} bytes, but {needs:,} are needed"
            record.let_through(
                "buffer_too_small", message, f"allocate {self.padded(needs):,} bytes"
            )
            if if_short != SUCCESS:
                record.end(if_short)
        return buffer

    def refuse_second_free(self, buffer: Buffer) -> None:
        if self.own(buffer).freed:
            message = f"{buffer.name} is freed a second time"
            self._record.fail("teardown_order", message, "free each buffer once", CRASH)

    def free(self, buffer: Buffer) -> None:
        buffer.freed = True
        buffer._write(_POISON * buffer.size)
