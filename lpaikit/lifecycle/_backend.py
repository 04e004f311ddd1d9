"""The steps that several of the simulated backend's calls share."""

import posixpath
from dataclasses import dataclass

from lpaikit import alignment, memory, perf
from lpaikit.lifecycle import _kws
from lpaikit.lifecycle._buffers import Buffer
from lpaikit.lifecycle._graph import Context, Graph
from lpaikit.lifecycle._machine import Handle, fault
from lpaikit.lifecycle._process import LIBRARIES, MISALIGNMENT, Process


@dataclass(frozen=True)
class Provider:
    """A library's table of functions. LPAI's number is not established, so IDs are names here."""

    backend_id: str


class Backend(Process):
    def _check(self, handle: Handle | None, via: Handle | None = None) -> Handle:
        """The handle, once the state machine has allowed the current call on it."""
        call = self.calls[-1].name
        for given in (handle, via):
            if given is not None and given not in self._machine.handles:
                raise ValueError(f"{call} got {given!r}; it must be a handle of this runtime")
        self._fail(self._machine.check(call, handle))
        assert handle is not None
        if via is not None and via is not handle.root:
            message = f"{handle.name} belongs to {handle.root.name}, but is passed to {via.name}"
            fix = f"give {via.name} a context of its own"
            self._fail(fault("multiple_backends_one_context", message, fix))
        return handle

    def _apply(self, target: Handle | None, stem: str = "") -> Handle | None:
        count = sum(handle.name.rpartition("_")[0] == stem for handle in self._machine.handles)
        return self._machine.apply(self.calls[-1].name, target, f"{stem}_{count}")

    def _new_context(self, backend: Handle | None, context: Context) -> Handle | None:
        if handle := self._apply(backend, "context"):
            self._contexts[handle] = context
        return handle

    def _new_graph(self, context: Handle, name: str) -> Handle | None:
        if handle := self._machine.apply(self.calls[-1].name, context, name):
            self._graphs[handle] = Graph(self._contexts[context])
        return handle

    def _providers(self, library: str | None) -> list[str]:
        if library not in self.device.files:
            message = f"{self.calls[-1].name} is looked up in {library!r}, which was not loaded"
            self._fail(fault("library_not_found", message, "pass what a successful dlopen gave"))
        name = LIBRARIES.get(posixpath.basename(str(library)))
        return [name] if name else []

    def _provider_id(self, provider: Provider | None, system: bool) -> str:
        name = provider.backend_id if isinstance(provider, Provider) else None
        if name is None or (name == "System") != system:
            wanted = "the System provider" if system else "a backend's provider"
            message = f"{self.calls[-1].name} needs {wanted}, but got {name or 'none'}"
            self._fail(fault("invalid_handle", message, "list the providers, and pick one by ID"))
        return str(name)

    def _read_info(self, binary: Buffer) -> _kws.BinaryInfo:
        info = _kws.read_info(bytes(binary._data[: binary._file_size]))
        if info is None:
            cut = binary._data.startswith(_kws.MAGIC)
            what = "a cut or damaged context binary" if cut else "no context binary"
            message = f"the {binary._file_size:,} bytes in {binary.name} are {what}"
            self._fail(fault("context_binary_corrupt", message, "copy it again and compare hashes"))
        assert info is not None
        return info

    def _aligned(self, buffer: Buffer) -> Buffer:
        found = alignment.check(buffer.address, buffer.size, self._requirement, buffer.name)
        self._report(found, MISALIGNMENT[self.misalignment])
        return buffer

    def _place(self, new: dict[str, Buffer], replacing: Handle | None = None) -> None:
        """Judge new buffers together with those that live contexts and graphs already hold."""
        held = {self._contexts[c].binary: "binary" for c in self._machine.live("context")}
        for graph in self._machine.live("graph"):
            for kind, buffer in self._graphs[graph].memory.items():
                if graph is not replacing or kind not in new:
                    held[buffer] = kind
        held |= {buffer: kind for kind, buffer in new.items()}
        requests = (memory.Request(kind, b.size, b.mem_type) for b, kind in held.items())
        found = memory.place(requests, self.mode, self.device.profile).findings
        self._report(f for f in found if f.severity == "error" or f not in self.findings)

    def _admit(self, graph: Graph) -> None:
        self._report(perf.admit(graph.workload, graph.perf, graph.enpu, self.device.profile))
