from collections.abc import Callable
from typing import Any

from lpaikit import lifecycle, perf
from lpaikit.exercises._marking import Wrong, attempt, plain

# What the application itself needs from an earlier step. The runtime judges the handles.
_NEEDS = {
    "QnnBackend_create": "pick providers",
    "QnnSystemContext_create": "pick providers",
    "load the file": "QnnBackend_getProperty",
    "QnnGraph_retrieve": "QnnSystemContext_getBinaryInfo",
}


def call_order(answer: Any) -> None:
    steps = plain(answer)
    if not isinstance(steps, list):
        raise Wrong("the answer", "a list of steps", type(answer).__name__)
    rt = lifecycle.Runtime(disable_async=True)
    made: dict[str, Any] = {}
    known = _steps(rt, made.get)
    for number, step in enumerate(steps, 1):
        given = f"step {number}, {step!r}"
        if not isinstance(step, str) or step not in known:
            raise Wrong(given, "a step of the list, or the name of a QNN call", "an unknown step")
        if step in _NEEDS and _NEEDS[step] not in made:
            raise Wrong(given, "all that it needs", f"nothing yet from {_NEEDS[step]}")
        made[step] = attempt(given, known[step])
    if not rt.runs:
        raise Wrong(f"{len(steps)} steps", "an inference", "no QnnGraph_execute")


def _steps(rt: lifecycle.Runtime, got: Callable[[str], Any]) -> dict[str, Callable[[], object]]:
    """What each step does. ``got`` gives an earlier step's result, or None."""
    needed: dict[str, Callable[[], object]] = {
        "pick providers": lambda: None,
        "QnnBackend_create": lambda: rt.QnnBackend_create(lifecycle.Provider("LPAI")),
        "QnnSystemContext_create": lambda: rt.QnnSystemContext_create(lifecycle.Provider("System")),
        "QnnBackend_getProperty": lambda: rt.QnnBackend_getProperty(
            got("QnnBackend_create"), lifecycle.ALIGNMENT_REQ
        ),
        "load the file": lambda: rt.load_file(lifecycle.compile_binary()),
        "QnnContext_createFromBinary": lambda: rt.QnnContext_createFromBinary(
            got("QnnBackend_create"), got("load the file")
        ),
        "QnnSystemContext_getBinaryInfo": lambda: rt.QnnSystemContext_getBinaryInfo(
            got("QnnSystemContext_create"), got("load the file")
        ),
        "QnnGraph_retrieve": lambda: rt.QnnGraph_retrieve(
            got("QnnContext_createFromBinary"), "kws"
        ),
        "QnnGraph_finalize": lambda: rt.QnnGraph_finalize(got("QnnGraph_retrieve")),
        "QnnGraph_execute": lambda: rt.QnnGraph_execute(
            got("QnnGraph_retrieve"), rt.allocate("features", 64), rt.allocate("scores", 32)
        ),
    }
    optional: dict[str, Callable[[], object]] = {
        "QnnInterface_getProviders": lambda: None,
        "QnnSystemInterface_getProviders": lambda: None,
        "QnnGraph_getProperty": lambda: rt.QnnGraph_getProperty(
            got("QnnGraph_retrieve"), lifecycle.SCRATCH_MEM_SIZE
        ),
        "QnnGraph_setConfig": lambda: rt.QnnGraph_setConfig(
            got("QnnGraph_retrieve"), perf.PerfCfg()
        ),
        "QnnMem_register": lambda: rt.QnnMem_register(
            got("QnnContext_createFromBinary"), rt.allocate("shared", 64)
        ),
        "wait": rt.wait,
        "QnnContext_free": lambda: rt.QnnContext_free(got("QnnContext_createFromBinary")),
        "QnnSystemContext_free": lambda: rt.QnnSystemContext_free(got("QnnSystemContext_create")),
        "QnnBackend_free": lambda: rt.QnnBackend_free(got("QnnBackend_create")),
    }
    return needed | optional
