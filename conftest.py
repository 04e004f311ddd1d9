"""Rules for every test, the notebooks included."""

import json
import os
from importlib.util import find_spec

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collectstart(collector):
    # Each drawing and table has a text twin with its numbers. That twin is stored and compared.
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html", "text/markdown")


def pytest_collection_modifyitems(items):
    for path in {item.path for item in items if item.path.suffix == ".ipynb"}:
        needs = json.loads(path.read_bytes())["metadata"].get("lpaikit", {}).get("requires")
        if needs and not find_spec(needs):
            skip = pytest.mark.skip(reason=f"needs {needs}: run make test EXTRAS=qnn")
            for cell in (item for item in items if item.path == path):
                cell.add_marker(skip)


def _fail_a_skip_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_a_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_a_skip_in_ci((yield))
