"""Decide on the answer to a report.

Each rule gets one score: how well it fits the words and the failing lines, from 0 to about 1, plus
what its best signal or error number is worth. The score sets both the order and the confidence.
"""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import takewhile

from lpaikit.knowledge import Knowledge, Rule, Topic
from lpaikit.troubleshoot._answer import Answer, Cause, Confidence, Line
from lpaikit.troubleshoot._ranking import Ranking
from lpaikit.troubleshoot._report import Report
from lpaikit.troubleshoot._subject import in_field

_WORTH = {"signals": 2.0, "likely_signals": 0.3, "weak_signals": 0.1}
_EARLIEST = 1.5  # the first error counts more, as later ones are mostly its consequences
_NUMBER = 0.17  # what an error number is worth; up to twice this if it has few causes
_EACH_RANK = 0.85  # what an error number is worth to each of its causes, against the one before
_LIKELY, _LEAD = 0.6, 0.1  # the least score that is called likely, and its lead over the next
# The least score that names a cause:
_WITH_NUMBER = 0.2  # beside an error number
_IN_FIELD = 0.33  # in QNN's field
_ANY_SUBJECT = 0.44  # in words that could be about anything
_IN_DOUBT = 0.6
_ELSEWHERE = 0.9  # in words about some other software
_RIVAL = 0.7  # the share of the best score that a further cause needs
_BESIDE_TOPIC = 0.8  # the share of the best topic's fit that a cause needs, if nothing went wrong
_DEFINITION = 0.7  # below this share, the rules are not even offered as near
_TOPIC = 0.2  # the least fit that names a topic


@dataclass
class Case:
    """What speaks for one rule: its fit, its best evidence's worth, and its lines by kind."""

    fit: float = 0
    worth: float = 0
    lines: dict[str, list[Line]] = field(default_factory=lambda: defaultdict(list))

    @property
    def score(self) -> float:
        return self.fit + self.worth

    @property
    def deciding_lines(self) -> tuple[Line, ...]:
        specific = self.lines["signals"] + self.lines["likely_signals"]
        lines = dict.fromkeys(specific or self.lines["number"] + self.lines["weak_signals"])
        return tuple(sorted(list(lines)[:3], key=lambda line: (line.file, line.number)))

    def rivals(self, best: float) -> bool:
        """Whether to name this cause beside the best. With a line of its own it needs less."""
        return self.score >= min(_RIVAL * best, _IN_FIELD if self.worth else _LIKELY)

    def add(self, kind: str, worth: float, line: Line) -> None:
        self.worth = max(worth, self.worth)
        self.lines[kind].append(line)


def weigh(report: Report, knowledge: Knowledge, ranking: Ranking) -> Answer:
    cases = _cases(report, ranking)
    ranked = sorted(cases, key=lambda name: -cases[name].score)[:3]
    best, second, *_ = [*(cases[name].score for name in ranked), 0, 0]
    fits = ranking.topics(report.words)
    best_topic = 0 if report.complaint else max(fits.values(), default=0)
    least = _least_score(report, ranking)
    is_question = best_topic > max(best, _TOPIC if report.ours else least)

    enough = best >= max(least, _BESIDE_TOPIC * best_topic)
    named = list(takewhile(lambda name: enough and cases[name].rivals(best), ranked))
    causes = [
        Cause(
            knowledge.rules[name],
            _confidence(cases[name], rival=second if name == ranked[0] else best),
            cases[name].deciding_lines or tuple(event.line for event in report.telling[:1]),
            words=ranking.words_for(name, report.words),
        )
        for name in named
    ]
    confidence = causes[0].confidence if causes else ""
    well = report.outcome in ("finished", "recovered") and not report.complaint
    unanswered = report.first_error or (report.words and not report.elsewhere)
    is_open = unanswered and not (well or confidence == "strong" or best < _DEFINITION * best_topic)
    nearest = [Cause(knowledge.rules[name], "") for name in ranked[len(named) :] if is_open]

    # Off the subject, or beside a log, a topic has to fit as well as a cause would.
    plain = (report.ours or ranking.knows(report.words)) and not (
        report.troubles or report.elsewhere
    )
    topics = _topics(
        fits, _TOPIC if plain else _IN_DOUBT if report.elsewhere else _IN_FIELD, ranking
    )
    topics += [knowledge.topics[name] for cause in causes[:1] for name in cause.rule.see]
    settings = [topic for topic in topics[:1] if topic.id not in knowledge.topics]
    settled = is_question or well or confidence in ("strong", "likely")
    return Answer(
        causes=tell_apart(causes),
        topics=tuple(topic for topic in dict.fromkeys(topics) if topic.id in knowledge.topics)[:3],
        codes=tuple(dict.fromkeys(code for event in report.events for code in event.codes))[:5],
        collect=() if settled else what_to_collect(knowledge),
        topics_first=is_question and not settings,
        nearest=tuple(nearest),
        check=_one_check([knowledge.rules[name] for name in ranked]) if nearest else "",
        outcome=report.outcome,
        first_error=report.first_error.line if report.first_error else None,
        settings=tuple(settings),
    )


