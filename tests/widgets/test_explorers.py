"""The explorers in CPython. A swallowed exception fails a test: see conftest.py."""

import json
import random
import re
from xml.etree import ElementTree

import ipywidgets as w
import pytest

from lpaikit import config, knowledge, perf, widgets
from lpaikit.widgets._explorer import Explorer, View, slider
from lpaikit.widgets._picture import Picture

NAMES = [name for name in widgets.__all__ if name != "troubleshooter"]
PROFILES = {
    "default": perf.Profile(),
    "least": perf.Profile("<b>tiny</b>", True, 1, (7,), 1, 1, 1, 0, 0, 0),
    "odd": perf.Profile(
        "bench", True, 2, tuple(range(3, 900, 70)), 10**13, 100_003, 7, 1, 1, 99_999
    ),
}


def moved(explorer, **values):
    for name, value in values.items():
        explorer.controls[name].value = value
    return explorer.view


def pressed(explorer, *names):
    for name in names:
        explorer.controls[name].click()
    return explorer.view


def rules(view):
    return [(finding.severity, finding.id) for finding in view.findings]


def extremes(control):
    if isinstance(control, w.Dropdown):
        return [("index", index) for index in range(len(control.options))]
    ends = (False, True) if isinstance(control, w.Checkbox) else (control.min, control.max)
    return [("value", value) for value in (*ends, control.value)]


def assert_sound(explorer):
    html = explorer.output.value
    if "lpai-x-failure" in html:
        assert "give rising figures" in html
        return
    svg = ElementTree.fromstring(html[: html.index("</svg>") + 6])
    assert (svg.get("role"), svg.get("aria-label")) == ("img", explorer.view.sentence)
    assert all(0 <= float(x) <= 100.01 for x in re.findall(r' x[12]?="(.*?)%"', html))
    assert len(html) < 30_000
    for finding in explorer.view.findings:
        assert finding.id in knowledge.load().rules
        assert f"rules/{finding.id}.md" in html


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("name", [name for name in NAMES if name != "lifecycle"])
def test_every_control_reaches_its_extremes_alone_and_together(monkeypatch, name, profile):
    monkeypatch.setattr(perf, "team_profile", lambda: PROFILES[profile])
    explorer = getattr(widgets, name)()
    assert PROFILES[profile].label in " ".join(
        ElementTree.fromstring(explorer.view.picture.svg("")).itertext()
    )
    moves = [(c, *move) for c in explorer.controls.values() for move in extremes(c)]
    for control, trait, value in moves + random.Random(0).choices(moves, k=80):
        setattr(control, trait, value)
        assert_sound(explorer)


@pytest.mark.parametrize("name", NAMES)
def test_every_control_has_a_label_and_an_effect(name):
    for key in getattr(widgets, name)().controls.keys() - {"reset"}:
        explorer = getattr(widgets, name)()
        control, seen = explorer.controls[key], {explorer.output.value}
        if isinstance(control, w.Button):
            control.click()
            seen.add(explorer.output.value)
        else:
            for move in extremes(control):
                setattr(control, *move)
                seen.add(explorer.output.value)
        assert control.description
        assert len(seen) > 1, key


@pytest.mark.parametrize("name", NAMES)
def test_the_still_picture_is_the_live_one(name):
    explorer = getattr(widgets, name)()
    bundle = explorer._repr_mimebundle_()
    assert explorer.output.value in bundle["text/html"]
    assert explorer.view.sentence in bundle["text/plain"]
    assert "application/vnd.jupyter.widget-view+json" in bundle


def test_frame_budget_admits_up_to_the_top_level():
    explorer = widgets.frame_budget()
    view = moved(explorer, ftrt_ratio=100)
    assert "within 1 ms of a 10 ms frame; level 4" in view.sentence
    assert not view.findings
    view = moved(explorer, ftrt_ratio=101)
    assert view.findings == perf.admit(perf.KEYWORD_SPOTTER, perf.PerfCfg(100, 101))
    assert "finalize fails" in view.sentence
    view = moved(explorer, client_type="non_real_time")
    assert rules(view) == [("note", "not_admitted")]
    assert config.explain(view.take_away).values["ftrt_ratio"] == 101
    assert not moved(explorer, level_4=500).findings
    assert "your figures, illustrative" in explorer.output.value


def test_figures_that_make_no_profile_are_refused_until_mended():
    explorer = widgets.votes()
    opening = explorer.output.value
    moved(explorer, level_0=100)
    assert "give rising figures" in explorer.output.value
    moved(explorer, level_0=50)
    assert explorer.output.value == opening


