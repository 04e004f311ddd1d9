"""What holds for the site as a whole."""

import gzip
import re
import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

from tests.site import harness

PHONE = {"width": 390, "height": 844}
LIVE_PAGES = {path for path, _ in harness.tagged("live")}
# A picture, or a table of errors or keys, must be seen whole without scrolling sideways.
CUT_OFF = """[...document.querySelectorAll(".lpai-figure, div:has(> .lpai-entries)")]
  .some((box) => box.scrollWidth > box.clientWidth)"""


class Links(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.targets = {""}, set()
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        found = dict(attributes)
        self.ids.add(found.get("id"))
        self.targets |= {found[name] for name in ("href", "src") if found.get(name)}


def pages(site):
    names = (path.relative_to(site).as_posix() for path in site.rglob("*.html"))
    return sorted(name for name in names if not name.startswith("_") and name != "index.html")


def test_every_page_stays_inside_the_site_and_fits_a_phone(new_page, site, base_url):
    page = new_page(viewport=PHONE)
    requested, too_wide = [], []
    page.context.on("request", lambda request: requested.append(request.url))
    for path in pages(site):
        requested.clear()
        page.goto(base_url + path)
        harness.wait_until_live(page)
        assert all(url.startswith(base_url) for url in requested), path
        assert any("worker.js" in url for url in requested) == (path in LIVE_PAGES), path
        if page.evaluate("document.documentElement.scrollWidth") > PHONE["width"]:
            too_wide.append(path)
        if page.evaluate(CUT_OFF):
            too_wide.append(path)
    assert too_wide == []


def test_the_root_leads_to_the_start_page(page, base_url):
    page.goto(base_url)
    expect(page).to_have_url(base_url + "book/intro.html")
    page.wait_for_load_state()


def test_every_link_has_its_file_and_anchor(site):
    """Sphinx checks the links in Markdown. This also checks those in HTML outputs."""
    parsed = {site / name: Links(site / name) for name in pages(site)}
    broken = []
    for path, links in parsed.items():
        for url in map(urlsplit, links.targets):
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            anchored = target not in parsed or unquote(url.fragment) in parsed[target].ids
            if not url.scheme and not (target.is_file() and anchored):
                broken.append(f"{path.name}: {url.geturl()}")
    assert broken == []


def test_no_file_names_the_build_machines_folders(site):
    folders = [f"{folder}/".encode() for folder in (harness.ROOT, Path(sys.prefix), site.parent)]
    for path in filter(Path.is_file, site.rglob("*")):
        data = path.read_bytes()
        data = gzip.decompress(data) if path.name == "snapshot.bin" else data
        assert not [folder for folder in folders if folder in data], path


def test_the_licences_are_published(site):
    notices = (site / "_static" / "licences.txt").read_text("utf-8")
    for name in ("Pyodide", "jQuery", "ipywidgets", "snowballstemmer", "pydata-sphinx-theme"):
        assert name in notices
    assert notices.count("Redistribution and use in source and binary forms") >= 5


def test_the_start_page_leads_on_to_the_first_lesson(page, base_url):
    page.goto(base_url + "book/intro.html")
    assert page.locator("a.right-next").get_attribute("href").endswith("01_what_is_lpai.html")


def test_on_a_phone_a_picture_is_whole_until_it_is_enlarged(new_page, base_url):
    page = new_page(viewport=PHONE)
    page.goto(base_url + "notebooks/01_what_is_lpai.html")
    picture = page.locator(".lpai-figure > svg").first
    assert picture.bounding_box()["width"] < PHONE["width"]
    picture.click()
    assert picture.bounding_box()["width"] > 1.5 * PHONE["width"]


def test_on_a_phone_the_contents_drawer_gives_way_to_the_chosen_answer(new_page, base_url):
    page = new_page(viewport=PHONE)
    page.goto(base_url + "book/faq.html")
    page.locator("button.secondary-toggle:visible").press("Enter")
    page.locator("dialog[open]").get_by_role("link", name="Where does the output go?").press(
        "Enter"
    )
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("#where-does-the-output-go > h2")).to_be_in_viewport()


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_checklist_prints_on_one_page(visit, paper):
    page = visit("book/checklist.html")
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1
    page.emulate_media(media="print")
    expect(page.locator("article h1")).to_be_visible()