def _confidence(case: Case, rival: float) -> Confidence:
    if case.lines["signals"]:
        return "strong"
    return "likely" if case.score >= max(_LIKELY, rival + _LEAD) else "possible"


def _cases(report: Report, ranking: Ranking) -> dict[str, Case]:
    """What the wording, the signals and the error numbers say for each rule."""
    cases: dict[str, Case] = defaultdict(Case)
    if report.words or not any(event.has("signals") for event in report.troubles):
        # The words and the first error count in both halves; the rest may be mere consequence.
        for texts in (report.texts, report.texts[:2]):
            for name, fit in ranking.rules("\n".join(texts)).items():
                cases[name].fit += fit / 2
    consequences: set[str] = set()
    kinds_seen: set[str] = set()
    for event in report.events:
        consequences |= {rule for kind, rule in event.hits if kind == "unless_after"}
        for kind, rule in event.hits:
            counts = kind == "signals" or (report.ours and (report.complaint or report.words))
            if kind in _WORTH and counts and rule not in consequences:
                worth = _WORTH[kind] * (1 if kind in kinds_seen else _EARLIEST)
                cases[rule].add(kind, worth, event.line)
        kinds_seen.update(kind for kind, _ in event.hits)
        for code in () if report.elsewhere else event.codes:
            worth = _NUMBER * (1 + 1 / max(1, len(code.rules)))
            worth /= 1 if event in (*report.said, report.first_error) else _EARLIEST
            for rank, rule in enumerate(code.rules):
                if rule not in consequences:
                    cases[rule].add("number", worth * _EACH_RANK**rank, event.line)
    return {name: case for name, case in cases.items() if case.worth or name not in consequences}


def _least_score(report: Report, ranking: Ranking) -> float:
    """Doubt a log in which nothing failed, and words that may be about something else."""
    if report.elsewhere:
        return _IN_DOUBT if in_field(report.words) else _ELSEWHERE
    if not (report.complaint or (report.words and not report.outcome)):
        return _IN_DOUBT
    if not report.ours:
        return _ANY_SUBJECT if ranking.knows(report.words) else _IN_DOUBT
    if any(code.rules for event in report.events for code in event.codes):
        return _WITH_NUMBER
    pointed_to = report.words or any(event.hits for event in report.troubles)
    return _IN_FIELD if pointed_to else _ANY_SUBJECT


def _topics(fits: dict[str, float], least: float, ranking: Ranking) -> list[Topic]:
    best = sorted(fits, key=lambda name: -fits[name])
    return [ranking.entries[name] for name in best if fits[name] >= max(least, fits[best[0]] / 3)]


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
