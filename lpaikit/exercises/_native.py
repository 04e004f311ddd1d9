"""The marker for the lesson on the real runtime. It needs no real library."""

from collections.abc import Callable

from lpaikit import trace
from lpaikit.exercises._marking import Wrong, attempt, marker

_SAVER = {
    "load": "contextCreateFromBinary(backend_0, NULL, NULL, binary, 0, &context_0, NULL)",
    "retrieve": 'graphRetrieve(context_0, "{0}", &{0})',
    "configure": "graphSetConfig(context_0_{0}, settings)",
    "finalize": "graphFinalize(context_0_{0}, NULL, NULL)",
    "execute": "graphExecute(context_0_{0}, inputs, 1, outputs, 1, NULL, NULL)",
    "free": "contextFree(context_0, NULL)",
}
_PROGRAMS = (
    "load, retrieve kws, execute kws, free",
    "load, retrieve kws, configure kws, execute kws, execute kws, free",
    "load, retrieve kws, retrieve vad, configure vad, execute kws, execute vad, execute kws, free",
    "load, retrieve kws, execute kws, free, load, retrieve kws, execute kws, free",
)


@marker
def port_to_lpai(answer: Callable[[list[str]], list[str]]) -> None:
    for program in _PROGRAMS:
        calls = program.split(", ")
        ported = attempt(program, answer, list(calls))
        added = [f"finalize {call.split()[1]}" for call in calls if call.startswith("retrieve")]
        if not isinstance(ported, list) or [c for c in ported if c not in added] != calls:
            raise Wrong(program, "a list of the same calls, with only finalize added", ported)
        shown = ", ".join(ported)
        for finding in trace.check_text(_as_trace(ported)).findings:
            raise Wrong(program, "no finding", f"{finding.message} ({shown})", finding.id)
        if len(ported) != len(calls) + len(added):
            raise Wrong(program, "one finalize for each retrieved graph", shown)
        for index, call in enumerate(ported):
            if call in added and call.replace("finalize", "configure") in ported[index:]:
                raise Wrong(program, "configure, then finalize", shown, "scratch_memory_not_set")


def _as_trace(calls: list[str]) -> str:
    body = [_SAVER[verb].format(graph) for verb, _, graph in (c.partition(" ") for c in calls)]
    lines = ["backendCreate(NULL, NULL, &backend_0)", *body, "backendFree(backend_0)"]
    return "".join(f"VALIDATE(error, interface.{line});\n" for line in lines) + "}"
