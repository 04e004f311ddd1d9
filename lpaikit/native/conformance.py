"""The same call sequences on the teaching model and on the real HTP simulator, compared."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lpaikit import lifecycle, native
from lpaikit.native._application import damaged

__all__ = ["Comparison", "compare"]

_LPAI_ONLY = "lpai:"


@dataclass(frozen=True)
class Comparison:
    """One scenario: the model's first broken rule, HTP's first error, and whether they agree.

    They agree when the same calls fail, with the same error name wherever HTP gives one, and
    either both find a fault or neither does. ``reason`` explains a difference that is expected.
    """

    scenario: str
    model: str
    htp: str
    agree: bool
    reason: str


class _Scenario(NamedTuple):
    steps: list[str]
    differs: str = ""
    disable_async: bool = True


def compare(binary: str | Path) -> list[Comparison]:
    """Run every scenario on both. ``binary`` comes from ``native.compile_example``."""
    return [_compare(name, scenario, binary) for name, scenario in _scenarios().items()]


def _scenarios() -> dict[str, _Scenario]:
    data = tomllib.loads(Path(__file__).with_name("scenarios.toml").read_text("utf-8"))
    scenarios = {}
    for name, entry in data["scenarios"].items():
        steps = []
        for step in entry.pop("steps"):
            steps += data["phrases"].get(step, [step])
        scenarios[name] = _Scenario(steps, **entry)
    return scenarios


def _compare(name: str, scenario: _Scenario, binary: str | Path) -> Comparison:
    model = _Model(scenario.disable_async)
    made = [(step, model.make(step.removeprefix(_LPAI_ONLY))) for step in scenario.steps]
    shared = [(step, status) for step, status in made if not step.startswith(_LPAI_ONLY)]
    rule = model.finish()
    calls = native.run([step for step, _ in shared], binary)
    errors = [f"{call.code} from {call.call.split()[0]}" for call in calls if call.code]
    errors += ["wrong scores" for call in calls if call.scores and not _close(call.scores)]
    same_calls = all(
        (status != lifecycle.SUCCESS) == bool(call.code) and call.error in ("", status)
        for (_, status), call in zip(shared, calls, strict=True)
    )
    agree = same_calls and bool(rule) == bool(errors) and "wrong scores" not in errors
    htp = errors[0] if errors else "no error"
    return Comparison(name, rule or "no error", htp, agree, scenario.differs)


def _close(scores: tuple[int, ...]) -> bool:
    """Within one step of the reference, as integer arithmetic may round the other way."""
    return all(abs(a - b) <= 1 for a, b in zip(scores, native.reference_scores(), strict=True))


class _Model:
    """The twin of the real application, on the simulated runtime."""

    def __init__(self, disable_async: bool) -> None:
        self.runtime = lifecycle.Runtime("x86", strict=False, disable_async=disable_async)
        self.app = lifecycle.App(self.runtime)

    def make(self, step: str) -> str:
        """Make one call, and give its status."""
        rt, app = self.runtime, self.app
        name, *words = step.split()
        if name == "QnnContext_createFromBinary":
            app.binary = rt.load_file(damaged(lifecycle.compile_binary(), *words))
            return app.call(name).status
        if name == "QnnGraph_execute":
            size = 32 if "short" in words else 64
            app.features = rt.allocate("features", size, offset=1 if "misaligned" in words else 0)
            status = app.call(name).status
            rt.read(app.scores, len(native.reference_scores()))
            return status
        return app.call(name, *words).status

    def finish(self) -> str:
        """Give back the buffers, exit, and name the first rule that was broken."""
        self.app.call("exit")
        return next((finding.id for finding in self.runtime.findings), "")
