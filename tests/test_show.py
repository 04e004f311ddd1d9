import pytest

from lpaikit import show
from lpaikit.findings import Finding, RuleError


def test_a_table_has_the_same_cells_as_text_and_as_html():
    shown = show.table([{"key": "<b>", "ok": True, "bytes": 1_940_000}])
    assert str(shown) == "key  ok   bytes\n<b>  yes  1,940,000"
    assert "&lt;b&gt;" in shown._repr_html_()
    assert "<b>" not in shown._repr_html_()


def test_caught_prints_a_diagnostic_but_hides_no_other_bug(capsys):
    with show.caught():
        raise RuleError(Finding("teardown_order", "error", "too early", "wait"))
    assert capsys.readouterr().out == "error[teardown_order]\n  too early\n  help: wait\n"
    with pytest.raises(KeyError), show.caught():
        raise KeyError


def test_a_finding_cannot_steer_a_terminal():
    finding = Finding("x", "note", "\x1b[31mred\x1b[0m\rover", "\x9b2J", "a.conf", 3, "k\ney")
    assert str(finding) == "note[x] a.conf:3 k ey\n  red\\rover\n  help: \\x9b2J"
