import sys

import pytest

from tests.site import harness

sys.path.append(str(harness.ROOT / "book" / "_ext"))
from lpaibook import downloads

AXE = downloads.Pin(
    npm="axe-core@4.14.1",
    sha512="FHfa+lmNjQZfJz1q8wKqIDwC6DExcHt/pkjNQb09a3NPjCKg2rhu5qb2S4r76ASyFNNtuFooJpZe37OgudVGtQ==",
)
# The other rule pages are made from the same template as this one.
PAGES = sorted(
    {path for tag in ("live", "exercise") for path, _ in harness.tagged(tag)}
    | {f"book/{name}.html" for name in ("intro", "checklist", "faq", "glossary", "sources")}
    | {f"book/reference/{name}.html" for name in ("api", "config-keys", "publishing")}
    | {"book/rules/index.html", "book/rules/teardown_order.html"}
)
SERIOUS = """async () => (await axe.run("article", {resultTypes: ["violations"]})).violations
  .filter(({impact}) => impact === "serious" || impact === "critical")
  .flatMap(({id, nodes}) => nodes.map((n) => `${id}: ${n.html.slice(0, 120)} ${n.failureSummary}`))
"""


@pytest.fixture(scope="module")
def axe():
    return downloads.files(AXE)["axe.min.js"].decode()


@pytest.mark.parametrize("path", PAGES)
def test_axe_in_light_on_a_desktop_and_dark_on_a_phone(visit, axe, path):
    page = visit(path)
    page.add_script_tag(content=axe)
    page.add_style_tag(content="* { transition: none !important }")
    page.evaluate("for (const fold of document.querySelectorAll('details')) fold.open = true")
    faults = page.evaluate(SERIOUS)
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 390, "height": 844})
    page.locator("html[data-theme=dark]").wait_for()
    page.wait_for_timeout(500)  # the theme waits this long before it lets wide code take focus
    faults += page.evaluate(SERIOUS)
    assert not faults, "\n".join(faults)


def test_pictures_are_light_on_dark_in_dark_mode(new_page, base_url):
    page = new_page(color_scheme="dark")
    page.goto(base_url + "notebooks/09_alignment.html")
    harness.wait_until_live(page)
    ink = page.evaluate("getComputedStyle(document.body).color")
    for picture in (".lpai-figure svg", ".lpai-mount svg"):
        style = "e => [getComputedStyle(e).color, getComputedStyle(e.parentNode.parentNode)]"
        colour, behind = page.locator(picture).first.evaluate(style)
        assert (colour, behind["backgroundColor"]) == (ink, "rgba(0, 0, 0, 0)")
    assert min(map(int, ink[4:-1].split(","))) > 180
