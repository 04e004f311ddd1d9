"""The simulated backend: QNN's calls, with the rules that depend on mode, memory and time."""

from dataclasses import replace
from functools import partial

from lpaikit import alignment, bitmask, perf
from lpaikit._arguments import one_of
from lpaikit.lifecycle import _kws
from lpaikit.lifecycle._backend import Backend, Provider
from lpaikit.lifecycle._buffers import Buffer
from lpaikit.lifecycle._graph import Context
from lpaikit.lifecycle._machine import Handle, fault
from lpaikit.lifecycle._process import LIBRARIES, Device
from lpaikit.lifecycle._recorder import CALL_US, Job, Run, recorded

ALIGNMENT_REQ = "QNN_LPAI_BACKEND_GET_PROP_ALIGNMENT_REQ"
REQUIRE_PERSISTENT_BINARY = "QNN_LPAI_BACKEND_GET_PROP_REQUIRE_PERSISTENT_BINARY"
SCRATCH_MEM_SIZE = "QNN_LPAI_GRAPH_GET_PROP_SCRATCH_MEM_SIZE"
PERSISTENT_MEM_SIZE = "QNN_LPAI_GRAPH_GET_PROP_PERSISTENT_MEM_SIZE"


class Runtime(Backend):
    """A model of one application and the LPAI backend, on a virtual clock.

    Strict use raises ``RuleError`` at the faulty call, before it has any effect. Lenient use lets
    the consequence happen: a call that fails gives None, and after a crash no call does anything.
    Either way ``findings``, ``calls`` and ``runs`` keep the record.

    :param mode: "x86", "fastrpc" or "direct".
    :param misalignment: what a misaligned buffer does in lenient use: "error", "crash" or
        "wrong_result".
    """

    def __init__(
        self,
        mode: str = "fastrpc",
        *,
        strict: bool = True,
        disable_async: bool = False,
        platform_config_file: str | None = None,
        misalignment: str = "error",
        device: Device | None = None,
    ) -> None:
        super().__init__(mode, strict, misalignment, device or Device())
        if not isinstance(disable_async, bool):
            raise ValueError(f"disable_async is {disable_async!r}; it must be True or False")
        self.disable_async = disable_async
        self.platform_config_file = platform_config_file

    @recorded
    def QnnInterface_getProviders(self, library: str | None) -> list[Provider]:
        """The backends in a library that ``dlopen`` loaded."""
        return [Provider(name) for name in self._providers(library) if name != "System"]

    @recorded
    def QnnSystemInterface_getProviders(self, library: str | None) -> list[Provider]:
        """The system interface, which ``libQnnSystem.so`` has."""
        return [Provider(name) for name in self._providers(library) if name == "System"]

    @recorded
    def pick_provider(self, providers: list[Provider] | None, backend_id: str) -> Provider:
        """The loop in which an application looks for its backend's ID."""
        wanted = Provider(one_of("backend_id", backend_id, LIBRARIES.values()))
        if wanted not in (providers or ()):
            offered = ", ".join(provider.backend_id for provider in providers or ()) or "none"
            message = f"no provider has the ID of {backend_id}; the library offers {offered}"
            self._fail(
                fault("zero_providers", message, f"load libQnn{backend_id.title()}.so", "null")
            )
        return wanted

    @recorded
    def QnnBackend_create(self, provider: Provider | None) -> Handle | None:
        """Start a backend. LPAI opens the platform file now, if one is set."""
        name = self._provider_id(provider, system=False)
        if name == "LPAI" and self.platform_config_file is not None:
            path = self.device._absolute(self.platform_config_file)
            if path not in self.device.files:
                message = f'platform_config_file "{self.platform_config_file}": cannot open {path}'
                fix = "give the file's absolute path, or leave the setting out"
                self._fail(fault("platform_config_missing", message, fix))
        return self._apply(None, f"{name.lower()}_backend")

    @recorded
    def QnnSystemContext_create(self, provider: Provider | None) -> Handle | None:
        """Create the handle that reads a binary's metadata."""
        self._provider_id(provider, system=True)
        return self._apply(None, "system")

    @recorded
    def QnnBackend_getProperty(
        self, backend: Handle | None, key: str
    ) -> alignment.Requirement | bool:
        """``ALIGNMENT_REQ`` (illustrative values) or ``REQUIRE_PERSISTENT_BINARY``."""
        one_of("key", key, (ALIGNMENT_REQ, REQUIRE_PERSISTENT_BINARY))
        self._check(backend)
        return self._requirement if key == ALIGNMENT_REQ else self.mode == "direct"

    @recorded
    def QnnSystemContext_getBinaryInfo(
        self, system: Handle | None, binary: Buffer | None
    ) -> _kws.BinaryInfo:
        """The graph's name and sizes. It needs no context."""
        self._check(system)
        return self._read_info(self._usable(binary, 0))

    @recorded
    def QnnContext_create(self, backend: Handle | None) -> Handle | None:
        """An empty context to build a graph in, as the generator does on a PC."""
        self._check(backend)
        if self.mode != "x86":
            message = f"QnnContext_create starts a new graph, which {self.mode} mode cannot build"
            fix = "compile on an x86 host, and call QnnContext_createFromBinary"
            self._fail(fault("lpai_mode_unsupported", message, fix))
        blank = _kws.compile_binary()  # the model computes only one graph, whatever is added
        copy = Buffer("binary", 0, len(blank))
        copy._data[:] = blank
        return self._new_context(backend, Context(self._read_info(copy), copy))

    @recorded
    def QnnContext_createFromBinary(
        self,
        backend: Handle | None,
        binary: Buffer | None,
        *,
        is_persistent_binary: bool = False,
        island: bool = False,
    ) -> Handle | None:
        """Load a binary. A persistent one is used where it lies; any other is copied."""
        self._check(backend)
        binary = self._aligned(self._usable(binary, 0))
        info = self._read_info(binary)
        if info.enable_hw_ver != self.device.hw_ver and self.mode != "x86":
            message = (
                f"the binary is for {info.enable_hw_ver}, but the device is {self.device.hw_ver}"
            )
            fix = f'compile with enable_hw_ver "{self.device.hw_ver}"'
            self._fail(fault("soc_mismatch", message, fix))
        if self.mode == "direct" and not is_persistent_binary:
            message = "direct mode needs a persistent binary, but is_persistent_binary is false"
            fix = "set it to true, and keep the buffer until QnnContext_free"
            self._fail(fault("persistent_binary_released", message, fix))
        if island and self.mode != "direct":
            message = (
                f"island mode is asked for in {self.mode} mode, whose client is not on the aDSP"
            )
            self._fail(fault("lpai_mode_unsupported", message, "run in direct mode"))
        if island and not binary.island:
            message = "the context is for island mode, but its binary is not in the island pool"
            self._fail(fault("island_mode_violation", message, "load the binary with island=True"))
        self._place({"binary": binary})
        if not is_persistent_binary:
            original, binary = binary, replace(binary)
            binary._data[:] = original._data
        return self._new_context(backend, Context(info, binary, island))

    @recorded
    def QnnMem_register(self, context: Handle | None, buffer: Buffer | None) -> None:
        """Share a buffer with the backend. In the model it stays shared until the context ends."""
        handle = self._check(context)
        buffer = self._aligned(self._usable(buffer, 0))
        if buffer in self._contexts[handle].registered:
            message = f"{buffer.name} is already registered with {handle.name}"
            fix, status = "register it once, and reuse it", "QNN_MEM_ERROR_ALREADY_REGISTERED"
            self._fail(fault("buffer_registration_failed", message, fix, status))
        self._contexts[handle].registered.append(buffer)

    @recorded
    def QnnGraph_create(self, context: Handle | None, name: str) -> Handle | None:
        """Add a graph to a context that ``QnnContext_create`` made."""
        return self._new_graph(self._check(context), name)

    @recorded
    def QnnGraph_retrieve(
        self, context: Handle | None, name: str, *, via: Handle | None = None
    ) -> Handle | None:
        """Find a graph by name. ``via`` makes the call through another backend's functions."""
        handle = self._check(context, via)
        names = {g.name: g for g in self._machine.live("graph") if g.parent is handle}
        known = [self._contexts[handle].info.graph] if handle.from_binary else list(names)
        if name not in known:
            message = f'{handle.name} has no graph "{name}"; it has {", ".join(known) or "none"}'
            fix = "take the name from QnnSystemContext_getBinaryInfo"
            self._fail(fault("graph_not_found", message, fix, "QNN_GRAPH_ERROR_INVALID_NAME"))
        return names.get(name) or self._new_graph(handle, name)

    @recorded
    def QnnGraph_addNode(self, graph: Handle | None) -> None:
        """Add an operation. The model judges only whether that is allowed."""
        self._check(graph)

    @recorded
    def QnnTensor_createGraphTensor(self, graph: Handle | None) -> None:
        """Add a tensor. The model judges only whether that is allowed."""
        self._check(graph)

    @recorded
    def QnnGraph_getProperty(self, graph: Handle | None, key: str) -> int:
        """``SCRATCH_MEM_SIZE`` or ``PERSISTENT_MEM_SIZE``, in bytes."""
        one_of("key", key, (SCRATCH_MEM_SIZE, PERSISTENT_MEM_SIZE))
        needs = self._graphs[self._check(graph)].needs
        return needs["scratch" if key == SCRATCH_MEM_SIZE else "persistent"]

    @recorded
    def QnnGraph_setConfig(
        self,
        graph: Handle | None,
        *settings: perf.PerfCfg | perf.EnpuPerfCfg | perf.CoreAffinity,
        scratch: Buffer | None = None,
        persistent: Buffer | None = None,
    ) -> None:
        """Give a graph its settings and its two buffers, in one call or in several."""
        handle = self._check(graph)
        changed = self._graphs[handle].configured(settings)
        perf.vote(changed.workload, enpu=changed.enpu, profile=self.device.profile)  # a real level?
        if handle.finalized:  # assumed: new settings face the same admission as at finalize
            self._admit(changed)
        given = {"scratch": scratch, "persistent": persistent}
        buffers = {
            kind: self._aligned(self._usable(buffer, changed.needs[kind]))
            for kind, buffer in given.items()
            if buffer is not None
        }
        self._place(buffers, replacing=handle)
        self._graphs[handle] = replace(changed, memory=changed.memory | buffers)

    @recorded
    def QnnGraph_finalize(self, graph: Handle | None) -> None:
        """Make a graph ready. This is where memory must be set, and a client is admitted."""
        handle = self._check(graph)
        state = self._graphs[handle]
        for kind, size in state.needs.items():
            if self.mode == "direct" and kind not in state.memory:
                message = f"{handle.name} needs {size:,} bytes of {kind} memory, and none is set"
                fix = f"in direct mode, pass {kind} memory to QnnGraph_setConfig before finalize"
                self._fail(fault("scratch_memory_not_set", message, fix))
        self._admit(state)
        if not handle.finalized:
            state.reset(self._requirement)
        self._apply(handle)

    @recorded
    def QnnGraph_execute(
        self,
        graph: Handle | None,
        features: Buffer | None,
        scores: Buffer | None,
        *,
        via: Handle | None = None,
    ) -> None:
        """Submit one inference. Unless ``disable_async`` is set, this returns before it ends."""
        handle = self._check(graph, via)
        state, profile = self._graphs[handle], self.device.profile
        info, wish = state.context.info, state.affinity
        features = self._aligned(self._usable(features, info.input_bytes))
        scores = self._aligned(self._usable(scores, info.output_bytes))
        for buffer in (features, scores):
            if buffer.mem_type != "DDR":
                self._place({"io": buffer})
        self._report(bitmask.check(wish.core_selection, info.enable_core_selection))
        cores = bitmask.allowed(wish.core_selection, wish.affinity, info.enable_core_selection)
        one_way_us = round(perf.call_overhead_ms(self.mode, profile) * 500)
        latency_us = round(
            perf.vote(state.workload, state.perf, state.enpu, profile).latency_ms * 1000
        )
        # One application's runs queue up. perf.schedule shows clients that compete for cores.
        start = max(self.now_us + CALL_US + one_way_us, self.runs[-1].end_us if self.runs else 0)
        self.runs.append(Run(handle.name, cores.preferred[0], start, start + max(1, latency_us)))
        complete = partial(state.run, features, scores, self._requirement)
        self._jobs.append(Job(self.runs[-1], features, scores, complete))
        returns = self.runs[-1].end_us if self.disable_async else self.now_us + CALL_US + one_way_us
        self._advance(returns + one_way_us)

    @recorded
    def QnnContext_free(self, context: Handle | None) -> None:
        """Free a context and its graphs. Assumed: it waits for runs that have not ended."""
        self._check(context)
        self._drain()
        self._apply(context)

    @recorded
    def QnnSystemContext_free(self, system: Handle | None) -> None:
        """Free the system context: after the contexts, and before the backend."""
        self._apply(self._check(system))

    @recorded
    def QnnBackend_free(self, backend: Handle | None) -> None:
        """Free the backend, last of all."""
        self._apply(self._check(backend))
