import os
import random

import pytest

from lpaikit import cli, native


def test_a_real_binary(binary, command):
    report = command("inspect", binary)
    assert (report["status"], report["ids"]) == (0, [])
    assert (report["backend"], report["backend_id"]) == ("HTP", 6)
    assert report["sdk_build"].startswith("v2.51.0")
    (graph,) = report["graphs"]
    tensors = [(t["name"], t["dimensions"], t["bytes"]) for t in graph["inputs"] + graph["outputs"]]
    assert tensors == [("features", [1, 40], 40), ("scores", [1, 12], 12)]
    assert (graph["inputs"][0]["scale"], graph["inputs"][0]["offset"]) == (1 / 128, -128)


def test_several_graphs_confirm_the_size_of_a_graph_info(extra, tmp_path):
    names = ["kws", "voice", "wake"]
    graphs = native.inspect(native.compile_example(tmp_path / "three.bin", names)).graphs
    assert sorted(graph.name for graph in graphs) == names
    assert {graph.outputs[0].bytes for graph in graphs} == {12}


def test_compiling_overwrites_nothing(binary):
    with pytest.raises(FileExistsError):
        native.compile_example(binary)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:100],
        lambda data: data[: len(data) // 2],
        lambda data: data[:-1],
        lambda data: b"not a binary\n" * 1000,
        lambda data: random.Random(0).randbytes(len(data)),
    ],
)
def test_a_cut_or_foreign_file(binary, command, tmp_path, damage):
    (tmp_path / "bad.bin").write_bytes(damage(binary.read_bytes()))
    report = command("inspect", tmp_path / "bad.bin")
    assert (report["status"], report["ids"], report["graphs"]) == (
        1,
        ["context_binary_corrupt"],
        [],
    )


def test_what_is_no_file(command, tmp_path):
    for path in (tmp_path, tmp_path / "absent.bin", os.devnull):
        assert command("inspect", path)["status"] == 2


def test_without_any_system_library(command, monkeypatch):
    monkeypatch.setattr(native, "find_spec", lambda name: None)
    report = command("inspect", __file__)
    assert report["status"] == 2 and "QNN_SDK_ROOT" in report["error"]


@pytest.fixture
def system(build, tmp_path, monkeypatch):
    monkeypatch.setenv("QNN_SDK_ROOT", str(tmp_path))
    return lambda **macros: build("lib/x86_64-linux-clang/libQnnSystem.so", SYSTEM=1, **macros)


def test_the_sdk_s_library_comes_first_and_its_text_stays_text(system, capsys):
    system()
    assert cli.main(["inspect", __file__]) == 0
    text = capsys.readouterr().out
    assert "stand-in" in text and "(ID 77)" in text and "\x1b" not in text


@pytest.mark.parametrize("version", [1, 2])
def test_the_earlier_info_versions_keep_their_graphs_in_another_place(system, command, version):
    system(ON_READ=f"*found = &early_info; early_info.version = graph.version = {version}")
    report = command("inspect", __file__)
    assert (report["status"], report["backend_id"], report["sdk_build"]) == (0, 77, "stand-in")
    (graph,) = report["graphs"]
    assert [(t["name"], t["dimensions"], t["bytes"]) for t in graph["inputs"]] == [("x", [2, 3], 6)]


def test_an_unknown_data_type_has_no_size(system, command):
    system(ON_READ="tensor.type = 0x404")
    tensor = command("inspect", __file__)["graphs"][0]["inputs"][0]
    assert (tensor["data_type"], tensor["bytes"]) == ("0x404", None)


@pytest.mark.parametrize(
    ("macros", "rule", "says"),
    [
        ({"ON_READ": "info.version = 4"}, "unknown_structure_version", "binary info has version 4"),
        ({"ON_READ": "graph.version = 4"}, "unknown_structure_version", "graph info has version 4"),
        ({"ON_READ": "tensor.version = 3"}, "unknown_structure_version", "tensor has version 3"),
        ({"ON_CREATE": "return 1002"}, "library_call_failed", "returned 1002"),
        ({"ON_READ": "abort()"}, "context_binary_corrupt", "signal 6"),
        ({"ON_LOAD": "abort()"}, "library_crash", "signal 6"),
    ],
)
def test_a_system_library_that_misbehaves(system, command, macros, rule, says):
    system(**macros)
    report = command("inspect", __file__)
    assert (report["status"], report["ids"]) == (1, [rule])
    assert says in report["findings"][0]["message"]
