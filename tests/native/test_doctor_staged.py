"""doctor on a folder that stands for one on the device."""

import pytest

from lpaikit import backends

HOME = "/data/local/tmp/kws"


@pytest.fixture
def stage(elf, command, tmp_path):
    """Lay a mode's files out as the runbook does, and give a way to check them."""

    def lay_out(mode="fastrpc", under="kws"):
        for file in backends.lpai_files(mode):
            elf(f"{under}/{'adsp/' * (file.side == 'dsp')}{file.name}", file.architecture)

        def check(*words, **changes):
            variables = {"LD_LIBRARY_PATH": HOME, "ADSP_LIBRARY_PATH": HOME} | changes
            settings = [f"--env={k}={v}" for k, v in variables.items() if v is not None]
            folder = tmp_path / under.partition("/")[0]
            return command("doctor", "--staged", folder, "--mode", mode, *settings, *words)

        return check

    return lay_out


def loads(report):
    return {library["name"]: library["path"] for library in report["libraries"]}


@pytest.mark.parametrize(("mode", "backend"), [("fastrpc", ""), ("direct", "adsp/")])
def test_a_good_folder(stage, mode, backend):
    report = stage(mode)()
    assert (report["status"], report["ids"]) == (0, [])
    assert loads(report)["libQnnLpai.so"] == f"{HOME}/{backend}libQnnLpai.so"


def test_relative_entries_start_at_the_folder(stage):
    assert stage()(LD_LIBRARY_PATH="/vendor/lib64:.", ADSP_LIBRARY_PATH="./adsp/")["ids"] == []


def test_this_machine_s_variables_do_not_count(stage, monkeypatch):
    monkeypatch.setenv("ADSP_LIBRARY_PATH", HOME)
    (finding,) = stage()(ADSP_LIBRARY_PATH=None)["findings"]
    assert (finding["id"], finding["suggestion"]) == ("skel_not_found", HOME)


def test_a_skel_in_the_working_directory_loads_with_a_warning(stage, tmp_path):
    check = stage()
    (tmp_path / "kws/adsp/libQnnLpaiSkel.so").rename(tmp_path / "kws/libQnnLpaiSkel.so")
    assert check()["ids"] == []
    report = check(ADSP_LIBRARY_PATH=None)
    assert loads(report)["libQnnLpaiSkel.so"] == f"{HOME}/libQnnLpaiSkel.so"
    (finding,) = report["findings"]
    assert (finding["severity"], finding["suggestion"]) == ("warning", HOME)


def test_missing_files_are_named(stage, tmp_path):
    check = stage()
    (tmp_path / "kws/libQnnLpaiStub.so").unlink()
    (tmp_path / "kws/adsp/libQnnLpaiSkel.so").unlink()
    report = check()
    assert (report["status"], report["ids"]) == (1, ["library_not_found", "skel_not_found"])
    assert "lib/lpai-v6/unsigned" in report["findings"][1]["help"]
    assert loads(report)["libQnnLpaiSkel.so"] is None


@pytest.mark.parametrize(
    ("mode", "variable", "value"),
    [
        ("fastrpc", "ADSP_LIBRARY_PATH", f"{HOME}:/vendor/dsp"),
        ("fastrpc", "LD_LIBRARY_PATH", f"{HOME};/vendor/lib64"),
        ("fastrpc", "LD_LIBRARY_PATH", f"{HOME}2"),
        ("direct", "ADSP_LIBRARY_PATH", f"{HOME}/adsp"),
    ],
)
def test_each_suggestion_mends_the_path(stage, mode, variable, value):
    check = stage(mode)
    report = check(**{variable: value})
    assert report["status"] == 1
    for suggestion in {finding["suggestion"] for finding in report["findings"]}:
        assert check(**{variable: suggestion})["ids"] == []


def test_dsp_library_path_overrides(stage):
    check = stage()
    assert check(DSP_LIBRARY_PATH="/old")["ids"] == ["dsp_path_overridden", "skel_not_found"]
    assert check(DSP_LIBRARY_PATH=HOME)["ids"] == check()["ids"] == []


def test_the_hexagon_namesake_pushed_over_the_arm_one(stage, elf):
    check = stage()
    elf("kws/libQnnLpai.so", "hexagon")
    assert check()["ids"] == ["wrong_architecture"]


def test_an_old_copy_wins_only_if_it_differs(stage, elf):
    check, both = stage(), f"{HOME}/old;{HOME}"
    elf("kws/old/libQnnLpaiSkel.so", "hexagon")
    assert check(ADSP_LIBRARY_PATH=both)["ids"] == []
    elf("kws/old/libQnnLpaiSkel.so", "hexagon", b"last month")
    report = check(ADSP_LIBRARY_PATH=both)
    assert (report["status"], report["ids"]) == (0, ["library_shadowed"])
    assert loads(report)["libQnnLpaiSkel.so"] == f"{HOME}/old/libQnnLpaiSkel.so"
    assert check()["ids"] == []


def test_the_firmware_s_copy_loads_instead(stage, elf):
    check = stage(under=f"pulled{HOME}")
    elf("pulled/vendor/dsp/adsp/libQnnLpaiSkel.so", "hexagon", b"firmware")
    report = check("--device-dir", "/", ADSP_LIBRARY_PATH="/data")
    assert report["ids"] == ["skel_not_found"]
    assert loads(report)["libQnnLpaiSkel.so"] == "/vendor/dsp/adsp/libQnnLpaiSkel.so"
    assert check("--device-dir", "/")["status"] == 0
