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

LIVE_PAGES = {path for path, _ in harness.tagged("live")}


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
    page = new_page(viewport={"width": 390, "height": 844})
    requested, too_wide = [], []
    page.context.on("request", lambda request: requested.append(request.url))
    for path in pages(site):
        requested.clear()
        page.goto(base_url + path)
        harness.wait_until_live(page)
        assert all(url.startswith(base_url) for url in requested), path
        assert any("worker.js" in url for url in requested) == (path in LIVE_PAGES), path
        if page.evaluate("document.documentElement.scrollWidth") > 390:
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


@pytest.mark.parametrize(
    ("word", "path"),
    [
        ("core_selection", "notebooks/11_cores.html"),
        ("v5_1", "notebooks/04_context_binary.html"),
        ("TCM", "notebooks/10_memory.html"),
        ("teardown_order", "book/rules/teardown_order.html"),
    ],
)
def test_search_finds(page, base_url, word, path):
    page.goto(f"{base_url}search.html?q={word}")
    expect(page.locator(f'#search-results a[href*="{path}"]').first).to_be_visible()


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_checklist_prints_on_one_page(visit, paper):
    page = visit("book/checklist.html")
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1
    page.emulate_media(media="print")
    expect(page.locator("article h1")).to_be_visible()
