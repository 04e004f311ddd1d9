"""Wherever Python is not running, the reader has the still picture and the reason."""

import pytest
from playwright.sync_api import expect

from tests.site import harness
from tests.site.editing import CodeBox

PAGE = "notebooks/09_alignment.html"
PLAIN_PAGE = "notebooks/06_first_inference.html"
SIGN_IN = {"body": "<!doctype html><title>Sign in</title>", "content_type": "text/html"}


def assert_still(page, reason):
    explorer = page.locator(".lpai-live").first
    expect(explorer.locator(".lpai-status")).to_contain_text(reason)
    expect(explorer.locator(".lpai-status")).to_contain_text("still picture")
    expect(explorer.locator(".cell_output svg").first).to_be_visible()
    expect(explorer.locator(".lpai-mount")).to_be_hidden()


def test_opened_as_a_file(new_page, site):
    page = new_page()
    page.goto((site / PAGE).as_uri())
    assert_still(page, "not opened as a file")


def test_without_javascript(new_page, base_url):
    page = new_page(java_script_enabled=False)
    page.goto(base_url + PAGE)
    assert_still(page, "needs JavaScript")
    expect(page.locator(".lpai-exercise").first).to_contain_text("exercises.check")
    expect(page.locator(".lpai-exercise summary").first).to_be_visible()
    expect(page.locator(".lpai-cell[data-role=runnable] .cell_output").first).to_be_visible()
    expect(page.get_by_role("button", name="Edit")).to_have_count(0)


def test_while_python_starts(page, base_url):
    held = []
    page.context.route("**/snapshot.bin", lambda route: held.append(route))
    with page.context.expect_event("request", lambda request: "snapshot.bin" in request.url):
        page.goto(base_url + PAGE)
    assert_still(page, "Starting Python")
    held.pop().continue_()
    expect(harness.wait_until_live(page).locator(".lpai-live .cell_output").first).to_be_hidden()


@pytest.mark.parametrize(
    "name",
    ["worker.js", "widgets.js", "pyodide.asm.wasm", "python_stdlib.zip", "python.json", "boot.js"],
)
def test_with_a_file_missing(new_page, site, name):
    page = new_page(strict=False)
    with harness.serving(site, missing=[f"/{name}"]) as server:
        page.goto(server.url + PAGE)
        assert_still(page, name)


def mislabel(route):
    route.fulfill(response=route.fetch(), content_type="text/plain")


@pytest.mark.parametrize(
    ("name", "fault", "reason"),
    [
        ("pyodide.asm.wasm", lambda route: route.fulfill(**SIGN_IN), "a web page came in place of"),
        ("python_stdlib.zip", lambda route: route.fulfill(status=403), "sign in"),
        ("pyodide.asm.js", mislabel, "pyodide.asm.js with the content type text/plain"),
        ("python.js", mislabel, "python.js with the content type text/plain"),
    ],
)
def test_an_explorer_says_why_and_starts_at_a_retry(new_page, base_url, name, fault, reason):
    page = new_page(strict=False)
    page.context.route(f"**/{name}", fault)
    page.goto(base_url + PAGE)
    assert_still(page, reason)
    page.context.unroute(f"**/{name}")
    page.locator(".lpai-live").get_by_role("button", name="Try again").first.click()
    expect(page.locator(".lpai-mount svg").first).to_be_visible()


def test_a_stalled_download_is_named_and_the_cell_runs_at_a_retry(page, base_url):
    page.context.route("**/python_stdlib.zip", lambda route: None)
    page.goto(base_url + PLAIN_PAGE)
    cell = CodeBox.of_cell(page, 0)
    cell.write("6 * 7")
    cell.press("Run")
    expect(cell.status).to_contain_text("python_stdlib.zip has stalled")
    page.context.unroute("**/python_stdlib.zip")
    cell.press("Try again")
    expect(cell.result).to_have_text("42")


def test_cells_and_exercises_say_why_their_script_did_not_load(new_page, base_url):
    page = new_page(strict=False)
    page.context.route("**/cells.js*", mislabel)
    page.goto(base_url + PLAIN_PAGE)
    for part in (".lpai-cell[data-role=runnable]", ".lpai-exercise"):
        expect(page.locator(part).first).to_contain_text("content type text/plain")


def test_without_the_editor_a_cell_still_runs(new_page, site):
    page = new_page(strict=False)
    with harness.serving(site, missing=["/editor.js"]) as server:
        page.goto(server.url + PLAIN_PAGE)
        cell = CodeBox.of_cell(page, 0)
        cell.press("Edit")
        expect(cell.status).to_contain_text("editor.js is missing")
        cell.box.get_by_role("textbox").fill("6 * 7")
        page.keyboard.press("Shift+Enter")
        expect(cell.result).to_have_text("42")


def test_without_the_snapshot_python_still_starts(new_page, site):
    page = new_page(strict=False)
    with harness.serving(site, missing=["snapshot.bin"]) as server:
        page.goto(server.url + PAGE)
        expect(harness.wait_until_live(page).locator(".lpai-mount svg").first).to_be_visible()


def test_a_broken_explorer_leaves_the_next_one_working(page, site, base_url):
    opening = '<div class="lpai-live"'
    broken = (
        f'{opening} data-state="static" data-source="1 / 0"><div class="cell_output"><svg></svg>'
        '</div><div class="lpai-mount"></div><p class="lpai-status"></p></div>'
    )
    html = (site / PAGE).read_text("utf-8").replace(opening, broken + opening, 1)
    page.route(f"**/{PAGE}", lambda route: route.fulfill(body=html, content_type="text/html"))
    page.goto(base_url + PAGE)
    assert_still(page, "ZeroDivisionError")
    expect(page.locator(".lpai-live").nth(1)).to_have_attribute("data-state", "live")
