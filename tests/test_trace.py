"""The trace check on traces written here. tests/native/test_saver.py has real ones."""

import io
import json
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpaikit import cli, knowledge, trace
from lpaikit.errors import InputError

BACKEND = "backendCreate(log, NULL, &backend_0)"
LOAD = "contextCreateFromBinary(backend_0, NULL, NULL, data, 16, &context_0, NULL)"
RETRIEVE = 'graphRetrieve(context_0, "kws", &kws)'
FINALIZE = "graphFinalize(context_0_kws, NULL, NULL)"
EXECUTE = "graphExecute(context_0_kws, in, 1, out, 1, NULL, NULL)"
UNLOAD, STOP = "contextFree(context_0, NULL)", "backendFree(backend_0)"
READY = [BACKEND, LOAD, RETRIEVE, FINALIZE]
HEALTHY = [*READY, EXECUTE, UNLOAD, STOP]


def written(calls, ending="}\n"):
    return "".join(f"   VALIDATE(error, interface.{call});\n" for call in calls) + ending


def faults(text):
    return [(finding.id, finding.line) for finding in trace.check_text(text).findings]


def second(call):
    return call.replace("context_0", "context_1")


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        (HEALTHY, []),
        (HEALTHY * 2, []),
        ([*READY, STOP, UNLOAD], [("teardown_order", 5), ("teardown_order", 6)]),
        ([*READY, UNLOAD, UNLOAD, STOP], [("teardown_order", 6)]),
        ([*READY, UNLOAD, EXECUTE, STOP], [("use_after_free", 6)]),
        ([*READY, UNLOAD, LOAD, EXECUTE, UNLOAD, STOP], [("use_after_free", 7)]),
        ([*READY, UNLOAD], [("resource_leak", 1)]),
        ([BACKEND, BACKEND, STOP], [("resource_leak", 1)]),
        ([*READY, "graphAddNode(context_0_kws, op)", UNLOAD, STOP], [("context_immutable", 5)]),
        ([BACKEND, "contextFree(NULL, NULL)", STOP], [("invalid_handle", 2)]),
        (
            [*READY, *map(second, [LOAD, RETRIEVE, EXECUTE, UNLOAD]), EXECUTE, UNLOAD, STOP],
            [("execute_before_finalize", 7)],
        ),
        ([*READY, 'graphRetrieve(context_0, "a, &b", &backend_0)', UNLOAD, STOP], []),
    ],
)
def test_each_fault_has_its_line(calls, expected):
    assert faults(written(calls)) == expected


def test_a_fault_in_a_loop_is_reported_once():
    calls = [BACKEND, LOAD, RETRIEVE, *[EXECUTE] * 1200, UNLOAD, STOP]
    (finding,) = trace.check_text(written(calls)).findings
    assert finding.line == 4 and "1,200 times" in finding.message
    assert not trace.check_text(written(calls), "htp").findings


def test_what_is_not_modelled_is_counted():
    others = ["deviceCreate(log, NULL, &device_0)", "newCall(&thing)", "graphFinalize(thing)"]
    report = trace.check_text(written([*others, *HEALTHY]) + "// " + written([UNLOAD]))
    assert (report.findings, report.calls) == ((), 10)
    assert report.unmodelled == {"deviceCreate": 1, "newCall": 1, "graphFinalize": 1}
    assert all(words in report.summary for words in ("7 of 10", "system context", "mode", "pools"))


def test_a_truncated_trace_keeps_its_faults_but_has_no_leaks():
    text = written([*READY, UNLOAD, EXECUTE, STOP], ending="")
    assert faults(text[:-9]) == faults(text) == [("use_after_free", 6), ("trace_truncated", 7)]


def test_the_example_on_the_rule_s_page():
    example = knowledge.load().rules["trace_truncated"].example
    assert (faults(example.failing), faults(example.mended)) == ([("trace_truncated", 2)], [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\x1b[0m\n"])
def test_the_way_it_was_saved_changes_nothing(tmp_path, monkeypatch, encoding, newline):
    monkeypatch.setattr(trace, "_BLOCK", 191)  # so that blocks end inside lines and line ends
    text = written([*HEALTHY * 60, STOP])
    (tmp_path / "t.c").write_bytes(text.replace("\n", newline).encode(encoding))
    report = trace.check_file(tmp_path / "t.c")
    assert [(f.id, f.line) for f in report.findings] == [("teardown_order", 421)]


@pytest.mark.parametrize("text", ["", "int main() {}\n", "E QnnDsp: interface.backendCreate()"])
def test_what_is_no_trace_is_refused(text):
    assert not trace.is_trace(text)
    with pytest.raises(InputError, match="not a Saver trace"):
        trace.check_text(text)


@pytest.mark.parametrize("width", [20, 31, 40, 72, 200])
@pytest.mark.parametrize("reflow", [False, True])
def test_a_rewrapped_trace_has_the_same_faults(width, reflow):
    text = "#define VALIDATE(res, value) res = value\n"
    text += written([*READY, UNLOAD, EXECUTE, STOP], ending="")
    paragraphs = [text] if reflow else text.splitlines()
    lines = [line for part in paragraphs for line in textwrap.wrap(part, width)]
    report = trace.check_text("\n".join(["#define VALIDATE(res, value)", *lines, "}"]))
    (finding,) = report.findings
    assert (finding.id, report.calls, report.unmodelled) == ("use_after_free", 7, {})
    assert "VALIDATE" in lines[finding.line - 2]


@pytest.mark.parametrize("space", ["\xa0", "\u202f", "\t", " \u200b"])
def test_any_kind_of_space_will_do(space):
    text = written([*READY, UNLOAD, EXECUTE, STOP])
    assert trace.check_text(text.replace(" ", space)) == trace.check_text(text)


def test_a_call_that_is_never_closed_is_refused_rather_than_misread():
    with pytest.raises(InputError, match="line 2: a call is never closed"):
        trace.check_text(written(HEALTHY).replace("&context_0, NULL));", ""))


def test_a_dash_is_standard_input(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(written([BACKEND]).encode())))
    assert cli.main(["trace", "-", "--json"]) == 1
    (finding,) = json.loads(capsys.readouterr().out)["findings"]
    assert (finding["id"], finding["file"]) == ("resource_leak", "<stdin>")


@given(st.lists(st.sampled_from(HEALTHY) | st.text(max_size=12), min_size=1), st.integers(0, 900))
def test_any_text_gives_a_report_or_a_refusal(calls, length):
    text = written(calls)[:length]
    try:
        report = trace.check_text(text)
    except InputError:
        return
    assert all(1 <= finding.line <= len(text.splitlines()) for finding in report.findings)
    assert not (report.truncated and "resource_leak" in [f.id for f in report.findings])


@pytest.mark.parametrize(
    ("text", "status"),
    [(written(HEALTHY), 0), (written(READY, ""), 0), (written(READY), 1), ("\0\1\2", 2)],
)
def test_the_command_s_exit_status(tmp_path, capsys, text, status):
    (tmp_path / "t.c").write_text(text, "utf-8")
    assert cli.main(["trace", str(tmp_path / "t.c"), "--json"]) == status
    assert ("error" if status == 2 else "unchecked") in json.loads(capsys.readouterr().out)
