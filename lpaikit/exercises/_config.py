"""The marker for the lesson on reading a failure."""

from typing import Any

from lpaikit.exercises._marking import Wrong, marker

# For each log: the lines that may be named, the cause, and what the deciding line does.
_FAILURES = {
    "A": ((3,), "sdk_version_mismatch", "the first error, which says what disagrees"),
    "B": ((4,), "missing_dependency", "the first error that names a reason"),
    "D": ((2, 3), "dsp_crash_ssr", "the line at which the DSP goes down"),
}


@marker
def read_four_logs(readings: Any) -> None:
    if not isinstance(readings, dict) or set(readings) != set("ABCD"):
        raise Wrong("the four logs", 'a dictionary with "A", "B", "C" and "D"', repr(readings))
    for name, reading in sorted(readings.items()):
        if name not in _FAILURES:
            if reading is not None:
                raise Wrong(f"log {name}", "no cause: nothing here has failed", repr(reading))
            continue
        lines, rule, deciding = _FAILURES[name]
        if not isinstance(reading, tuple | list) or len(reading) != 2:
            raise Wrong(f"log {name}", "a line and a rule id: this run failed", repr(reading), rule)
        if reading[0] not in lines:
            raise Wrong(f"log {name}", deciding, f"line {reading[0]!r}", rule)
        if reading[1] != rule:
            raise Wrong(f"log {name}, line {reading[0]}", rule, repr(reading[1]), rule)
