"""Decide on the answer to a report: score each rule, name those that are proved, offer the rest.

A score is how well a rule fits the words and the failing lines, from 0 to about 1, plus what its
best signal or error number is worth. It sets both the order and the confidence.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile

from lpaikit.knowledge import Knowledge, Rule
from lpaikit.troubleshoot._answer import Answer, Cause, Confidence, Line
from lpaikit.troubleshoot._ranking import Ranking
from lpaikit.troubleshoot._report import Report

_WORTH = {"signals": 2.0, "likely_signals": 0.3, "number": 0.17, "weak_signals": 0.1}
_EARLIEST = 1.5  # the first line of a kind counts more, as later ones are mostly its consequences
_TOPIC, _POSSIBLE, _LIKELY = 0.2, 0.4, 0.6  # the least scores, before any doubt is added
_RIVAL = 0.8  # the share of another's score from which a rule is its close rival
_OFF_SUBJECT = 0.45  # the doubt in good news, and in words about other software
_UNEXPLAINED = 0.8  # the doubt if a rule accounts for none of the words


@dataclass
class Case:
    """What speaks for one rule: its fit, its best line's worth, and its lines with their kinds."""

    rule: Rule
    fit: float = 0
    worth: float = 0
    lines: list[tuple[Line, str]] = field(default_factory=list)

    @property
    def score(self) -> float:
        return self.fit + self.worth

    def shown_by(self, *kinds: str) -> tuple[Line, ...]:
        return tuple(dict.fromkeys(line for line, kind in self.lines if kind in kinds))[:3]


def weigh(report: Report, knowledge: Knowledge, ranking: Ranking) -> Answer:
    doubt = _doubt(report, ranking)
    cases = _best_cases(report, knowledge, ranking)
    best = cases[0].score if cases else 0
    fits = ranking.topics(report.words, least=_TOPIC + doubt)
    # With no complaint, the words may be a question, which a topic answers better than a rule.
    best_topic = 0 if report.complaint else max(fits.values(), default=0)
    cases = cases if best >= _RIVAL * best_topic else []

    proved = _proved(cases, report, ranking, doubt) if cases else []
    causes = [_cause(case, cases, report, ranking) for case in proved]
    confidence = causes[0].confidence if causes else ""
    is_open = report.first_error or (report.words and best > doubt and not report.ended_well)
    nearest = cases[len(causes) :] if is_open and confidence != "strong" else []
    settled = best_topic > best or report.ended_well or confidence in ("strong", "likely")

    related = dict.fromkeys([*fits, *(causes[0].rule.see if causes else ())])
    settings = [ranking.entries[name] for name in list(fits)[:1] if name not in knowledge.topics]
    return Answer(
        causes=tell_apart(causes),
        topics=tuple(knowledge.topics[name] for name in related if name in knowledge.topics)[:3],
        codes=tuple(dict.fromkeys(code for event in report.events for code in event.codes))[:5],
        collect=() if settled else what_to_collect(knowledge),
        topics_first=best_topic > best and not settings,
        nearest=tuple(Cause(case.rule, "") for case in nearest),
        check=_check(cases[0].rule, cases[1].rule) if nearest and cases[1:] else "",
        outcome=report.outcome,
        first_error=report.first_error.line if report.first_error else None,
        settings=tuple(settings),
    )


def _doubt(report: Report, ranking: Ranking) -> float:
    """What is added to each least score, as the report may be about no trouble of QNN's."""
    if report.elsewhere or report.pleased:
        return _OFF_SUBJECT
    return 0 if report.names_qnn else ranking.strangeness(report.words) / 2


def _best_cases(report: Report, knowledge: Knowledge, ranking: Ranking) -> list[Case]:
    cases = {name: Case(rule) for name, rule in knowledge.rules.items()}
    if report.words or not any(event.has("signals") for event in report.troubles):
        for name, fit in ranking.rules(report.text).items():
            cases[name].fit = fit
    for name, kind, worth, line in _clues(report):
        cases[name].worth = max(cases[name].worth, worth)
        cases[name].lines.append((line, kind))
    scored = (case for case in cases.values() if case.score)
    return sorted(scored, key=lambda case: -case.score)[:3]


def _clues(report: Report) -> Iterator[tuple[str, str, float, Line]]:
    """Each signal and error number that counts: its rule, kind, worth and line."""
    kinds_seen, consequences = set[str](), set[str]()
    for event in report.events:
        consequences |= {name for kind, name in event.hits if kind == "unless_after"}
        clues = [(name, kind, _WORTH[kind]) for kind, name in event.hits if kind in _WORTH]
        for code in event.codes:  # a number's causes are listed with the most usual first
            clues += [(n, "number", _WORTH["number"] - i / 50) for i, n in enumerate(code.rules)]
        for name, kind, worth in clues:
            if name not in consequences and (kind == "signals" or report.may_be_trouble):
                yield name, kind, worth * (1 if kind in kinds_seen else _EARLIEST), event.line
        kinds_seen.update(kind for _, kind, _ in clues)


def _proved(cases: list[Case], report: Report, ranking: Ranking, doubt: float) -> list[Case]:
    """The best case if it scores enough, and its close rivals. An error of QNN's is enough."""
    if report.words and not report.ours:  # then the rule has to account for most of what was said
        points = list(ranking.points_by_word(cases[0].rule.id, report.words).values())
        doubt = max(doubt, _UNEXPLAINED * points.count(0) / max(1, len(points)))
    numbered = [case for case in cases if report.ours and case.shown_by("number")]
    only_a_remark = report.ours and not report.complaint
    if cases[0].score < (_LIKELY if only_a_remark else _POSSIBLE) + doubt and not numbered:
        return []
    least = min(_RIVAL * cases[0].score, _LIKELY + doubt)
    return list(takewhile(lambda case: case.score >= least or case in numbered, cases))


def _cause(case: Case, cases: list[Case], report: Report, ranking: Ranking) -> Cause:
    rivalled = any(other.score > _RIVAL * case.score for other in cases if other is not case)
    by_score: Confidence = "possible" if rivalled or case.score < _LIKELY else "likely"
    lines = case.shown_by("signals", "likely_signals") or case.shown_by(*_WORTH)
    return Cause(
        case.rule,
        "strong" if case.shown_by("signals") else by_score,
        lines or tuple(event.line for event in report.telling[:1]),
        words=ranking.words_for(case.rule.id, report.words),
    )


def what_to_collect(knowledge: Knowledge) -> tuple[str, ...]:
    return tuple(step for wording in knowledge.wording.values() for step in wording.collect)


def tell_apart(causes: list[Cause]) -> tuple[Cause, ...]:
    """Give the first cause the checks that tell it from the others."""
    checks = {other.id: _check(causes[0].rule, other.rule) for other in causes[1:]}
    return (replace(causes[0], tell_apart=checks), *causes[1:]) if causes else ()


def _check(one: Rule, other: Rule) -> str:
    """What tells two rules apart: a check that was written for them, or else their symptoms."""
    signs = " ".join(f"`{rule.id}`: {rule.symptom or rule.title}." for rule in (one, other))
    written = one.tell_apart.get(other.id) or other.tell_apart.get(one.id)
    return written or f"See which holds. {signs}"
