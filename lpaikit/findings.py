"""A broken rule, as the model and every tool report it."""

from dataclasses import asdict, dataclass
from typing import Literal, get_args

from lpaikit import knowledge
from lpaikit._text import printable

__all__ = ["Finding", "RuleError"]

Severity = Literal["error", "warning", "note"]  # the worst first
SEVERITIES: tuple[Severity, ...] = get_args(Severity)


@dataclass(frozen=True, repr=False)
class Finding:
    """What happened, with the actual values, and what to do. ``id`` names the rule."""

    id: str
    severity: Severity
    message: str
    help: str = ""
    file: str | None = None
    line: int | None = None
    key: str | None = None
    suggestion: str | None = None

    @property
    def fix(self) -> str:
        """The help for this very case, else the rule's general fix."""
        return self.help or knowledge.load().rules[self.id].fix

    def as_dict(self) -> dict[str, object]:
        """The finding as ``--json`` gives it."""
        return asdict(self) | {"help": self.fix}

    def __repr__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part is not None)
        head = " ".join(filter(None, (f"{self.severity}[{self.id}]", place, self.key)))
        lines = (head, f"  {self.message}", f"  help: {self.fix}")
        return "\n".join(printable(line).replace("\n", " ") for line in lines)


class RuleError(Exception):
    """Raised at the call that breaks a rule."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding)
        self.finding = finding
