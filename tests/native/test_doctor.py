"""doctor on this machine: real libraries, and stand-ins with one fault each."""

import os

import pytest

from lpaikit import cli, native


@pytest.mark.parametrize(
    ("name", "number", "provider"),
    [
        ("Htp", 6, "HTP_QTI_AISW"),
        ("Gpu", 4, "GPU_QTI_AISW"),
        ("Saver", 2, "SAVER_QTI_AISW"),
        ("Ir", 9, "IR_QTI_AISW"),
        ("System", 0, "SYSTEM_QTI_AISW"),
    ],
)
def test_a_real_library_is_healthy_but_not_lpai(extra, command, name, number, provider):
    report = command("doctor", "--library", native.library(name))
    (found,) = report["providers"]
    assert (found["id"], found["name"]) == (number, provider)
    assert found["core_api"] == (None if name == "System" else "2.40.0")
    assert (report["status"], report["ids"]) == (0, ["provider_not_lpai"])
    assert report["findings"][0]["severity"] == "note"


def test_a_real_extension_library_is_no_backend(extra, command):
    report = command("doctor", "--library", native.library("HtpNetRunExtensions"))
    assert (report["status"], report["ids"]) == (1, ["not_qnn_library"])


def test_a_library_that_prints_does_not_spoil_the_report(build, command):
    library = build(ON_QUERY='puts("{noise"); fputs("more", stderr)')
    report = command("doctor", "--library", library)
    assert (report["status"], report["ids"]) == (0, [])
    assert report["providers"] == [
        {"id": 77, "name": "STAND_IN", "core_api": "2.29.0", "backend_api": "2.22.1"}
    ]


@pytest.mark.parametrize(
    ("macros", "rule", "says"),
    [
        ({"ON_QUERY": "*count = 0"}, "zero_providers", "lists no provider"),
        ({"ON_QUERY": "*list = 0"}, "zero_providers", "lists no provider"),
        ({"ON_QUERY": "return 0x700000fa0"}, "zero_providers", "error 4000"),
        ({"ON_QUERY": "raise(SIGSEGV)"}, "library_crash", "signal 11"),
        ({"ON_QUERY": "*list = (void **)8"}, "library_crash", "signal 11"),
        ({"ON_LOAD": 'fputs("no licence", stderr); abort()'}, "library_crash", "no licence"),
        ({"ON_LOAD": "exit(0)"}, "library_crash", "status 0"),
        ({"ON_QUERY": "helper()"}, "missing_dependency", "undefined symbol: helper"),
        ({"MAJOR": 3}, "unknown_structure_version", "STAND_IN (API 3.29.0)"),
        ({"source": "int other;"}, "not_qnn_library", "QnnInterface_getProviders"),
    ],
)
def test_each_fault_of_a_library_has_its_finding(build, command, macros, rule, says):
    report = command("doctor", "--library", build(**macros))
    assert (report["status"], report["ids"], report["providers"]) == (1, [rule], [])
    assert says in report["findings"][0]["message"]


def test_a_hang_is_stopped(build, command):
    library = build(ON_QUERY="signal(SIGTERM, SIG_IGN); for (;;) pause()")
    report = command("doctor", "--library", library, "--timeout", 1)
    assert (report["status"], report["ids"]) == (1, ["library_hang"])


def test_a_missing_dependency_is_named(build, command, tmp_path, monkeypatch):
    build("deps/libhelper.so", source="int helper(void) { return 0; }")
    library = build("libQnnLpai.so", f"-L{tmp_path}/deps", "-lhelper", ON_QUERY="helper()")
    report = command("doctor", "--library", library)
    assert report["ids"] == ["missing_dependency"]
    assert "libhelper.so" in report["findings"][0]["message"]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LD_LIBRARY_PATH", "deps", prepend=":")
    assert command("doctor", "--library", "libQnnLpai.so")["ids"] == []


@pytest.mark.parametrize("architecture", ["aarch64", "hexagon"])
def test_the_three_namesakes_are_told_apart(build, elf, command, architecture):
    report = command("doctor", "--library", elf("other/libQnnLpai.so", architecture))
    assert (report["status"], report["ids"]) == (1, ["wrong_architecture"])
    assert report["libraries"][0]["architecture"] == architecture
    assert command("doctor", "--library", build())["ids"] == []


