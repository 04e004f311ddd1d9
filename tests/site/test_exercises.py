import json
import re

import pytest
from playwright.sync_api import expect

from lpaikit import exercises
from tests.site import harness
from tests.site.editing import CodeBox

EXERCISES = list(harness.tagged("exercise"))
LIVE_PAGES = {path for path, _ in harness.tagged("live")}
PLAIN_PAGE, PLAIN = next((path, cell) for path, cell in EXERCISES if path not in LIVE_PAGES)
LIVE_PAGE = "notebooks/09_alignment.html"
KEY = f"lpaikit:{harness.SUB_PATH}:exercise:{PLAIN.metadata.exercise}"


def solved(cell):
    """The solution takes the place of everything between the imports and the last line."""
    imports = re.findall(r"^(?:from|import) .*", cell.source, re.MULTILINE)
    solution = exercises.catalogue()[cell.metadata.exercise]["solution"]
    return "\n".join([*imports, solution, cell.source.strip().splitlines()[-1]])


class Exercise(CodeBox):
    action = "Check"

    def __init__(self, page, cell=None):
        which = f'[data-exercise="{cell.metadata.exercise}"]' if cell else ""
        super().__init__(page.locator(f".lpai-exercise{which}").first)


@pytest.mark.parametrize(
    ("path", "cell"), EXERCISES, ids=[c.metadata.exercise for _, c in EXERCISES]
)
def test_the_starting_code_fails_as_in_cpython_and_the_solution_passes(visit, path, cell):
    exercise = Exercise(visit(path), cell)
    verdict = exercise.run().locator(".lpai-verdict")
    assert verdict.text_content() == f"✗ Not yet. {harness.evaluate(cell.source).message}"
    assert exercise.run(solved(cell)).locator("[data-passed=true]").count() == 1


def test_errors_show_in_place_with_their_line(visit):
    exercise = Exercise(visit(PLAIN_PAGE))
    for source, said in {
        "x = 1\ndef f(:\n    pass": "Line 2. SyntaxError",
        "def f():\n    return 1 / 0\n\nf()": "Line 2. ZeroDivisionError",
        "print(f)": "Line 1. NameError",  # nothing is left from the last run
        "x = 1\n\nraise SystemExit": "Line 3. SystemExit",
        "input()": "Line 1. EOFError: input() cannot",
        "def f():\n    f()\nf()": "Line 2. RecursionError",
        "raise ValueError('<b>bold</b>')": "ValueError: <b>bold</b>",
        "print('<i>é</i>')": "<i>é</i>",
        "print('y' * 10**6)": "the rest is left out",
        "": "Nothing was marked",
    }.items():
        assert said in exercise.run(source).inner_text()


@pytest.mark.firefox_too
def test_stop_ends_a_loop_and_keeps_the_work_and_the_explorers(visit):
    page = visit(LIVE_PAGE)
    exercise, loop = Exercise(page), "while True:\n    print('again')"
    mounts = page.locator(".lpai-mount")
    before = mounts.all_inner_texts()
    exercise.write(loop)
    exercise.press("Check")
    expect(exercise.status).to_have_text("Running…")
    exercise.press("Stop")
    expect(exercise.status).to_contain_text("Stopped")
    harness.wait_until_live(page)
    harness.settle(page)
    assert mounts.all_inner_texts() == before
    mounts.first.locator("[role=slider], button").first.press("End")
    mounts.first.locator("[role=slider], button").first.press("Enter")
    expect(mounts.first).not_to_have_text(before[0], use_inner_text=True)
    exercise.expect_code(loop)
    assert "42" in exercise.run("print(6 * 7)").inner_text()


def test_hints_need_no_python_and_a_click_on_the_code_edits_it(page, visit):
    exercise = Exercise(visit(PLAIN_PAGE))
    exercise.box.get_by_text("Hint 1").click()
    expect(exercise.box.get_by_text("Hint 2")).to_be_visible()
    page.wait_for_load_state("networkidle")
    assert page.workers == []
    with page.expect_worker():
        exercise.box.locator(".cell_input").click()
    expect(exercise.box.get_by_role("textbox", name="Your code")).to_be_focused()


@pytest.mark.firefox_too
def test_a_verdict_is_stale_while_the_code_differs(page, visit):
    exercise = Exercise(visit(PLAIN_PAGE))
    expect(exercise.run(solved(PLAIN))).to_contain_text("Passed")
    expect(exercise.stale).to_have_count(0)
    exercise.editor.press("x")
    expect(exercise.stale).to_be_visible()
    exercise.editor.press("Backspace")
    expect(exercise.stale).to_have_count(0)


def test_an_older_tab_builds_on_what_a_newer_one_saved(page, visit):
    older = Exercise(visit(PLAIN_PAGE))
    older.write("# old")
    tab = page.context.new_page()
    tab.goto(page.url)
    newer = Exercise(tab)
    newer.write("# new")
    page.bring_to_front()
    older.press("Edit")
    page.keyboard.type("!")
    newer.expect_code("# new!")


def test_what_the_first_release_stored_opens_whole(page, visit):
    source = "def mine():\n\treturn 'é <b>'  \n\n"
    stored = json.dumps({"format": 1, "source": source, "passed": True})
    visit("book/intro.html").evaluate("([key, value]) => localStorage[key] = value", [KEY, stored])
    exercise = Exercise(visit(PLAIN_PAGE))
    exercise.expect_code(source)
    expect(exercise.status).to_contain_text("passed this exercise before")
    assert page.evaluate("key => localStorage[key]", KEY) == stored


def test_the_start_page_shows_progress_and_unknown_fields_are_kept(page, visit):
    progress = visit("book/intro.html").locator("#lpai-progress")
    expect(progress).to_contain_text(f"passed 0 of {len(EXERCISES)} exercises")
    page.evaluate("key => localStorage[key] = JSON.stringify({format: 1, later: 7})", KEY)
    Exercise(visit(PLAIN_PAGE)).run(solved(PLAIN))
    visit("book/intro.html")
    expect(progress).to_contain_text(f"passed 1 of {len(EXERCISES)} exercises")
    expect(progress.locator(f'li:has([href$="{PLAIN_PAGE}"])')).to_contain_text("passed")
    saved = json.loads(page.evaluate("key => localStorage[key]", KEY))
    assert saved == {"format": 1, "later": 7, "source": solved(PLAIN), "passed": True}


@pytest.mark.parametrize("stored", ['{"format": 2, "source": "newer"}', "not JSON"])
def test_an_entry_in_another_format_is_left_alone(page, visit, stored):
    visit("book/intro.html").evaluate("([key, value]) => localStorage[key] = value", [KEY, stored])
    exercise = Exercise(visit(PLAIN_PAGE))
    assert "Passed" in exercise.run(solved(PLAIN)).inner_text()
    expect(exercise.status).to_contain_text("cannot save")
    assert page.evaluate("key => localStorage[key]", KEY) == stored


def test_exercises_work_without_storage(new_page, base_url):
    page = new_page(strict=False)  # the theme's own scripts do not cope
    page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw 'off' }})")
    page.goto(base_url + PLAIN_PAGE)
    exercise = Exercise(page)
    assert "Passed" in exercise.run(solved(PLAIN)).inner_text()
    expect(exercise.status).to_contain_text("cannot save")
    page.goto(base_url + "book/intro.html")
    expect(page.locator("#lpai-progress")).to_contain_text("cannot be read")
