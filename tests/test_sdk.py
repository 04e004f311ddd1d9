import re
import subprocess

import pytest

from lpaikit import backends, config, sdk


def words_of(command):
    """The words that a real shell makes of a command."""
    script = f"printf '%s\\n' {command}"
    environment = {"QNN_SDK_ROOT": "/my sdk"}
    printed = subprocess.check_output(["/bin/sh", "-c", script], env=environment, encoding="utf-8")
    return printed.split("\n")


@pytest.mark.parametrize("model", ["my model.dlc", "it's $HOME `pwd`;*.dlc", "~/a\\b.dlc"])
def test_a_shell_expands_the_sdk_root_and_nothing_else(model):
    words = words_of(sdk.generator(model))
    assert words[words.index("--dlc_path") + 1] == model
    assert words[words.index("--backend") + 1] == "/my sdk/lib/x86_64-linux-clang/libQnnLpai.so"


def test_powershell_quoting():
    command = sdk.generator("it's $x\u2019.dll", host="windows")
    assert "--model 'it''s $x\u2019\u2019.dll' `\n" in command
    assert '"$env:QNN_SDK_ROOT/lib/x86_64-windows-msvc/QnnLpai.dll"' in command


def test_the_device_has_a_posix_shell_whatever_the_host():
    assert sdk.net_run("fastrpc", host="windows") == sdk.net_run("fastrpc")


def test_profiling_commands_agree_on_the_folder():
    run = words_of(sdk.net_run(output_dir="a b", profiling_level="detailed"))
    assert run[-5:-1] == ["--output_dir", "a b", "--profiling_level", "detailed"]
    assert "a b/qnn-profiling-data_0.log" in words_of(sdk.profile_viewer("r", output_dir="a b"))


@pytest.mark.parametrize("mode", ["fastrpc", "direct"])
@pytest.mark.parametrize("soc", sdk.SOCS.values(), ids=sdk.SOCS)
def test_the_loaders_find_what_the_runbook_pushes(soc, mode):
    steps = sdk.runbook(soc.name, mode)
    pushes = [words_of(line)[2:-1] for line in steps["push"].splitlines() if "adb push" in line]
    device = {to + path.split("/")[-1]: path for *paths, to in pushes for path in paths}
    environment = dict(re.findall(r"export (\w+)=(\S+)", steps["run"]))
    for file in backends.lpai_files(mode, lpai=soc.lpai, hexagon=soc.hexagon):
        found = backends.search(file.name, file.side, environment, device, direct=mode == "direct")
        assert device[found.winner].startswith("signed/") == file.sign
        assert (f"{file.folder}/{file.name}" in steps["sign"]) == file.sign
    named = re.findall(r"/data/[\w/]+\.\w+", steps["run"] + steps["configure"])
    assert named
    assert set(named) <= set(device)
    assert f"--config_file config_{mode}.json" in steps["run"]
    assert f"/data/local/tmp/lpai/config_{mode}.json" in device
    assert ("--direct_mode" in steps["run"]) == (mode == "direct")
    assert environment["LD_LIBRARY_PATH"].endswith("/adsp") == (mode == "direct")


@pytest.mark.parametrize("mode", ["fastrpc", "direct"])
def test_the_device_s_config_passes_the_check(mode):
    text = sdk.runbook("SM8850", mode)["configure"]
    assert config.check(text, mode=mode, paths=False) == []


@pytest.mark.parametrize(
    ("flow", "first", "second", "shape_flag"),
    [
        ("library", "qnn-onnx-converter", "qnn-model-lib-generator", "--input_dim"),
        ("dlc", "qairt-converter", "qairt-quantizer", "--source_model_input_shape"),
    ],
)
def test_each_flow_has_two_tools_before_the_generator(flow, first, second, shape_flag):
    commands = sdk.convert("my net.onnx", "a b", flow=flow, input_shapes={"x:0 $y": (1, 49)})
    *_, one, two = map(words_of, commands.replace("\\\n", "").splitlines())
    assert (one[0], two[0]) == (first, second)
    assert one[1:6] == ["--input_network", "my net.onnx", shape_flag, "x:0 $y", "1,49"]
    assert one[one.index("--output_path") + 1] == two[2]


@pytest.mark.parametrize(
    ("soc", "built_with", "rules"),
    [
        ("SM8850", "2.39.0.250926", []),
        ("SM8850", "2.9", []),
        ("SM8850", "2.39.1", ["context_binary_version"]),
        ("SC8480XP", "2.47.0", ["soc_mismatch", "context_binary_version"]),
    ],
)
def test_check_binary(soc, built_with, rules):
    found = sdk.check_binary(soc, "v6", built_with=built_with, runs_on="2.39")
    assert [finding.id for finding in found] == rules


def test_versions_are_never_interpolated():
    assert [sdk.sdk_for(2, minor, 0) for minor in (22, 23, 36)] == ["2.39.0", None, "2.52.0"]


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: sdk.converter("kws.pt"), "'.pt'.*'.onnx'"),
        (lambda: sdk.convert("kws.tflite"), "'.tflite'.*'.onnx'"),
        (lambda: sdk.generator("kws.onnx"), "'.onnx'.*'.dlc'"),
        (lambda: sdk.generator("kws.dlc", "kws.bin"), "leave out .bin"),
        (lambda: sdk.generator("--help.dlc"), "not starting with -"),
        (lambda: sdk.generator('a".dlc', host="windows"), "double quote"),
        (lambda: sdk.net_run(binary="a\nb"), "printable"),
        (lambda: sdk.net_run("direct"), "is_persistent_binary"),
        (lambda: sdk.net_run(profiling_level="full"), "'full'.*'detailed'"),
        (lambda: sdk.sign(backends.lpai_files("x86")[0]), "DSP-side"),
        (lambda: sdk.runbook("SM1", "direct"), "'SM1'.*'SM8850'"),
        (lambda: sdk.runbook("SM8850", "direct", name="a/b"), "no folder"),
        (lambda: sdk.check_binary("SM8850", "v6", built_with="new", runs_on="2.39"), "'new'"),
    ],
)
def test_bad_arguments(call, says):
    with pytest.raises(ValueError, match=says):
        call()


def test_an_excerpt_is_cut_from_the_client():
    shown = sdk.excerpt("performance", "affinity")
    assert "ftrtRatio" in shown.text and "coreSelection" in shown.text
    assert shown.text in sdk.client_source()
    assert "endregion" not in sdk.client_source()
    assert shown._repr_markdown_() == f"```c\n{shown!r}\n```"
    with pytest.raises(ValueError, match=r"'teardwn'.*'teardown'"):
        sdk.excerpt("teardwn")