@pytest.mark.parametrize("keep", [0, 3, 40, 100, 5000])
def test_a_library_cut_short(build, command, keep):
    library = build()
    os.truncate(library, keep)
    assert command("doctor", "--library", library)["ids"] == ["not_qnn_library"]


def test_a_missing_file(command, tmp_path):
    report = command("doctor", "--library", tmp_path / "libQnnLpai.so")
    assert (report["status"], report["ids"]) == (1, ["library_not_found"])


def test_another_backend_under_lpai_s_name_is_a_warning(build, command):
    (finding,) = command("doctor", "--library", build(ID=2))["findings"]
    assert (finding["id"], finding["severity"]) == ("provider_not_lpai", "warning")


def test_with_a_library_nothing_else_fails_the_run(build, command, monkeypatch, tmp_path):
    monkeypatch.setenv("QNN_SDK_ROOT", str(tmp_path / "gone"))
    monkeypatch.setenv("ADSP_LIBRARY_PATH", "/one:/two")
    report = command("doctor", "--library", build())
    assert (report["status"], report["ids"]) == (0, ["skel_not_found", "sdk_not_found"])
    assert command("doctor", "--library", build(), "--mode", "fastrpc")["status"] == 1


@pytest.mark.parametrize("mode", ["x86", "fastrpc", "direct"])
def test_a_complete_sdk_has_no_findings(sdk, command, mode):
    report = command("doctor", "--mode", mode)
    assert (report["ids"], report["providers"][0]["name"]) == ([], "STAND_IN")


def test_the_sdk_root_must_be_the_release(sdk, command, monkeypatch):
    monkeypatch.setenv("QNN_SDK_ROOT", str(sdk.parent))
    assert command("doctor")["ids"] == ["sdk_not_found"]
    monkeypatch.delenv("QNN_SDK_ROOT")
    report = command("doctor")
    assert (report["status"], report["ids"]) == (1, ["sdk_not_found"])


def test_only_the_mode_s_files_are_needed(sdk, command):
    (sdk / "lib/lpai-v6/unsigned/libQnnLpaiSkel.so").unlink()
    assert command("doctor", "--mode", "fastrpc")["ids"] == ["skel_not_found"]
    assert command("doctor", "--mode", "direct")["ids"] == []
    assert command("doctor", "--mode", "direct", "--lpai", "v5")["ids"] == ["skel_not_found"] * 2


def test_the_sdk_s_backend_is_reported_once(sdk, elf, command):
    backend = elf("sdk/lib/x86_64-linux-clang/libQnnLpai.so", "aarch64")
    assert command("doctor")["ids"] == ["wrong_architecture"]
    backend.unlink()
    assert command("doctor")["ids"] == ["library_not_found"]


def test_the_host_s_search_path(sdk, elf, command, monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", str(sdk / "lib/aarch64-android"), prepend=":")
    (finding,) = command("doctor")["findings"]
    assert finding["id"] == "library_shadowed" and "aarch64)" in finding["message"]
    monkeypatch.setenv("LD_LIBRARY_PATH", finding["suggestion"])
    assert command("doctor")["ids"] == []


@pytest.mark.parametrize(
    ("value", "mended"),
    [("/a:/b", "/a;/b"), ("/x/a:/b", "/x/a;/b"), ("/a;/b", None), (r"C:\a;D:/b", None)],
)
def test_colons_in_the_dsp_path(sdk, command, monkeypatch, value, mended):
    monkeypatch.setenv("ADSP_LIBRARY_PATH", value)
    report = command("doctor")
    assert [f["suggestion"] for f in report["findings"]] == ([mended] if mended else [])
    assert report["status"] == bool(mended)


@pytest.mark.parametrize(
    "words",
    [
        ["--library", "."],
        ["--library", __file__, "--staged", "."],
        ["--staged", "no such folder"],
        ["--staged", ".", "--device-dir", "relative"],
        ["--staged", ".", "--env", "HOME=/"],
        ["--env", "LD_LIBRARY_PATH=/"],
        ["--lpai", "6"],
        ["--timeout", "nan"],
    ],
)
def test_wrong_usage(command, words):
    report = command("doctor", *words)
    assert report["status"] == 2 and report["error"]


def test_the_text_report(build, capsys):
    assert cli.main(["doctor", "--library", str(build())]) == 0
    assert "77  STAND_IN  2.29.0    2.22.1" in capsys.readouterr().out
