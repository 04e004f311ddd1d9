import pytest

from lpaikit import backends

SKEL = "libQnnLpaiSkel.so"
FIRMWARE = f"/vendor/lib/rfsa/adsp/{SKEL}"


def test_suffix_follows_the_target():
    assert {library.backend for library in backends.libraries()} == set(backends.HARDWARE)
    windows = backends.libraries("HTP", target="arm64x-windows-msvc")
    assert {library.file: library.role for library in windows} == {
        "QnnHtp.dll": "backend",
        "QnnHtpV##Stub.dll": "stub",
        "QnnHtpPrepare.dll": "prepare",
    }
    assert backends.libraries("GPU", target="aarch64-android")[0].file == "libQnnGpu.so"
    assert backends.libraries("Saver")[0].target == "not established"


def test_one_name_is_three_files():
    modes = ("x86", "fastrpc", "direct")
    same = [f for mode in modes for f in backends.lpai_files(mode) if f.name == "libQnnLpai.so"]
    assert [(f.architecture, f.sign) for f in same] == [
        ("x86_64", False),
        ("aarch64", False),
        ("hexagon", True),
    ]


def test_direct_mode_files_follow_the_client_and_the_chip():
    def paths(client):
        files = backends.lpai_files("direct", client=client, lpai="v5", hexagon="v79")
        return {f"{file.folder}/{file.name}" for file in files if file.side == "dsp"}

    assert paths("own") == {
        "lib/lpai-v5/unsigned/libQnnLpai.so",
        "lib/hexagon-v79/unsigned/libQnnSystem.so",
    }
    assert "lib/hexagon-v79/unsigned/libQnnNetRunDirectV79Skel.so" in paths("qnn-net-run")


def test_dsp_tries_the_subfolder_the_folder_the_working_directory_then_the_defaults():
    found = backends.search("x", "dsp", {"ADSP_LIBRARY_PATH": "/a/;;/b;/a"}, system="linux")
    assert found.candidates[:5] == ("/a/adsp/x", "/a/x", "/b/adsp/x", "/b/x", "x")
    assert found.candidates[-1] == "/usr/lib/dsp/x"
    assert found.winner is None


@pytest.mark.parametrize(
    ("environment", "direct", "ours"),
    [
        ({"ADSP_LIBRARY_PATH": "/other;/app"}, False, True),
        ({"ADSP_LIBRARY_PATH": "/other:/app"}, False, False),
        ({"ADSP_LIBRARY_PATH": "/app", "DSP_LIBRARY_PATH": "/other"}, False, False),
        ({"ADSP_LIBRARY_PATH": "/app/adsp"}, False, True),
        ({"ADSP_LIBRARY_PATH": "/app/adsp"}, True, False),
        ({"ADSP_LIBRARY_PATH": "/app"}, True, True),
        ({"LD_LIBRARY_PATH": "/app"}, False, False),
    ],
)
def test_the_firmware_copy_wins_when_ours_is_missed(environment, direct, ours):
    present = {f"/app/adsp/{SKEL}", FIRMWARE}
    found = backends.search(SKEL, "dsp", environment, present, direct=direct)
    assert found.winner == (f"/app/adsp/{SKEL}" if ours else FIRMWARE)


def test_cpu_separators():
    linux = backends.search("x", "cpu", {"LD_LIBRARY_PATH": "/a:/b"}, {"/b/x", "/a/x"})
    assert linux.copies == ("/a/x", "/b/x")
    for system, paths in (("linux", ("/a/x", "/b/x")), ("android", ("/a;/b/x",))):
        found = backends.search("x", "cpu", {"LD_LIBRARY_PATH": "/a;/b"}, system=system)
        assert found.candidates == paths
    windows = backends.search("x", "cpu", {"PATH": "C:\\a\\;D:\\b"}, system="windows")
    assert windows.candidates == ("C:\\a\\x", "D:\\b\\x")


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: backends.libraries("NPU"), "'NPU'.*'LPAI'"),
        (lambda: backends.libraries("GPU", target="lpai-vN"), "'lpai-vN'.*'aarch64-android'"),
        (lambda: backends.lpai_files("island"), "'island'.*'direct'"),
        (lambda: backends.search("x", "dsp", {}, system="windows"), "'windows'.*'android'"),
    ],
)
def test_bad_arguments_name_the_value_and_the_options(call, says):
    with pytest.raises(ValueError, match=says):
        call()
