"""Markers for the lessons from the first look at LPAI to the first run on a device."""

from itertools import product
from typing import Any

from lpaikit import backends, sdk
from lpaikit.exercises._marking import Wrong, attempt, expect, marker
from lpaikit.quantise import Encoding


@marker
def choose_mode(answer: Any) -> None:
    for asleep, tcm, dumps in product((False, True), repeat=3):
        mode = "island" if asleep else "direct" if tcm else "fastrpc"
        wanted = None if dumps and mode != "fastrpc" else mode
        rule = "tcm_llc_misuse" if wanted == "direct" else "lpai_mode_unsupported"
        expect(answer, (asleep, tcm, dumps), wanted, rule if asleep or tcm else "")


@marker
def mend_paths(answer: Any) -> None:
    if not isinstance(answer, dict) or not all(isinstance(v, str) for v in answer.values()):
        raise Wrong("environment", "a dictionary of strings", repr(answer))
    wanted = [
        ("/data/kws/libQnnLpai.so", "cpu", "library_not_found"),
        ("/data/camera/libQnnHtp.so", "cpu", "library_not_found"),
        ("/data/kws/adsp/libQnnLpaiSkel.so", "dsp", "skel_not_found"),
        ("/data/camera/libQnnHtpV81Skel.so", "dsp", "skel_not_found"),
    ]
    old = ["/data/camera/libQnnLpai.so", "/data/camera/libQnnLpaiSkel.so"]
    present = [path for path, _, _ in wanted] + old
    for path, side, rule in wanted:
        name = path.rpartition("/")[2]
        found = backends.search(name, side, answer, present)
        if found.winner != path:
            given = f"a search for {name} with {found.variable}={answer.get(found.variable, '')}"
            if found.winner:
                raise Wrong(given, path, f"{found.winner}, the old copy", "sdk_version_mismatch")
            raise Wrong(given, path, "no copy", rule)


@marker
def encode_value(answer: Any) -> None:
    for scale, offset, bits in ((0.5, -100, 8), (0.25, 0, 8), (0.001, -30_000, 16)):
        encoding = Encoding(scale, offset, bits)
        low, high = encoding.span
        for value in (0.0, 1.4, -1.4, -1.1, low, high, low - scale, high + scale):
            wanted = encoding.quantise([value])[0]
            expect(answer, (value, scale, offset, bits), wanted, "accuracy_mismatch")


@marker
def plan_builds(answer: Any) -> None:
    fleets = [
        ([("SM8850", "2.47.0")], "soc_mismatch"),
        ([("SM8850", "2.52.0"), ("SC8480XP", "2.39.0")], "soc_mismatch"),
        (
            [("SM8750", "2.46.0"), ("SC8480XP", "2.39.0"), ("SM8750", "2.47.0")],
            "context_binary_version",
        ),
        ([], ""),
    ]
    for fleet, rule in fleets:
        newest_first = sorted(fleet, key=lambda device: device[1], reverse=True)
        expect(answer, (fleet,), {sdk.SOCS[soc].lpai: kit for soc, kit in newest_first}, rule)


@marker
def push_file(answer: Any) -> None:
    for mode, client in (("fastrpc", "own"), ("direct", "own"), ("direct", "qnn-net-run")):
        for file in backends.lpai_files(mode, client=client):
            if file.side == "dsp":
                wanted = (f"signed/{file.name}", "/data/kws/adsp")
            else:
                wanted = (f"{file.folder}/{file.name}", "/data/kws")
            given = f"{file.folder}/{file.name}, for {mode} mode"
            found = attempt(given, answer, file)
            if found != wanted:
                unsigned = isinstance(found, tuple) and found[1:] == wanted[1:]
                rule = "skel_unsigned" if unsigned else "skel_not_found"
                raise Wrong(given, wanted, repr(found), rule if file.sign else "library_not_found")
