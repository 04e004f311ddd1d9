"""Wherever Python is not running, the reader has the still picture and the reason."""

import pytest
from playwright.sync_api import expect

from tests.site import harness

PAGE = "notebooks/09_alignment.html"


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
