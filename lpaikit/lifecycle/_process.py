"""What an application does besides calling QNN: it loads, allocates, reads, waits and prints."""

import posixpath
from dataclasses import dataclass

from lpaikit import alignment, backends, memory
from lpaikit._arguments import HARDWARE_VERSIONS, MODES, one_of, whole
from lpaikit.findings import Finding
from lpaikit.knowledge import Profile
from lpaikit.lifecycle._buffers import POISON, Buffer
from lpaikit.lifecycle._graph import Context, Graph
from lpaikit.lifecycle._machine import SUCCESS, UNKNOWN_ERROR, Handle, Machine, fault
from lpaikit.lifecycle._recorder import CRASH, Recorder, recorded
from lpaikit.perf import ILLUSTRATIVE

MISALIGNMENT = {"error": UNKNOWN_ERROR, "crash": CRASH, "wrong_result": SUCCESS}
LIBRARIES = {f"libQnn{name.title()}.so": name for name in (*backends.HARDWARE, "System")}
_FOLDER = "/data/local/tmp/kws"
_HEAP = 0x1000_0000
_LARGEST_BUFFER = 2**28


@dataclass(frozen=True)
class Device:
    """The simulated device. By default every library is on the search path."""

    files: tuple[str, ...] = tuple(f"{_FOLDER}/{name}" for name in LIBRARIES)
    ld_library_path: str = _FOLDER
    working_directory: str = _FOLDER
    hw_ver: str = "v6"
    profile: Profile = ILLUSTRATIVE

    def __post_init__(self) -> None:
        one_of("hw_ver", self.hw_ver, HARDWARE_VERSIONS)

    def _absolute(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.working_directory, path))


