"""Files on disk, through the command."""

import io
import json
import os
from pathlib import Path

import pytest

from lpaikit import sdk
from lpaikit.cli import main
from lpaikit.config import outer, parameters

FAULTY = parameters(core_selection=2, enable_core_selection="0")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("kws").mkdir()


@pytest.fixture
def check(capsys):
    def run(*words):
        return main(["check", "--json", *words]), json.loads(capsys.readouterr().out)

    return run


def places(report):
    return [(f["severity"], f["id"], Path(f["file"]).name) for f in report["findings"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_dash_is_standard_input(check, monkeypatch, encoding):
    piped = io.BytesIO(parameters(core_selection=2).encode(encoding))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(piped))
    Path("compile.conf").write_text(parameters(enable_core_selection="0"), "utf-8")
    status, report = check("-", "compile.conf")
    assert (status, places(report)) == (1, [("error", "core_not_compiled", "<stdin>")])
    assert "only once" in check("-", "-")[1]["error"]


@pytest.mark.parametrize("mode", ["fastrpc", "direct"])
def test_the_runbook_s_config_passes_and_leads_to_the_file_beside_it(check, mode):
    Path("kws/config.json").write_text(sdk.runbook("SM8850", mode)["configure"], "utf-8")
    assert check("kws/config.json", "--mode", mode, "--strict")[0] == 0
    assert check("kws/config.json", "--mode", "x86", "--strict")[0] == 1
    Path("kws/lpaiParams.conf").write_text(FAULTY, "utf-8")
    _, report = check("kws/config.json", "--mode", mode)
    assert ("error", "core_not_compiled", "lpaiParams.conf") in places(report)


@pytest.mark.parametrize("also", [[], ["kws/run.conf"], ["kws/../kws/config.json"]])
def test_the_parameters_file_is_followed_and_checked_once(check, also):
    Path("kws/config.json").write_text(outer(config_file_path="./run.conf"), "utf-8")
    Path("kws/run.conf").write_text(FAULTY, "utf-8")
    status, report = check(*also, "kws/config.json")
    assert (status, places(report)) == (1, [("error", "core_not_compiled", "run.conf")])
    assert len(report["files"]) == 2


def test_the_chain_is_followed_to_the_platform_info(check):
    Path("run.conf").write_text(parameters(custom_prepare_config_file="prepare.json"), "utf-8")
    Path("prepare.json").write_text('{"platform_info_json": "cores.json"}', "utf-8")
    Path("cores.json").write_text('{"available_cores": [{"core_type": "small"}]}', "utf-8")
    assert places(check("run.conf")[1]) == [("error", "config_bad_value", "cores.json")]


def test_a_platform_config_file_is_sought_in_the_working_directory(check):
    Path("kws/run.conf").write_text(parameters(platform_config_file="board.json"), "utf-8")
    assert places(check("kws/run.conf")[1]) == [("warning", "platform_config_missing", "run.conf")]
    Path("kws/board.json").write_text('{"its_own_key": 1}', "utf-8")
    assert places(check("kws/run.conf")[1]) == [("note", "platform_config_missing", "run.conf")]
    Path("kws/board.json").rename("board.json")
    assert places(check("board.json", "kws/run.conf")[1]) == []


def test_a_variable_is_expanded_with_a_note(check, monkeypatch):
    monkeypatch.setenv("QNN_SDK_ROOT", str(Path("kws").resolve()))
    Path("config.json").write_text(outer(config_file_path="${QNN_SDK_ROOT}/run.conf"), "utf-8")
    Path("kws/run.conf").write_text(FAULTY, "utf-8")
    assert [rule for _, rule, _ in places(check("config.json")[1])] == [
        "config_not_established",
        "core_not_compiled",
    ]


@pytest.mark.parametrize(
    ("target", "status", "says"),
    [
        ("config.json", 1, "this very file"),
        ("other.json", 1, "outer file"),
        ("model.bin", 1, "binary"),
        ("kws", 0, "folder"),
        ("pipe", 0, "device or pipe"),
        ("x" * 1000, 0, "not on this machine"),
        ("nul\0", 0, "not on this machine"),
        ("${" * 5000, 1, "at most 4096"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_path_that_names_no_parameters_file(check, target, status, says):
    Path("config.json").write_text(outer(config_file_path=target), "utf-8")
    Path("other.json").write_text(outer(config_file_path="config.json"), "utf-8")
    Path("model.bin").write_bytes(bytes(range(256)))
    os.mkfifo("pipe")
    found, report = check("config.json")
    (finding,) = report["findings"]
    assert found == status
    assert says in finding["message"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_byte_order_mark_and_crlf_change_nothing(check, encoding):
    file = Path("run.conf")
    file.write_text(FAULTY, "utf-8")
    clean = check("run.conf")
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    file.write_text(mark + FAULTY, encoding, newline="\r\n")
    assert check("run.conf") == clean


@pytest.mark.parametrize(
    ("name", "says"),
    [("absent", "cannot read"), ("kws", "folder"), ("big", "1,000,000"), ("binary", "binary")],
)
def test_unusable_input_exits_2(check, name, says):
    Path("big").write_text("{}" + " " * 999_999, "utf-8")
    Path("binary").write_bytes(bytes(range(256)))
    status, report = check(name)
    assert status == 2
    assert says in report["error"]


def test_strict_makes_warnings_fail_but_not_notes(check):
    Path("warning").write_text(parameters(ftrt_ratio=2), "utf-8")
    Path("note").write_text(parameters(frame_rate=100), "utf-8")
    runs = [["warning"], ["warning", "--strict"], ["note", "--strict"]]
    assert [check(*words)[0] for words in runs] == [0, 1, 0]


def test_explain(check, capsys):
    Path("run.conf").write_text(parameters(fps=100, ftrt_ratio=20), "utf-8")
    assert check("run.conf", "--explain")[1]["explanation"]["values"]["fps"] == 100
    main(["check", "run.conf", "--explain"])
    assert "window of 5 ms" in capsys.readouterr().out
    Path("run.conf").write_text(FAULTY, "utf-8")
    assert check("run.conf", "--explain")[1]["explanation"] is None


def test_escape_codes_never_reach_the_terminal(capsys):
    Path("run.conf").write_text('{"\\u001b]0;title\\u0007\\u001b[2J\\u009b\\ud800": 1}', "utf-8")
    assert main(["check", "run.conf", "--explain"]) == 0
    printed = capsys.readouterr().out
    assert "config_unknown_key" in printed
    assert printed.replace("\n", "").isprintable()
