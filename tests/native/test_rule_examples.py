"""Each described example of rules-native.toml, set up for real, failing and mended."""

import tomllib
from importlib.resources import files

import pytest

RULES_FILE = files("lpaikit.knowledge") / "data/rules-native.toml"
RULES = tomllib.loads(RULES_FILE.read_text("utf-8"))["rules"]
DESCRIBED = [rule for rule, entry in RULES.items() if entry["example"]["kind"] == "symptom"]
BACKEND_FAULTS = {
    "not_qnn_library": {"source": "int other;"},
    "provider_not_lpai": {"ID": 2},
    "library_crash": {"ON_QUERY": "raise(SIGSEGV)"},
    "library_hang": {"ON_QUERY": "for (;;) pause()"},
}
SYSTEM_FAULTS = {
    "library_call_failed": {"ON_CREATE": "return 1002"},
    "unknown_structure_version": {"ON_READ": "info.version = 4"},
}


@pytest.mark.parametrize("rule", DESCRIBED)
def test_the_failing_example_triggers_and_the_mended_one_does_not(
    rule, sdk, build, elf, command, monkeypatch
):
    def findings(failing):
        if rule in BACKEND_FAULTS:
            library = build(**BACKEND_FAULTS[rule] if failing else {})
            limit = 1 if failing and rule == "library_hang" else 60
            return command("doctor", "--library", library, "--timeout", limit)
        if rule in SYSTEM_FAULTS:
            macros = SYSTEM_FAULTS[rule] if failing else {}
            build("sdk/lib/x86_64-linux-clang/libQnnSystem.so", SYSTEM=1, **macros)
            return command("inspect", __file__)
        if rule == "wrong_architecture":
            folder = "aarch64-android" if failing else "x86_64-linux-clang"
            return command("doctor", "--library", sdk / "lib" / folder / "libQnnLpai.so")
        if rule == "sdk_not_found":
            monkeypatch.setenv("QNN_SDK_ROOT", str(sdk.parent if failing else sdk))
            return command("doctor")
        elf("sdk/old/libQnnLpaiSkel.so", "hexagon", b"last month")
        skel = "lib/lpai-v6/unsigned"
        faults = {
            "dsp_path_overridden": f"DSP_LIBRARY_PATH=other;{skel}",
            "library_shadowed": f"ADSP_LIBRARY_PATH=old;{skel}",
        }
        settings = ["LD_LIBRARY_PATH=lib/aarch64-android", f"ADSP_LIBRARY_PATH={skel}"]
        settings += [faults[rule]] * failing
        return command("doctor", "--staged", sdk, *(f"--env={setting}" for setting in settings))

    assert findings(failing=True)["ids"] == [rule]
    mended = findings(failing=False)
    assert (mended["status"], mended["ids"]) == (0, [])
