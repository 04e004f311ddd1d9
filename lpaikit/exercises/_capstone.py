"""The capstone's markers: the search paths, the application and the parameters file."""

from typing import Any

from lpaikit import backends, config, lifecycle, perf
from lpaikit.exercises._marking import Wrong, attempt, marker
from lpaikit.exercises._runtime import right_scores

FOLDER = "/data/local/tmp/kws"
FILES = (
    f"{FOLDER}/libQnnSystem.so",
    f"{FOLDER}/adsp/libQnnSystem.so",
    f"{FOLDER}/adsp/libQnnLpai.so",
    "/vendor/lib/rfsa/adsp/libQnnLpai.so",
)
SCRATCH_BYTES = 2_200_000
HOP_MS, WINDOW_MS = 10, 2.5


@marker
def capstone_paths(environment: Any) -> None:
    for file in backends.lpai_files("direct", client="own"):
        found = backends.search(file.name, file.side, environment, FILES, direct=True)
        wanted = f"{FOLDER}/{'adsp/' if file.side == 'dsp' else ''}{file.name}"
        if found.winner != wanted:
            given = f"{found.variable}={environment.get(found.variable, '')!r}"
            rule = "skel_not_found" if file.side == "dsp" else "library_not_found"
            raise Wrong(
                given, f"the {file.side.upper()} loads {wanted}", found.winner or "no copy", rule
            )


@marker
def capstone_application(application: Any) -> None:
    binary = lifecycle.compile_binary("0", scratch_bytes=SCRATCH_BYTES)
    frames = [lifecycle.audio_frame(keyword) for keyword in (None, 3, 3)]
    wanted = right_scores(frames)
    # The second board catches a size or a delay that was copied from the first.
    slow = perf.Profile(clock_levels_mhz=(5,), start_alignment=1024, size_alignment=1024)
    for profile in (perf.ILLUSTRATIVE, slow):
        given = f"three frames, on a board whose size alignment is {profile.size_alignment}"
        runtime = lifecycle.Runtime("direct", device=lifecycle.Device(profile=profile))
        scores = attempt(given, application, runtime, binary, frames)
        if scores != wanted:
            raise Wrong(given, wanted, scores)
        attempt(given, runtime.exit)


@marker
def capstone_config(text: Any) -> None:
    if not isinstance(text, str):
        raise Wrong(repr(text), "the text of lpaiParams.conf", type(text).__name__)
    files = (text, config.parameters(enable_core_selection="0"))
    for finding in config.check(*files, mode="direct", names=("lpaiParams.conf", "compile.conf")):
        if finding.severity != "note":
            place = f"{finding.file}, line {finding.line}"
            raise Wrong(place, "no error or warning from check", finding.message, finding.id)
    values = config.explain(*files).values
    for key, wanted, rule in (
        ("disable_async", True, "async_output_not_ready"),
        ("client_type", "real_time", "not_admitted"),
    ):
        if values[key] != wanted:
            raise Wrong(key, wanted, values[key], rule)
    asked = perf.PerfCfg(values["fps"], values["ftrt_ratio"])
    given = f"fps {asked.fps}, ftrt_ratio {asked.ftrt_ratio}"
    for finding in perf.admit(perf.KEYWORD_SPOTTER, asked):
        raise Wrong(given, "a client that finalize admits", finding.message, finding.id)
    budget, least = perf.frame_budget(asked.fps, asked.ftrt_ratio), perf.derive(HOP_MS, WINDOW_MS)
    if budget.frame_ms != HOP_MS or budget.window_ms > WINDOW_MS:
        found = f"a {budget.frame_ms:g} ms frame with a {budget.window_ms:g} ms window"
        raise Wrong(given, f"a {HOP_MS} ms frame with a window of {WINDOW_MS} ms or less", found)
    level, lowest = (perf.vote(perf.KEYWORD_SPOTTER, cfg).level for cfg in (asked, least))
    if level > lowest:
        raise Wrong(
            given, f"clock level {lowest}, the lowest that is fast enough", f"level {level}"
        )