def test_votes_name_the_control_that_decided():
    explorer = widgets.votes()
    assert explorer.view.sentence.startswith("enpu_clock_scale decides the clock, level 2")
    view = moved(explorer, enpu_floor_clock_level=3, enpu_bw_scale=5)
    asked = perf.EnpuPerfCfg(**json.loads(view.take_away)["lpai_graph"]["execute"])
    assert asked == perf.EnpuPerfCfg(100, 3, 3, 5, 100_000_000)
    assert view.sentence.startswith("enpu_floor_clock_level decides the clock, level 3")
    assert view.sentence.endswith("enpu_bw_scale decides the bandwidth, 125 MB/s.")
    assert rules(moved(explorer, floor_mb=810)) == [("error", "not_admitted")]


@pytest.mark.parametrize(
    ("change", "words", "broken"),
    [
        ({}, "misses 4 of 8", []),
        ({"affinity": "soft"}, "misses 0 of 8", []),
        ({"affinity": "soft", "compiled": "0"}, "misses 4 of 8", []),
        ({"bit_0": False, "bit_1": True}, "mask 2", []),
        ({"bit_1": True}, "cores 0 and 1", ["affinity_pins_nothing"]),
        ({"compiled": "1"}, "execution fails", ["core_not_compiled"]),
        ({"affinity": "soft", "cores": 1}, "misses 4 of 8", []),
    ],
)
def test_cores(change, words, broken):
    view = moved(widgets.cores(), **change)
    assert words in view.sentence
    assert [finding.id for finding in view.findings] == broken


def test_alignment_judges_address_and_size_apart():
    explorer = widgets.alignment()
    assert "move to 128 (0x80) and grow to 64 bytes, for 80 B" in explorer.view.sentence
    assert rules(moved(explorer, address=128)) == [("error", "misaligned_buffer")]
    assert not moved(explorer, size_alignment=5).findings


def test_memory_fits_only_in_the_right_pool_and_mode():
    explorer = widgets.memory()
    assert "is 260,000 bytes over" in explorer.view.sentence
    assert "too close to call" in moved(explorer, persistent_kb=400).sentence
    assert "plan fits" in moved(explorer, persistent_in="LLC").sentence
    assert rules(moved(explorer, mode="fastrpc")) == [("error", "tcm_llc_misuse")] * 2


def test_an_output_is_stale_until_the_run_ends():
    explorer = widgets.async_execution()
    stale = moved(explorer, delay_us=3800)
    assert rules(stale) == [("error", "async_output_not_ready")]
    assert "stale: it gets 9," in stale.sentence
    for change in ({"delay_us": 3900}, {"delay_us": 0, "disable_async": True}):
        view = moved(explorer, **change)
        assert "fresh: it gets 118," in view.sentence
        assert not view.findings


def test_lifecycle_explains_a_wrong_call_and_undoes_it():
    explorer = widgets.lifecycle()
    opening = explorer.output.value
    assert rules(pressed(explorer, "QnnBackend_free")) == [("error", "teardown_order")]
    assert "context_0: orphaned" in explorer.output.value
    assert rules(pressed(explorer, "QnnGraph_execute")) == [("error", "use_after_free")]
    pressed(explorer, "undo", "undo")
    assert explorer.output.value == opening
    assert set(rules(pressed(explorer, "exit"))) == {("error", "resource_leak")}
    frees = ("QnnContext_free", "QnnSystemContext_free", "QnnBackend_free")
    assert not pressed(explorer, *frees, "exit").findings
    assert "Nothing exists" in pressed(explorer, "empty", "undo").sentence
    pressed(explorer, "reset")
    assert explorer.output.value == opening


def test_lifecycle_takes_any_sequence():
    explorer, chance = widgets.lifecycle(), random.Random(0)
    for name in chance.choices(list(explorer.controls), k=300) + ["QnnBackend_create"] * 12:
        pressed(explorer, name)
        assert_sound(explorer)
    assert "earlier ones are not drawn" in explorer.output.value


def test_a_fault_in_a_redraw_shows_in_the_explorer_and_is_not_hidden():
    explorer = Explorer(lambda now: View(Picture(), str(1 / now.n)), {"n": slider("n", 1, 0, 2)})
    with pytest.raises(ZeroDivisionError):
        moved(explorer, n=0)
    assert "This explorer failed: ZeroDivisionError" in explorer.output.value
    assert moved(explorer, n=2).sentence == "0.5"
