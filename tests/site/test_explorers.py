import re

import ipywidgets
import pytest
from playwright.sync_api import expect

from lpaikit import troubleshoot
from tests.site import harness, operating

EXPLORERS = list(operating.explorers())
AS_PARSED = "all => all.map(innerHTML => Object.assign(document.createElement('div'), {innerHTML}))"


def shown(mount):
    return mount.locator(".widget-html-content").evaluate_all("all => all.map(e => e.innerHTML)")


def wanted(page, twin):
    values = [leaf.value for leaf in operating.leaves(twin) if isinstance(leaf, ipywidgets.HTML)]
    linked = [re.sub(r'(href="[^":#]*)\.(md|ipynb)', r"\1.html", value) for value in values]
    return page.evaluate(f"{AS_PARSED}.map(e => e.innerHTML)", linked)


def test_all_seven_explorers_are_in_the_book():
    assert len({source.split()[-1].partition("(")[0] for _, _, source in EXPLORERS}) == 7


@pytest.mark.parametrize(("path", "place", "source"), EXPLORERS, ids=[e[0] for e in EXPLORERS])
def test_every_control_gives_what_cpython_gives(new_page, base_url, path, place, source):
    page = new_page(viewport={"width": 390, "height": 844})
    page.goto(base_url + path)
    explorer = harness.wait_until_live(page).locator(".lpai-live").nth(place)
    mount, twin = explorer.locator(".lpai-mount"), harness.evaluate(source)
    assert shown(mount) == wanted(page, twin)
    pictures = {tuple(shown(mount))}
    for control in operating.move_each_control(mount, twin):
        assert shown(mount) == wanted(page, twin), control.description
        expect(explorer.locator(":scope > .lpai-status")).to_be_empty()
        assert mount.evaluate("e => e.scrollWidth <= e.clientWidth"), control.description
        pictures.add(tuple(shown(mount)))
    assert len(pictures) > 2


def test_an_oversized_upload_is_refused_unread(page, visit, tmp_path):
    big = tmp_path / "big.log"
    big.write_bytes(b"\n" * (troubleshoot.MAX_UPLOAD_BYTES + 1))
    page.add_init_script("FileReader = null")  # any attempt to read is now a page error
    visit("book/troubleshoot.html")
    with page.expect_file_chooser() as chooser:
        page.locator(".widget-upload").first.press("Enter")
    chooser.value.set_files(big)
    expect(page.locator(".lpai-live > .lpai-status")).to_contain_text("big.log is 20.1 MB")
