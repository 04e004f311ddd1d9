"""requirements.txt agrees with pyproject.toml, and suits any machine."""

import tomllib
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
LINES = [
    line for line in (ROOT / "requirements.txt").read_text("utf-8").splitlines() if line[0] != "#"
]
PINS = [Requirement(line) for line in LINES if line != "-e ."]


def applies(requirement, extras=()):
    marker = requirement.marker
    return not marker or any(marker.evaluate({"extra": extra}) for extra in ("", *extras))


def test_every_line_is_an_exact_pin_with_no_url_or_path():
    assert "-e ." in LINES
    assert [
        str(pin) for pin in PINS if pin.url or [one.operator for one in pin.specifier] != ["=="]
    ] == []


def test_the_pins_are_exactly_what_pyproject_needs():
    pinned = {
        canonicalize_name(pin.name): next(iter(pin.specifier)).version
        for pin in PINS
        if applies(pin)
    }
    wanted = PROJECT["dependencies"] + EXTRAS["book"] + EXTRAS["onnx"] + EXTRAS["dev"]
    waiting = [Requirement(line) for line in wanted]
    seen = set()
    while waiting:
        needed = waiting.pop()
        name = canonicalize_name(needed.name)
        assert name in pinned, f"{needed} has no pin: run 'make lock'"
        assert pinned[name] in needed.specifier, f"{needed} is pinned wrongly: run 'make lock'"
        if (key := (name, frozenset(needed.extras))) not in seen:
            seen.add(key)
            more = map(Requirement, metadata.requires(name) or ())
            waiting += [one for one in more if applies(one, needed.extras)]
    assert pinned.keys() == {name for name, _ in seen}


def test_qualcomms_libraries_are_left_out():
    assert "onnxruntime-qnn" in {Requirement(line).name for line in EXTRAS["qnn"]}
    assert "onnxruntime-qnn" not in {pin.name for pin in PINS}
