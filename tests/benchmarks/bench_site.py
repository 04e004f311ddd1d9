"""The site in Chromium: start-up, redraws, the troubleshooter's answers and bytes sent.

Builds the book, unless LPAIKIT_SITE names a built site. Times are over loopback.
"""

import sys
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[2]))
from lpaikit import knowledge
from tests.site import harness, operating

RUNS = 5
FIRST_PAGE, LATER_PAGE = "notebooks/12_frame_budget.html", "notebooks/13_votes.html"

# From the reader's last key or click to the end of the frame that shows its result.
STOPWATCH = """
window.redraws = [];
let acted;
for (const type of ["keydown", "click", "input"])
  addEventListener(type, (event) => { if (event.isTrusted) acted = event.timeStamp }, true);
new MutationObserver((changes) => {
  if (!acted || !changes.some(({ target }) => target.matches(".widget-html-content"))) return;
  const from = acted;
  acted = undefined;
  requestAnimationFrame(() => setTimeout(() => redraws.push(performance.now() - from)));
}).observe(document, { childList: true, subtree: true });
"""
# From the start of navigation until a slider has been moved and Python has redrawn.
FIRST_CONTROL = """
const until = (happened) => new Promise((done, fail) => {
  const everything = { subtree: true, childList: true, attributeFilter: ["data-state"] };
  new MutationObserver((changes) => happened(changes) && done()).observe(document, everything);
  setTimeout(fail, 60_000, "the slider did not work");
});
const slider = () => document.querySelector("[data-state=live] [role=slider]");
window.working = (async () => {
  await until(slider);
  slider().dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
  await until((changes) => changes.some(({ target }) => target.matches(".widget-html-content")));
  return performance.now();
})();
"""


def cold_start(chromium, url):
    """In a new browser each time, so that nothing is cached or compiled."""
    with chromium.launch(executable_path=harness.CHROMIUM) as browser:
        page = browser.new_page()
        page.add_init_script(FIRST_CONTROL)
        page.goto(url + FIRST_PAGE)
        harness.wait_until_live(page)
        return page.evaluate("working")


def redraw_times(page, url):
    for path, place, source in operating.explorers():
        page.goto(url + path)
        mount = harness.wait_until_live(page).locator(".lpai-mount").nth(place)
        twin = harness.evaluate(source)
        for _ in range(3):
            list(operating.move_each_control(mount, twin))
        yield source.split()[-1], page.evaluate("redraws")


def answer_times(page, url):
    """Each rule's own example log or symptom, as a question."""
    examples = (rule.example for rule in knowledge.load().rules.values() if rule.example)
    page.goto(url + "book/troubleshoot.html")
    mount = harness.wait_until_live(page).locator(".lpai-mount")
    for example in examples:
        if example.kind in ("log", "symptom", "config"):
            mount.locator("textarea").first.fill(example.failing)
            harness.settle(page)
    return page.evaluate("redraws")


def megabytes_sent(chromium, site):
    """With a profile on disk, as a reader has. A private window's cache refuses the snapshot."""
    with (
        harness.serving(site, gzips=True) as server,
        chromium.launch_persistent_context("", executable_path=harness.CHROMIUM) as profile,
    ):
        page = profile.new_page()
        for path in (FIRST_PAGE, LATER_PAGE):
            server.bytes_sent = 0
            page.goto(server.url + path)
            harness.wait_until_live(page).wait_for_load_state("networkidle")
            yield server.bytes_sent / 1e6


def report(what, figure, limit, unit, detail=""):
    met = figure <= limit
    verdict = "ok" if met else "MISSED"
    print(f"{what:34} {figure:7.2f} {unit:2}  at most {limit:<4} {verdict:6} {detail}")
    return met


def measure(chromium, site):
    with harness.serving(site) as whole, harness.serving(site, ["snapshot.bin"]) as plain:
        runs = [[cold_start(chromium, s.url) for s in (whole, plain)] for _ in range(RUNS)]
        quick, slow = map(median, zip(*runs, strict=True))
        detail = f"{quick:.0f} ms with, {slow:.0f} ms without; medians of {RUNS}"
        yield report("cold start, with snapshot/without", quick / slow, 0.35, "", detail)

        with chromium.launch(executable_path=harness.CHROMIUM) as browser:
            page = browser.new_page()
            page.add_init_script(STOPWATCH)
            timed = [(name, times, 50) for name, times in redraw_times(page, whole.url)]
            timed.append(("troubleshooter's answer", answer_times(page, whole.url), 100))
            for name, times, limit in timed:
                detail = f"median of {len(times)}; slowest {max(times):.0f} ms"
                yield report(name, median(times), limit, "ms", detail)

    first, later = megabytes_sent(chromium, site)
    yield report("first live page, gzipped", first, 20, "MB")
    yield report("a later live page", later, 0.5, "MB")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        site = harness.built_site(scratch)
        with sync_playwright() as playwright:
            results = list(measure(playwright.chromium, site))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
