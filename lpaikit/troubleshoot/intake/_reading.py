"""Everything that came of the input: as data, as JSON and as a report for a ticket."""

from dataclasses import dataclass, field
from textwrap import shorten

from lpaikit import config, trace
from lpaikit._text import printable
from lpaikit.findings import Finding
from lpaikit.troubleshoot import Answer

_TICKET_FINDINGS = 5
_TICKET_WIDTH = 480


@dataclass
class Reading:
    """The answer to the words and the logs, and the faults in the configs and the traces.

    ``logs`` names what was read as words or as a log. ``texts`` holds each config and trace by
    name, so that a finding's line can be shown. ``refused`` gives each file that was not read.
    """

    answer: Answer = field(default_factory=Answer)
    logs: list[str] = field(default_factory=list)
    configs: config.Review | None = None
    traces: dict[str, trace.Report] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)

    @property
    def findings(self) -> list[Finding]:
        of_traces = [finding for report in self.traces.values() for finding in report.findings]
        return [*(self.configs.findings if self.configs else ()), *of_traces]

    @property
    def answer_matters(self) -> bool:
        """False if there was only a config or a trace, or a "why?" that their faults answer."""
        answer = self.answer
        if answer.causes or answer.first_error or answer.topics_first or answer.outcome:
            return True
        return bool(self.logs) and not self.findings

    def as_dict(self) -> dict[str, object]:
        """The reading as ``--json`` gives it."""
        return self.answer.as_dict() | {"findings": [found.as_dict() for found in self.findings]}

    def ticket(self) -> str:
        """A few plain lines for a colleague, or nothing if there is no fault to report."""
        lines = self._answer_lines() if self.answer_matters else []
        for finding in self.findings[:_TICKET_FINDINGS]:
            place = ":".join(str(part) for part in (finding.file, finding.line) if part)
            lines += [f"{finding.severity}[{finding.id}] {place}: {finding.message}"]
            lines += [f"Fix: {finding.fix}"]
        if len(self.findings) > _TICKET_FINDINGS:
            lines.append(f"Further findings: {len(self.findings) - _TICKET_FINDINGS}")
        if not lines:
            return ""
        read = ", ".join(dict.fromkeys([*self.logs, *self.texts]))
        lines.insert(0, f"lpaikit troubleshooter read: {read}")
        return "\n".join(shorten(printable(line), _TICKET_WIDTH) for line in lines)

    def _answer_lines(self) -> list[str]:
        answer = self.answer
        if answer.topics_first and not answer.first_error:
            return []
        lines = [answer.summary] if answer.summary else []
        if answer.first_error:
            lines.append(f"First error, {answer.first_error}")
        lines += [f"Error {code.number} is {code.id}" for code in answer.codes]
        for cause in answer.causes[:1]:
            lines.append(f"Cause ({cause.confidence}): {cause.rule.title} [{cause.id}]")
            lines += [f"Shown by {line}" for line in cause.evidence if line != answer.first_error]
            lines += filter(None, (f"Fix: {cause.rule.fix}", cause.note))
        if others := [cause.id for cause in answer.causes[1:]]:
            lines.append(f"Other causes that fit: {', '.join(others)}")
        if answer.nearest and not answer.causes:
            nearest = ", ".join(near.id for near in answer.nearest)
            lines.append(f"Nearest entries, not a diagnosis: {nearest}")
            lines += [f"Check: {answer.check}"] if answer.check else []
        return lines
