"""The markers of the lessons on the runtime. Each runs the reader's answer on the model."""

from collections.abc import Callable
from itertools import accumulate
from typing import Any

from lpaikit import alignment, lifecycle, memory, perf
from lpaikit.exercises._marking import Wrong, attempt, expect, marker
from lpaikit.lifecycle._app import STAGES

RECORD_US, HOP_US, THRESHOLD = 6_000, 10_000, 150


def right_scores(frames: list[bytes]) -> list[list[int]]:
    app = lifecycle.bring_up(lifecycle.Runtime())
    return [app.infer(frame) or [] for frame in frames]


@marker
def call_order(steps: Any) -> None:
    rt = lifecycle.Runtime(disable_async=True)
    made: dict[str, Any] = {}
    got = made.get
    calls: dict[str, Callable[[], object]] = {
        "pick providers": lambda: (lifecycle.Provider("LPAI"), lifecycle.Provider("System")),
        "QnnBackend_create": lambda: rt.QnnBackend_create(made["pick providers"][0]),
        "QnnSystemContext_create": lambda: rt.QnnSystemContext_create(made["pick providers"][1]),
        "QnnBackend_getProperty": lambda: rt.QnnBackend_getProperty(
            got("QnnBackend_create"), lifecycle.ALIGNMENT_REQ
        ),
        "load the file": lambda: (
            made["QnnBackend_getProperty"] and rt.load_file(lifecycle.compile_binary())
        ),
        "QnnContext_createFromBinary": lambda: rt.QnnContext_createFromBinary(
            got("QnnBackend_create"), got("load the file")
        ),
        "QnnSystemContext_getBinaryInfo": lambda: rt.QnnSystemContext_getBinaryInfo(
            got("QnnSystemContext_create"), got("load the file")
        ),
        "QnnGraph_retrieve": lambda: rt.QnnGraph_retrieve(
            got("QnnContext_createFromBinary"), made["QnnSystemContext_getBinaryInfo"].graph
        ),
        "QnnGraph_finalize": lambda: rt.QnnGraph_finalize(got("QnnGraph_retrieve")),
        "QnnGraph_execute": lambda: rt.QnnGraph_execute(
            got("QnnGraph_retrieve"), rt.allocate("features", 64), rt.allocate("scores", 32)
        ),
    }
    # What the application itself needs from an earlier step; the runtime judges the handles.
    needs = {
        "QnnBackend_create": ("pick providers", "invalid_handle"),
        "QnnSystemContext_create": ("pick providers", "invalid_handle"),
        "load the file": ("QnnBackend_getProperty", "misaligned_buffer"),
        "QnnGraph_retrieve": ("QnnSystemContext_getBinaryInfo", "graph_not_found"),
    }
    if not isinstance(steps, list | tuple):
        raise Wrong("the answer", "a list of steps", type(steps).__name__)
    for number, step in enumerate(steps, 1):
        given = f"step {number}, {step!r}"
        if not isinstance(step, str) or step not in calls or step in made:
            raise Wrong(given, "a step of the lesson's, used once", "an unknown or repeated step")
        if step in needs and needs[step][0] not in made:
            earlier, rule = needs[step]
            raise Wrong(given, "all that it needs", f"nothing yet from {earlier}", rule)
        made[step] = attempt(given, calls[step])
    if not rt.runs:
        raise Wrong(f"{len(steps)} steps", "an inference", "no QnnGraph_execute")


@marker
def shut_down(answer: Any) -> None:
    for stage in (*reversed(STAGES), ""):
        rt = lifecycle.Runtime()
        app = lifecycle.bring_up(rt, until=stage) if stage else lifecycle.App(rt)
        given = f'an application that got as far as "{stage}"' if stage else "nothing made yet"
        attempt(given, answer, rt, app)
        attempt(f"{given}, at exit", rt.exit)
        attempt(f"{given}, shut down a second time", answer, rt, app)


