from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture(autouse=True)
def no_swallowed_exception(caplog):
    """ipywidgets only logs an exception in a callback, so a test would pass over it."""
    yield
    swallowed = [record for record in caplog.get_records("call") if record.exc_info]
    assert not swallowed, swallowed[0].exc_text or swallowed[0].exc_info


@pytest.fixture(scope="session")
def lessons():
    paths = sorted(ROOT.glob("notebooks/*.ipynb"))
    return {path.stem: nbformat.read(path, as_version=4) for path in paths}
