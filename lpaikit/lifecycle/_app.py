"""A correct application, so that a lesson can start at the step that it is about."""

from dataclasses import dataclass

from lpaikit._arguments import one_of
from lpaikit.alignment import align_up
from lpaikit.lifecycle import _kws
from lpaikit.lifecycle._buffers import Buffer
from lpaikit.lifecycle._machine import Handle
from lpaikit.lifecycle._runtime import PERSISTENT_MEM_SIZE, SCRATCH_MEM_SIZE, Runtime
from lpaikit.perf import CoreAffinity, EnpuPerfCfg, PerfCfg

STAGES = ("handles", "context", "graph", "configured", "finalized")


@dataclass
class App:
    """An application's handles and buffers. What it has not made yet is None."""

    runtime: Runtime
    backend: Handle | None = None
    system: Handle | None = None
    binary: Buffer | None = None
    context: Handle | None = None
    graph: Handle | None = None
    scratch: Buffer | None = None
    persistent: Buffer | None = None
    features: Buffer | None = None
    scores: Buffer | None = None

    def infer(self, frame: bytes) -> list[int] | None:
        """Write a frame, execute, wait, and read the twelve scores."""
        self.runtime.write(self.features, frame)
        self.runtime.QnnGraph_execute(self.graph, self.features, self.scores)
        if not self.runtime.disable_async:
            self.runtime.wait()
        return self.runtime.read(self.scores, _kws.KEYWORDS)

    def tear_down(self) -> None:
        """Free whatever is still live, in the right order, and exit."""
        runtime = self.runtime
        for kind, free in (
            ("context", runtime.QnnContext_free),
            ("system", runtime.QnnSystemContext_free),
            ("backend", runtime.QnnBackend_free),
        ):
            for handle in reversed(runtime._machine.live(kind)):
                free(handle)
        for buffer in reversed(runtime.buffers):
            if not buffer.freed:
                runtime.free(buffer)
        runtime.exit()


def bring_up(
    runtime: Runtime,
    *settings: PerfCfg | EnpuPerfCfg | CoreAffinity,
    binary: bytes | None = None,
    until: str = "finalized",
    mem_type: str = "DDR",
    island: bool = False,
) -> App:
    """Make the right calls, from loading the libraries up to a stage.

    :param until: "handles" (backend and system context), "context", "graph" (retrieved, with
        input and output buffers), "configured" or "finalized".
    :param mem_type: where scratch and persistent memory go, in direct mode.
    """
    stages = STAGES[: STAGES.index(one_of("until", until, STAGES)) + 1]
    rt, app, direct = runtime, App(runtime), runtime.mode == "direct"

    def allocate(name: str, size: int | None, mem_type: str = "DDR") -> Buffer | None:
        if size is None:
            return None
        return rt.allocate(name, align_up(size, rt._requirement.size), mem_type, island=island)

    providers = rt.QnnInterface_getProviders(rt.dlopen("libQnnLpai.so"))
    app.backend = rt.QnnBackend_create(rt.pick_provider(providers, "LPAI"))
    providers = rt.QnnSystemInterface_getProviders(rt.dlopen("libQnnSystem.so"))
    app.system = rt.QnnSystemContext_create(rt.pick_provider(providers, "System"))
    if "context" in stages and app.backend:
        app.binary = rt.load_file(
            _kws.compile_binary() if binary is None else binary, island=island
        )
        app.context = rt.QnnContext_createFromBinary(
            app.backend, app.binary, is_persistent_binary=direct, island=island
        )
    if "graph" in stages and app.context:
        app.graph = rt.QnnGraph_retrieve(app.context, "kws")
        app.features = allocate("features", _kws.FEATURES)
        app.scores = allocate("scores", _kws.KEYWORDS)
    if "configured" in stages and app.graph:
        if direct or mem_type != "DDR":
            size = rt.QnnGraph_getProperty(app.graph, SCRATCH_MEM_SIZE)
            app.scratch = allocate("scratch", size, mem_type)
            size = rt.QnnGraph_getProperty(app.graph, PERSISTENT_MEM_SIZE)
            app.persistent = allocate("persistent", size, mem_type)
        rt.QnnGraph_setConfig(app.graph, *settings, scratch=app.scratch, persistent=app.persistent)
    if "finalized" in stages and app.graph:
        rt.QnnGraph_finalize(app.graph)
    return app
