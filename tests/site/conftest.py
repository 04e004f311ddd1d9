"""The built site, a server for it, and Chromium pages that may not leave it."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.site import harness

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    return harness.built_site(tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="session")
def base_url(site):
    with harness.serving(site) as server:
        yield server.url


@pytest.fixture(scope="session")
def browser():
    if not harness.CHROMIUM:
        pytest.skip("the browser tests need Chromium: no 'chromium' is on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=harness.CHROMIUM)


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
