"""Decide on the answer to a report.

Each rule gets one score: how well it fits the words and the failing lines, from 0 to about 1, plus
what its signals and error numbers are worth. The score sets both the order and the confidence.
"""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from lpaikit.knowledge import Knowledge, Rule, Topic
from lpaikit.troubleshoot._answer import Answer, Cause, Confidence, Line
from lpaikit.troubleshoot._ranking import Ranking
from lpaikit.troubleshoot._report import Report

_WORTH = {"signals": 2.0, "likely_signals": 0.3, "weak_signals": 0.05}
_EARLIEST = 1.5  # the first specific error counts more, as later ones are mostly its consequences
_NUMBER = 0.18  # what an error number is worth; up to twice this if it has few causes
_EACH_RANK = 0.8  # what an error number is worth to each of its causes, against the one before
_LIKELY = 0.6  # the least score that is called likely
# The least score that names a cause: in QNN's field, on any subject, and where there is doubt.
_IN_FIELD, _ANY_SUBJECT, _IN_DOUBT = 0.24, 0.32, 0.6
_RIVAL = 0.6  # the share of the best score that a further cause, or a cause beside a topic, needs
_TOPIC = 0.12  # the least fit that names a topic


@dataclass
class Case:
    """What speaks for one rule: its fit, and for each kind of evidence its worth and its lines."""

    fit: float = 0
    worth: dict[str, float] = field(default_factory=dict)
    lines: dict[str, list[Line]] = field(default_factory=lambda: defaultdict(list))

    @property
    def score(self) -> float:
        return self.fit + sum(self.worth.values())

    @property
    def confidence(self) -> Confidence:
        if "signals" in self.worth:
            return "strong"
        return "likely" if self.score >= _LIKELY else "possible"

    @property
    def deciding_lines(self) -> tuple[Line, ...]:
        specific = self.lines["signals"] + self.lines["likely_signals"]
        lines = dict.fromkeys(specific or self.lines["number"] + self.lines["weak_signals"])
        return tuple(sorted(list(lines)[:3], key=lambda line: (line.file, line.number)))

    def rivals(self, best: float) -> bool:
        """Whether to name this cause beside the best. With a line of its own it needs less."""
        return self.score >= min(_RIVAL * best, _IN_FIELD if self.worth else _LIKELY)

    def add(self, kind: str, worth: float, line: Line) -> None:
        self.worth[kind] = max(worth, self.worth.get(kind, 0))
        self.lines[kind].append(line)


def weigh(report: Report, knowledge: Knowledge, ranking: Ranking) -> Answer:
    cases = _cases(report, ranking)
    ranked = sorted(cases, key=lambda name: -cases[name].score)
    best = cases[ranked[0]].score if ranked else 0
    fits = ranking.topics(report.words)
    best_topic = 0 if report.complaint else max(fits.values(), default=0)

    least = _least_score(report)
    enough = best >= max(least, _RIVAL * best_topic)
    causes = [
        Cause(
            knowledge.rules[name],
            cases[name].confidence,
            cases[name].deciding_lines or tuple(event.line for event in report.telling[:1]),
            words=ranking.words_for(name, report.words),
        )
        for name in ranked[:3]
        if enough and cases[name].rivals(best)
    ]
    is_question = best_topic > max(best, least)
    is_open = report.first_error or (report.words and not (report.elsewhere or is_question))
    nearest = [Cause(knowledge.rules[name], "") for name in ranked[len(causes) : 3] if is_open]
    if causes and causes[0].confidence == "strong":
        nearest = []

    topics = _topics(report, fits, ranking)
    topics += [knowledge.topics[name] for cause in causes[:1] for name in cause.rule.see]
    settings = [topic for topic in topics[:1] if topic.id not in knowledge.topics]
    well = report.outcome in ("finished", "recovered") and not report.complaint
    settled = is_question or well or (causes and causes[0].confidence != "possible")
    return Answer(
        causes=tell_apart(causes),
        topics=tuple(topic for topic in dict.fromkeys(topics) if topic.id in knowledge.topics)[:3],
        codes=tuple(dict.fromkeys(code for event in report.events for code in event.codes))[:5],
        collect=() if settled else what_to_collect(knowledge),
        topics_first=is_question and not settings,
        nearest=tuple(nearest),
        check=_one_check([cause.rule for cause in [*causes, *nearest]]) if nearest else "",
        outcome=report.outcome,
        first_error=report.first_error.line if report.first_error else None,
        settings=tuple(settings),
    )


def _cases(report: Report, ranking: Ranking) -> dict[str, Case]:
    """What the wording, the signals and the error numbers say for each rule."""
    cases: dict[str, Case] = defaultdict(Case)
    for name, fit in ranking.rules(report.text).items():
        cases[name].fit = fit
    consequences, kinds_seen = set(), set()
    for event in report.events:
        consequences |= {rule for kind, rule in event.hits if kind == "unless_after"}
        for kind, rule in event.hits:
            if kind in _WORTH and rule not in consequences and (report.ours or kind == "signals"):
                worth = _WORTH[kind] * (1 if kind in kinds_seen else _EARLIEST)
                cases[rule].add(kind, worth, event.line)
        kinds_seen.update(kind for kind, _ in event.hits)
        for code in () if report.elsewhere else event.codes:
            worth = _NUMBER * (1 + 1 / max(1, len(code.rules)))
            for rank, rule in enumerate(code.rules):
                if rule not in consequences:
                    cases[rule].add("number", worth * _EACH_RANK**rank, event.line)
    return {name: case for name, case in cases.items() if case.worth or name not in consequences}


def _least_score(report: Report) -> float:
    """Doubt what is about other software, and what nobody calls a failure."""
    asked = report.words and not report.outcome
    specific = any(event.specific for event in report.troubles)
    if report.elsewhere or not (report.complaint or asked or specific):
        return _IN_DOUBT
    pointed_to = report.words or any(event.hits or event.codes for event in report.troubles)
    return _IN_FIELD if report.ours and pointed_to else _ANY_SUBJECT


def _topics(report: Report, fits: dict[str, float], ranking: Ranking) -> list[Topic]:
    """Off the subject, or beside a log, a topic has to fit as well as a cause would."""
    plain_question = report.ours or not (report.complaint or report.elsewhere)
    least = _TOPIC if plain_question and not report.troubles else _least_score(report)
    least = max(least, max(fits.values(), default=0) / 3)
    best = sorted(fits, key=lambda name: -fits[name])
    return [ranking.entries[name] for name in best if fits[name] >= least]


def what_to_collect(knowledge: Knowledge) -> tuple[str, ...]:
    return tuple(step for wording in knowledge.wording.values() for step in wording.collect)


def tell_apart(causes: list[Cause]) -> tuple[Cause, ...]:
    """Give the first cause the checks that tell it from the others."""
    checks = {
        other.id: _written_check(causes[0].rule, other.rule)
        or f"It looks like this: {_sign(other.rule)}."
        for other in causes[1:]
    }
    return (replace(causes[0], tell_apart=checks), *causes[1:]) if causes else ()


def _one_check(rules: list[Rule]) -> str:
    """What best tells the first rule from the others: a written check, or else their symptoms."""
    written = (_written_check(rules[0], other) for other in rules[1:])
    signs = " ".join(f"`{rule.id}`: {_sign(rule)}." for rule in rules[:2])
    return next(filter(None, written), f"See which holds. {signs}")


def _written_check(one: Rule, other: Rule) -> str | None:
    return one.tell_apart.get(other.id) or other.tell_apart.get(one.id)


def _sign(rule: Rule) -> str:
    return rule.symptom or rule.title
