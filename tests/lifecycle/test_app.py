"""Calls made by name, and the end of a program."""

import pytest

from lpaikit.findings import RuleError
from lpaikit.lifecycle import SUCCESS, App, Runtime, bring_up
from lpaikit.lifecycle.machine import CALLS

START = ["QnnBackend_create", "QnnSystemContext_create", "QnnContext_createFromBinary"]
RUN = ["QnnGraph_retrieve", "QnnGraph_setConfig", "QnnGraph_finalize", "QnnGraph_execute"]
STOP = ["QnnContext_free", "QnnSystemContext_free", "QnnBackend_free"]


@pytest.mark.parametrize("mode", ["x86", "fastrpc", "direct"])
def test_the_right_order_by_name_breaks_no_rule(mode):
    app = App(Runtime(mode))
    assert {app.call(name).status for name in START + RUN + STOP} == {SUCCESS}
    assert (app.call("exit").rule, app.runtime.findings) == ("", [])


@pytest.mark.parametrize("name", CALLS)
def test_every_call_of_the_machine_can_be_made_by_name(name):
    call = App(Runtime(strict=False)).call(name)
    assert (call.name, call.rule) == (name, "invalid_handle" if CALLS[name].takes else "")


@pytest.mark.parametrize("name", CALLS)
def test_no_call_succeeds_after_exit(name):
    app = bring_up(Runtime(strict=False))
    app.tear_down()
    handles = app.runtime.handles
    call = app.call(name)
    assert (call.rule, call.status) == ("use_after_free", "not made")
    assert app.runtime.handles == handles


def test_strict_use_raises_after_exit_unless_the_exit_was_stopped():
    app = bring_up(Runtime())
    with pytest.raises(RuleError, match="never freed"):
        app.runtime.exit()
    app.tear_down()
    app.tear_down()
    with pytest.raises(RuleError, match="after exit"):
        app.runtime.allocate("late", 64)


def test_exit_names_an_orphan():
    app = App(Runtime(strict=False))
    for name in [*START, "QnnBackend_free", "QnnSystemContext_free"]:
        app.call(name)
    assert app.call("exit").rule == "resource_leak"
    assert "context_0 is left behind" in app.runtime.findings[-1].message
