import io
import json

import pytest

from lpaikit.cli import main

LOG = b"I app: start\n\x1b[31mE QnnDsp: Stub lib id mismatch\x1b[0m \x07\n"


def run(capsys, *words):
    return main([*words, "--json"]), json.loads(capsys.readouterr().out)


def test_ask_takes_words_without_quotes(capsys):
    status, answer = run(capsys, "ask", "what", "is", "TCM")
    assert (status, answer["topics"][0]["id"]) == (0, "term:TCM")


@pytest.mark.parametrize("words", [["run.log"], ["-"], []])
def test_diagnose_reads_a_file_or_standard_input(capsys, monkeypatch, tmp_path, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "run.log").write_bytes(LOG)
    monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BytesIO(b"" if "run.log" in words else LOG))
    )
    status, answer = run(capsys, "diagnose", *words)
    cause = answer["causes"][0]
    assert (status, cause["id"], cause["evidence"][0]["number"]) == (0, "sdk_version_mismatch", 2)


def test_text_has_the_fix_and_the_lesson_and_no_escape_codes(capsys):
    assert main(["ask", LOG.decode()]) == 0
    text = capsys.readouterr().out
    assert "help: Take every file" in text
    assert "lesson: 05_onto_the_device" in text
    assert not {"\x1b", "\x07"} & set(text)


def test_explain_decodes_a_number(capsys):
    status, answer = run(capsys, "explain", "0x36b1")
    assert (status, answer["codes"][0]["id"]) == (0, "QNN_DEVICE_ERROR_INVALID_CONFIG")


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["diagnose", "."], "folder"),
        (["diagnose", "gone.log"], "cannot read"),
        (["diagnose", "model.bin"], "binary"),
        (["explain", "99999"], "no rule, topic or error"),
        (["ask", " "], "empty"),
    ],
)
def test_unusable_input_exits_2(capsys, monkeypatch, tmp_path, words, says):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.bin").write_bytes(bytes(range(256)) * 4)
    status, answer = run(capsys, *words)
    assert status == 2
    assert says in answer["error"]
