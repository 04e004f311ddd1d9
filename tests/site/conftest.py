"""The built site, a server for it, and browser pages that may not leave it.

Tests run in Chromium, and those marked ``firefox_too`` in both browsers. To run any test in
Firefox alone, set ``LPAIKIT_BROWSER=firefox``.
"""

import os
import shutil
from functools import cache
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.site import harness

expect.set_options(timeout=60_000)

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
CHOSEN = os.environ.get("LPAIKIT_BROWSER")


def pytest_configure(config):
    config.addinivalue_line("markers", "firefox_too: a browser test that runs in both browsers")


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("firefox_too") and not CHOSEN:
        metafunc.parametrize("browser", ["chromium", "firefox"], indirect=True)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    return harness.built_site(tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="session")
def base_url(site):
    with harness.serving(site) as server:
        yield server.url


@pytest.fixture(scope="session")
def launch():
    """Starts each browser once, when a test first needs it."""

    @cache
    def launch(name):
        if not {"chromium": harness.CHROMIUM, "firefox": FIREFOX}[name]:
            pytest.skip(f"this test needs a browser: no {name!r} is on the PATH")
        if name == "chromium":
            return playwright.chromium.launch(executable_path=harness.CHROMIUM)
        # This channel speaks WebDriver BiDi, so it drives the Firefox that readers have.
        firefox = playwright.firefox.launch(channel="moz-firefox", executable_path=FIREFOX)
        try:
            firefox.new_context().close()
        except Error as error:
            firefox.close()
            pytest.skip(f"this Playwright cannot drive Firefox {firefox.version}: {error.message}")
        return firefox

    with sync_playwright() as playwright:
        yield launch


@pytest.fixture
def browser(request, launch):
    return launch(getattr(request, "param", CHOSEN or "chromium"))


@pytest.fixture
def new_page(browser):
    """Makes pages. A request outside the site fails the test; so does an error, if strict."""
    contexts, outside, errors = [], [], []

    def is_outside(url):
        return url.startswith("http") and urlsplit(url).hostname != "127.0.0.1"

    def block(route):
        outside.append(route.request.url)
        route.abort()

    def note_if_missing(response):
        if response.status >= 400:
            errors.append(f"{response.status} {response.url}")

    def make(strict=True, **options):
        context = browser.new_context(**options)
        contexts.append(context)
        context.set_default_timeout(60_000)
        context.route(is_outside, block)
        if strict:
            context.on("weberror", lambda e: errors.append(f"{e.page.url}: {e.error.stack}"))
            context.on("response", note_if_missing)
        return context.new_page()

    yield make
    for context in contexts:
        context.close()
    assert outside == []
    assert errors == []


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def visit(page, base_url):
    """Opens a page of the site, and waits until its explorers are live."""

    def visit(path):
        page.goto(base_url + path)
        return harness.wait_until_live(page)

    return visit


@pytest.fixture
def settle():
    return harness.settle
