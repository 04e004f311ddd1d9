"""One config file: its kind, what it sets, and the faults that need no other key to be seen."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lpaikit.config._keys import KEYS, KINDS, Key, nearest_key
from lpaikit.config._syntax import MAX_FAULTS, UNREADABLE, Node, Reader, short
from lpaikit.config._values import Fault, judge
from lpaikit.findings import Finding

_MISPLACED = "config_misplaced_key"
_UNCONFIRMED = "confirm it in the configuration guide of your SDK"


@dataclass(frozen=True)
class Setting:
    """A known key in its right place. The value is None if it is faulty."""

    document: "Document"
    key: str
    line: int
    value: Any

    def report(self, fault: Fault) -> None:
        self.document.report(fault, self.line, self.key)


class Document:
    def __init__(self, text: str, name: str, path: Path | None = None) -> None:
        reader = Reader(text, name or "the config")
        self.root = reader.read()
        self.kind = _kind(self.root.members or [])
        self.recognised = any(member.name in KEYS for member in self.root.members or [])
        self.name, self.path = name, path
        self.settings: dict[str, Setting] = {}
        self.cores: list[dict[str, Setting]] = []
        self._findings = reader.faults
        self._counts: Counter[tuple[str, str]] = Counter()
        if (at := text.find("\ufffd")) >= 0:
            fault = Fault("some bytes are not UTF-8", "save it as UTF-8", None, "warning")
            self.report(fault._replace(rule="config_syntax"), text.count("\n", 0, at) + 1, "")

    @property
    def findings(self) -> list[Finding]:
        named = (replace(finding, file=self.name) for finding in self._findings)
        return sorted(named, key=lambda finding: finding.line or 0)

    def value(self, name: str) -> Any:
        return self.settings[name].value if name in self.settings else None

    def report(self, fault: Fault, line: int, key: str) -> None:
        message, fix, suggestion, severity, rule = fault
        self._counts[rule, severity] += 1
        if (count := self._counts[rule, severity]) > MAX_FAULTS:
            message, fix, suggestion = "more like this follow", "mend those above first", None
        if count <= MAX_FAULTS + 1:
            finding = Finding(rule, severity, message, fix, None, line, short(key) or None)
            self._findings.append(replace(finding, suggestion=suggestion))

    def check_keys(self) -> None:
        if self.kind != "overrides":
            self._walk(self.root, "", "", self.settings)

    def _walk(
        self, node: Node, path: str, section: str | None, into: dict[str, Setting] | None
    ) -> None:
        """``section`` is what ``path`` stands for, if known. ``into`` is None once astray."""
        seen: dict[str, Node] = {}
        for member in node.members or []:
            here = f"{path}.{short(member.name)}".lstrip(".")
            if first := seen.get(member.name):
                self.report(_duplicate(first, member), member.line, here)
            seen[member.name] = member
            key, placed = self._identify(member, here, section)
            if key:
                kept = self.settings if key.vote else into
                self._take(key, member, here, kept if placed else None)
            else:
                for child in member.items or [member]:
                    self._walk(child, here, None, None)

    def _identify(self, member: Node, here: str, section: str | None) -> tuple[Key | None, bool]:
        """The key that a member is or was meant to be, and whether the SDK will find it."""
        key, name = KEYS.get(member.name), short(member.name)
        # Within a section whose keys are unknown, a plain word such as "level" may be its own.
        foreign = section is None or (section in KEYS and KEYS[section].open)
        if key and foreign and "_" not in key.name and isinstance(judge(key, member), Fault):
            key = None
        if key:
            # A section in the wrong file is reported once, not again for each of its keys.
            at_home = key.kind == self.kind or bool(section)
            if (key.section == section and at_home) or (key.vote and self.kind == "parameters"):
                return key, True
            wrong = "section" if key.kind == self.kind else "file"
            message = f"{name}{_set_to(member)} is in the wrong {wrong}"
            fault = Fault(message, f"put it {self._home(key)}", None, "warning", _MISPLACED)
            self.report(fault, member.line, here)
            return key, False
        votes = [child.name in KEYS and KEYS[child.name].vote for child in member.members or []]
        if section is None or (votes and all(votes)):
            return None, False
        if foreign:
            message = f"the keys of {section} are not established, so {name} goes unchecked"
            fault = Fault(message, _UNCONFIRMED, None, "note", "config_not_established")
        else:
            if self._counts["config_unknown_key", "warning"] <= MAX_FAULTS:
                key = nearest_key(member.name, section)
            fix = f"the public list of keys is incomplete: {_UNCONFIRMED}, or remove it"
            if key:
                moved = key.section != section or key.kind != self.kind
                fix = f"write {key.name}" + (f" {self._home(key)}" if moved else "")
            message = f'"{name}"{_set_to(member)} is not a known key'
            fault = Fault(message, fix, key.name if key else None, "warning", "config_unknown_key")
        self.report(fault, member.line, here)
        return key, False

    def _take(self, key: Key, member: Node, here: str, into: dict[str, Setting] | None) -> None:
        unreadable = member.value is UNREADABLE
        fault = None if unreadable else judge(key, member)
        if fault:
            # The SDK does not read a key that is astray, so its value does no harm yet.
            lesser = fault._replace(severity="warning")
            self.report(lesser if into is None else fault, member.line, here)
        if into is not None:
            usable = not unreadable and (fault is None or fault.rule == "config_not_established")
            into[key.name] = Setting(self, here, member.line, member.value if usable else None)
            if key.caveat or key.vote:
                doubt = key.caveat or "Which section holds the eNPU vote keys is not established."
                message = f"{key.name} is accepted. {doubt}"
                note = Fault(message, _UNCONFIRMED, None, "note", "config_not_established")
                self.report(note, member.line, here)
        if key.type == "section":
            self._walk(member, here, key.path, into)
        elif key.type == "list":
            for item in member.items or []:
                self.cores.append({})
                self._walk(item, here, key.path, None if into is None else self.cores[-1])

    def _home(self, key: Key) -> str:
        place = f"under {key.section}" if key.section else "at the top level"
        if key.vote:
            place = "in whichever section your SDK's guide gives for the eNPU votes"
        return place if key.kind == self.kind else f"in the {KINDS[key.kind]}, {place}"


def _kind(members: list[Node]) -> str:
    keys = [key for member in members[:MAX_FAULTS] if (key := nearest_key(member.name, ""))]
    if KEYS["backend_extensions"] in keys:
        return "outer"
    kinds = {key.kind for key in keys}
    return next((kind for kind in ("parameters", *KINDS) if kind in kinds), "parameters")


def _set_to(node: Node) -> str:
    return f" (set to {node.written})" if node.members is None and node.written else ""


def _brief(node: Node) -> str:
    return "an object" if node.members is not None else node.written or "nothing"


def _duplicate(first: Node, again: Node) -> Fault:
    message = (
        f'"{short(again.name)}" is a duplicate: {_brief(first)} on line {first.line}, '
        f"then {_brief(again)}"
    )
    fix = "merge them into one: which of the two the SDK reads is not established"
    return Fault(message, fix, None, "warning", "config_duplicate_key")