@marker
def double_buffer(answer: Any) -> None:
    slow = perf.Profile(clock_levels_mhz=(5,))  # it catches a sleep in place of a wait
    for count, profile in (*((n, perf.ILLUSTRATIVE) for n in (5, 2, 1, 0)), (3, slow)):
        given = f"{count} frame{'s' * (count != 1)}{' on a slower board' * (profile is slow)}"
        rt = lifecycle.Runtime(device=lifecycle.Device(profile=profile))
        app = lifecycle.bring_up(rt)
        frames = [lifecycle.audio_frame(keyword) for keyword in range(count)]
        inputs, began = [app.features, rt.allocate("spare", 64)], rt.now_us
        scores = attempt(given, answer, rt, app, inputs, _microphone(rt, frames))
        if scores != (wanted := right_scores(frames)):
            raise Wrong(given, wanted, scores, "async_output_not_ready")
        took, allowed = rt.now_us - began, RECORD_US + count * HOP_US
        if took > allowed and profile is not slow:
            raise Wrong(given, f"at most {allowed:,} µs", f"the right scores after {took:,} µs")


def _microphone(rt: lifecycle.Runtime, frames: list[bytes]) -> Callable[[lifecycle.Buffer], bool]:
    left = list(frames)

    def record(buffer: lifecycle.Buffer) -> bool:
        if not left:
            return False
        rt.write(buffer, left.pop(0))
        rt.sleep(RECORD_US)
        return True

    return record


@marker
def carve(answer: Any) -> None:
    for base, sizes, start, size in (
        (0, [40, 12], 64, 32),
        (4096, [64, 32, 1], 64, 32),
        (4104, [40, 12], 64, 32),
        (1, [65, 128], 16, 128),
        (100, [], 64, 32),
    ):
        named = {str(index): value for index, value in enumerate(sizes)}
        slots = alignment.layout(named, alignment.Requirement(start, size), base).slots
        wanted = [(slot.address, slot.size + slot.tail) for slot in slots]
        expect(answer, (base, sizes, start, size), wanted, "misaligned_buffer")


@marker
def choose_memory(answer: Any) -> None:
    for mode, scratch, persistent in (
        ("direct", 96_000, 1_536),
        ("fastrpc", 96_000, 1_536),
        ("x86", 96_000, 1_536),
        ("direct", 1_939_904, 64),
        ("direct", 1_939_968, 64),
        ("direct", 2_000_000, 1_536),
        ("direct", 4_000_000, 1_984_000),
        ("direct", 4_000_064, 1_536),
    ):
        plan = memory.fastest({"scratch": scratch, "persistent": persistent}, mode)
        wanted = [request.mem_type for request in plan.requests]
        expect(answer, (mode, [scratch, persistent]), wanted, "tcm_llc_misuse")


@marker
def island_loop(answer: Any) -> None:
    for spoken in ((None, 3, 3, None, None, 7, 7), (0, 0, None), (None,), ()):
        _listen(answer, list(spoken))


def _listen(answer: Any, spoken: list[int | None]) -> None:
    given, frames = f"frames of the keywords {spoken}", list(map(lifecycle.audio_frame, spoken))
    rt = lifecycle.Runtime("direct", disable_async=True)
    app = lifecycle.bring_up(rt, island=True)
    reports = []

    def report(keyword: int) -> None:
        rt.printf(f"keyword {keyword}")
        reports.append((len(rt.runs), keyword))

    attempt(given, answer, rt, app, frames, report)
    numbered = enumerate(right_scores(frames), 1)
    wanted = [(n, scores.index(max(scores))) for n, scores in numbered if max(scores) > THRESHOLD]
    if reports != wanted or len(rt.runs) != len(frames):
        expected = f"{len(frames)} runs, and (frame, keyword) reports {wanted}"
        raise Wrong(given, expected, f"{len(rt.runs)} runs, and {reports}")
    names = [call.name for call in rt.calls]
    switch = {"enter_island": True, "leave_island": False}
    inside = accumulate(names, lambda now, name: switch.get(name, now), initial=False)
    if ("QnnGraph_execute", False) in zip(names, inside, strict=False):
        raise Wrong(given, "every inference in the island", "one with the SoC awake")
    if rt.in_island or names.count("leave_island") > len(wanted) + 1:
        raise Wrong(given, "to leave once for each report, and at the end", "other wake-ups")
