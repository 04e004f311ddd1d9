"""The troubleshooter's results as HTML. Whatever the reader gave passes through ``_plain``."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from urllib.parse import quote

from lpaikit import config, knowledge, show, trace, troubleshoot
from lpaikit._text import printable
from lpaikit.findings import Finding

_DATA = tomllib.loads(Path(__file__).with_name("troubleshooter.toml").read_text("utf-8"))
EXAMPLES: dict[str, dict[str, str]] = _DATA["examples"]
STYLE = f"<style>{_DATA['style']}</style>"
GUIDE_HEADING = '<p class="lpai-ts-title">No words for it yet? Follow the questions.</p>'
_SEVERITIES = ("error", "warning", "note")
_CONFIDENCE = {"strong": "Strong match", "likely": "Likely", "possible": "Possible"}
_MOST_FINDINGS = 50


def answer(found: troubleshoot.Answer) -> str:
    causes = "".join(_cause(cause, place == 0) for place, cause in enumerate(found.causes))
    topics = list(found.topics)
    parts = [_topic(topics.pop(0))] if found.topics_first and topics else []
    parts.append(causes)
    if found.collect:
        title = "Collect next" if causes else "No known cause"
        lead = "" if causes else "<p>If something did fail, collect this next:</p>"
        parts.append(_card("note", "", title, lead + _list(map(_prose, found.collect))))
    for code in found.codes:
        other = f"{code.from_dsp:#x} from the DSP" if code.from_dsp else hex(code.number % 2**32)
        decoded = f"{code.family} error {code.number} ({other}) is `{code.id}`. {code.meaning}"
        parts.append(f"<p>{_prose(decoded)}</p>")
    if found.harmless:
        parts.append("<p>Harmless by itself:</p>" + _lines(found.harmless))
    if topics:
        parts.append("<p>See also:</p>" + _list(_link(_page(t), t.title) for t in topics))
    return "".join(parts)


def checked(
    found: Sequence[Finding], texts: Mapping[str, str], explanation: config.Explanation | None
) -> str:
    html = aside(f"Read as config: {', '.join(texts)}. Paths in it are not looked for here.")
    html += _findings(found, texts)
    if explanation:
        table = show.table(
            {k: printable(v) for k, v in row.items()} for row in explanation.settings
        )
        body = _list(map(_plain, explanation.sentences))
        html += _card("good", "", "What it does", body + _folded("Every value", table.html))
    return html


def traced(report: trace.Report, name: str, text: str) -> str:
    found = _findings(report.findings, {name: text})
    return aside(f"Read as a Saver trace: {name}") + found + aside(report.summary)


def refusal(name: str, error: Exception) -> str:
    return _card("error", "Not read", _plain(name), f"<p>{_plain(str(error))}</p>")


def ask(step: troubleshoot.Step) -> str:
    return f"<p><strong>{_prose(step.question)}</strong></p>"


def aside(text: str) -> str:
    return f'<p class="lpai-ts-aside">{_plain(text)}</p>'


def fallback() -> str:
    """The whole guided path as folds, which need no script."""
    return f'{STYLE}<div class="lpai-ts">{GUIDE_HEADING}{_tree("start")}</div>'


def _tree(name: str) -> str:
    step = troubleshoot.guide(name)
    if not isinstance(step, troubleshoot.Step):
        return _cause(step.causes[0], True)
    return ask(step) + "".join(_folded(label, _tree(to)) for label, to in step.choices.items())


def _cause(cause: troubleshoot.Cause, in_full: bool) -> str:
    rule, rules = cause.rule, knowledge.load().rules
    why = f"<p>{_prose(rule.reason)}</p>"
    body = _lines(cause.evidence) + why if in_full else _lines(cause.evidence[:1])
    body += f"<p><strong>Fix:</strong> {_prose(rule.fix)}</p>"
    for other, check in cause.tell_apart.items():
        body += f"<p><strong>Or is it {_rule_link(rules[other])}?</strong> {_prose(check)}</p>"
    body += (aside(cause.note) if cause.note else "") + _further(rule)
    tone = "error" if in_full else "note"
    return _card(tone, _CONFIDENCE[cause.confidence], _prose(rule.title), body)


def _topic(topic: knowledge.Topic) -> str:
    links = _link(_page(topic), "In the FAQ" if topic.id.startswith("faq") else "In the glossary")
    body = f"<p>{_prose(topic.answer)}</p><p>{links}{_lesson(topic.lesson)}</p>"
    return _card("good", "Answer", _prose(topic.title), body)


def _findings(found: Sequence[Finding], texts: Mapping[str, str]) -> str:
    found = sorted(found, key=lambda finding: _SEVERITIES.index(finding.severity))
    counts = Counter(finding.severity for finding in found)
    tally = ", ".join(f"{n} {severity}{'s' * (n > 1)}" for severity, n in counts.items())
    cut = f" The first {_MOST_FINDINGS} follow." * (len(found) > _MOST_FINDINGS)
    html = f'<p class="lpai-ts-title">{tally or "No faults found"}.{cut}</p>'
    lines = {name: re.split(r"\r\n?|\n", text) for name, text in texts.items()}
    rules = knowledge.load().rules
    for finding in found[:_MOST_FINDINGS]:
        number, source = finding.line or 0, lines.get(finding.file or "", [])
        place = " ".join(filter(None, (finding.file if len(texts) > 1 else "", finding.key)))
        body = aside(place) if place else ""
        if 0 < number <= len(source):
            body += _lines([troubleshoot.Line(number, source[number - 1].strip()[:200])])
        body += f"<p><strong>Fix:</strong> {_plain(finding.help) or _prose(finding.fix)}</p>"
        body += _further(rules[finding.id])
        html += _card(finding.severity, finding.severity.title(), _plain(finding.message), body)
    return html


def _card(tone: str, badge: str, title: str, body: str) -> str:
    mark = f'<span class="lpai-ts-badge">{badge}</span> ' if badge else ""
    heading = f'<p class="lpai-ts-title">{mark}{title}</p>'
    return f'<div class="lpai-ts-card" data-tone="{tone}">{heading}{body}</div>'


def _lines(lines: Iterable[troubleshoot.Line]) -> str:
    rows = "".join(f"<span>line {n.number:,}</span> <samp>{_plain(n.text)}</samp>" for n in lines)
    return f'<div class="lpai-ts-lines">{rows}</div>' if rows else ""


def _further(rule: knowledge.Rule) -> str:
    return f"<p>Rule {_rule_link(rule)}{_lesson(rule.lesson)}</p>"


def _rule_link(rule: knowledge.Rule) -> str:
    return _link(f"../book/rules/{rule.id}.md", rule.id)


def _lesson(stem: str) -> str:
    label = f"Lesson {stem.partition('_')[0].lstrip('0')}" if stem[:1].isdigit() else "Lesson"
    return " · " + _link(f"../notebooks/{stem}.ipynb", label) if stem else ""


def _page(topic: knowledge.Topic) -> str:
    if topic.id.startswith("faq"):
        return f"../book/faq.md#{topic.id}"
    return f"../book/glossary.md#{topic.title.replace(' ', '-')}"


def _link(target: str, label: str) -> str:
    # In a new tab, so that what was pasted is still here afterwards.
    return f'<a href="{quote(target, "/#")}" target="_blank">{_prose(label)}</a>'


def _list(items: Iterable[str]) -> str:
    return "<ul>" + "".join(f"<li>{item}</li>" for item in items) + "</ul>"


def _folded(summary: str, html: str) -> str:
    return f"<details><summary>{_prose(summary)}</summary>{html}</details>"


def _prose(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", _plain(text))


def _plain(text: str) -> str:
    return escape(printable(text))
