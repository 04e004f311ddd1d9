import ast
import json
import tomllib
from pathlib import Path

import pytest

from lpaikit import exercises, knowledge
from lpaikit.exercises._marking import MARKERS

HERE = Path(__file__).parent
CELLS = {
    cell["metadata"]["exercise"]: "".join(cell["source"])
    for path in sorted(HERE.parent.parent.glob("notebooks/*.ipynb"))
    for cell in json.loads(path.read_bytes())["cells"]
    if "exercise" in cell["metadata"].get("tags", [])
}
MISTAKES = {
    name: answers
    for path in HERE.glob("mistakes_*.toml")
    for name, answers in tomllib.loads(path.read_text("utf-8")).items()
}


def run_cell(name, answer=None):
    """Run the lesson's cell, with ``answer`` in place of all between its imports and its check."""
    *body, check = ast.parse(CELLS[name]).body
    if answer is not None:
        imports = [line for line in body if isinstance(line, ast.Import | ast.ImportFrom)]
        body = imports + ast.parse(answer).body
    namespace = {}
    exec(compile(ast.Module(body, []), name, "exec"), namespace)
    return eval(compile(ast.Expression(check.value), name, "eval"), namespace)


def test_cells_markers_texts_and_mistakes_name_the_same_exercises():
    assert CELLS.keys() == exercises.catalogue().keys() == MARKERS.keys() == MISTAKES.keys()


@pytest.mark.parametrize("name", CELLS)
def test_the_starting_code_fails_and_the_solution_passes(name):
    start = run_cell(name)
    assert (start.exercise, start.passed) == (name, False)
    assert len(start.hints) >= 2
    solved = run_cell(name, start.solution)
    assert solved.passed, solved


@pytest.mark.parametrize("name", CELLS)
def test_plausible_mistakes_fail_and_are_explained(name):
    verdicts = [run_cell(name, mistake) for mistake in MISTAKES[name]]
    assert len(verdicts) >= 2
    for verdict in verdicts:
        assert not verdict.passed
        assert all(part in verdict.message for part in ("Input:", "Expected:", "Got:"))
    assert any(verdict.rule in knowledge.load().rules for verdict in verdicts)


def leave(*_):
    raise SystemExit


@pytest.mark.parametrize("name", CELLS)
@pytest.mark.parametrize("answer", [None, 7, "<b>", {}, leave, lambda *_: 1 / 0, lambda *_: None])
def test_the_checker_never_raises_and_passes_no_nonsense(name, answer):
    verdict = exercises.check(name, answer)
    assert not verdict.passed
    assert "<b>" not in verdict._repr_html_()


def test_an_unknown_exercise_is_a_verdict():
    assert "No exercise" in exercises.check("nothing", None).message