class Process(Recorder):
    def __init__(self, mode: str, strict: bool, misalignment: str, device: Device) -> None:
        super().__init__(strict)
        self.mode = one_of("mode", mode, MODES)
        self.misalignment = one_of("misalignment", misalignment, MISALIGNMENT)
        self.device = device
        self.in_island = False
        self.buffers: list[Buffer] = []
        self._machine = Machine()
        self._contexts: dict[Handle, Context] = {}
        self._graphs: dict[Handle, Graph] = {}
        profile = device.profile
        self._requirement = alignment.Requirement(profile.start_alignment, profile.size_alignment)

    @property
    def handles(self) -> list[Handle]:
        """Every handle made so far, live or not."""
        return list(self._machine.handles)

    @recorded
    def dlopen(self, library: str) -> str:
        """Load a library by name or by path, and give the path that was loaded."""
        one_of("the library's name", posixpath.basename(library), LIBRARIES)
        search_path = self.device.ld_library_path
        found = backends.search(library, "cpu", {"LD_LIBRARY_PATH": search_path}).candidates
        for path in map(self.device._absolute, [library] if "/" in library else found):
            if path in self.device.files:
                return path
        copies = [f for f in self.device.files if f.endswith("/" + posixpath.basename(library))]
        fix = f"add {posixpath.dirname(copies[0])} to LD_LIBRARY_PATH" if copies else "deploy it"
        where = "on the device" if "/" in library else f'on LD_LIBRARY_PATH "{search_path}"'
        self._fail(fault("library_not_found", f"{library} is not {where}", fix, "null"))
        return ""

    @recorded
    def allocate(
        self, name: str, size: int, mem_type: str = "DDR", *, offset: int = 0, island: bool = False
    ) -> Buffer:
        """Exactly ``size`` zeroed bytes, ``offset`` bytes past an aligned address.

        ``island`` takes them from the pool that stays powered in island mode.
        """
        return self._allocate(name, size, mem_type, offset, island)

    @recorded
    def load_file(
        self, binary: bytes, mem_type: str = "DDR", *, offset: int = 0, island: bool = False
    ) -> Buffer:
        """Read a context binary into a new buffer, whose size is rounded up for you."""
        size = alignment.align_up(max(1, len(binary)), self._requirement.size)
        buffer = self._allocate("binary", size, mem_type, offset, island)
        buffer._data[: len(binary)], buffer._file_size = binary, len(binary)
        return buffer

    @recorded
    def write(self, buffer: Buffer | None, data: bytes) -> None:
        """Copy bytes to the start of a buffer."""
        buffer = self._touch(buffer, len(data), "written")
        buffer._data[: len(data)] = data[: buffer.size]
        del buffer._data[buffer.size :]

    @recorded
    def read(self, buffer: Buffer | None, count: int) -> list[int]:
        """The first ``count`` bytes that a buffer holds at this moment."""
        return list(self._touch(buffer, whole("count", count), "read")._data[:count])

    @recorded
    def free(self, buffer: Buffer | None) -> None:
        """Give a buffer back. Its next owner overwrites it at once."""
        if buffer is None:
            return
        if buffer.freed:
            message = f"{buffer.name} is freed a second time"
            self._fail(fault("teardown_order", message, "free each buffer once", CRASH))
        self._report(self._still_needed(buffer), SUCCESS)
        buffer.freed, buffer._data[:] = True, POISON * buffer.size

    @recorded
    def sleep(self, microseconds: int) -> None:
        """Let virtual time pass."""
        self._advance(self.now_us + whole("microseconds", microseconds))

    @recorded
    def wait(self) -> None:
        """Wait for every submitted inference. The real call for this is not established."""
        self._drain()

    @recorded
    def printf(self, text: str) -> None:
        """Stand in for any logging. Nothing is printed."""
        self._keep_off_island(f"printf({text!r})", "log after leaving island mode")

    @recorded
    def enter_island(self) -> None:
        """Let the rest of the SoC sleep. This stands in for the platform's own switch."""
        if not any(self._contexts[handle].island for handle in self._machine.live("context")):
            message = "island mode is entered, but no live context is enabled for it"
            fix = "create the context with island=True (QNN_LPAI_CONTEXT_SET_CFG_ENABLE_ISLAND)"
            self._fail(fault("island_mode_violation", message, fix))
        self.in_island = True

    @recorded
    def leave_island(self) -> None:
        """Wake the rest of the SoC."""
        self.in_island = False

    @recorded
    def exit(self) -> None:
        """End the program, and report what it never freed."""
        leaks = [finding for _, finding in self._machine.leaks()]
        if held := [buffer for buffer in self.buffers if not buffer.freed]:
            names, size = ", ".join(b.name for b in held), sum(b.size for b in held)
            message = f"{size:,} bytes are never freed ({names})"
            leaks.append(Finding("resource_leak", "error", message, "free them after the context"))
        self._report(leaks, SUCCESS)

    def _allocate(self, name: str, size: int, mem_type: str, offset: int, island: bool) -> Buffer:
        whole("size", size, 1, _LARGEST_BUFFER)
        whole("offset", offset)
        one_of("mem_type", mem_type, memory.MEM_TYPES)
        self._keep_off_island(f"allocating {name}", "allocate it before entering island mode")
        end = self.buffers[-1].address + self.buffers[-1].size if self.buffers else _HEAP
        address = alignment.align_up(end, self._requirement.start) + offset
        self.buffers.append(Buffer(name, address, size, mem_type, island))
        self.calls[-1].on = name
        return self.buffers[-1]

    def _keep_off_island(self, action: str, fix: str) -> None:
        if self.in_island:  # assumed: a crash, as the code and the heap are in unpowered memory
            message = f"{action} is not possible in island mode"
            self._fail(fault("island_mode_violation", message, fix, CRASH))

    def _usable(self, buffer: Buffer | None, needs: int, status: str = UNKNOWN_ERROR) -> Buffer:
        """The buffer, once it is known to exist, to be unfreed and to be large enough."""
        call = self.calls[-1].name
        if buffer is None:
            self._fail(fault("invalid_handle", f"{call} got a null buffer", "allocate it first"))
        if not isinstance(buffer, Buffer) or buffer not in self.buffers:
            raise ValueError(f"{call} got {buffer!r}; it must be a buffer of this runtime")
        if buffer.freed:
            message = f"{call} uses {buffer.name} after it was freed"
            self._fail(fault("use_after_free", message, "free it after its last use", SUCCESS))
        if buffer.size < needs:
            message = f"{buffer.name} holds {buffer.size:,} bytes, but {needs:,} are needed"
            fix = f"allocate {alignment.align_up(needs, self._requirement.size):,} bytes"
            self._fail(fault("buffer_too_small", message, fix, status))
        return buffer

    def _touch(self, buffer: Buffer | None, count: int, verb: str) -> Buffer:
        buffer = self._usable(buffer, count, SUCCESS)
        for job in reversed(self._jobs):
            if buffer is job.scores or (buffer is job.features and verb == "written"):
                message = (
                    f"{buffer.name} is {verb} {job.run.end_us - self.now_us:,} µs before "
                    f"the run of {job.run.graph} ends"
                )
                fix = "wait for the run to end, or set disable_async to true"
                self._fail(fault("async_output_not_ready", message, fix, SUCCESS))
                break
        return buffer

    def _still_needed(self, buffer: Buffer) -> list[Finding]:
        rule, users = "use_after_free", []
        for handle in self._machine.live("context"):
            if buffer is self._contexts[handle].binary:
                rule = "persistent_binary_released"
            if buffer in (self._contexts[handle].binary, *self._contexts[handle].registered):
                users.append(handle.name)
        users += [
            g.name for g in self._machine.live("graph") if buffer in self._graphs[g].memory.values()
        ]
        fix = "free it after QnnContext_free" if users else "wait for the run to end first"
        users += [f"a run of {j.run.graph}" for j in self._jobs if buffer in (j.features, j.scores)]
        if not users:
            return []
        return [
            Finding(rule, "error", f"{buffer.name} is freed while {users[0]} still uses it", fix)
        ]
