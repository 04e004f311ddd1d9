"""Weigh what a scan found, and decide on the answer."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from lpaikit.knowledge import Knowledge
from lpaikit.troubleshoot._answer import Answer, Cause, Confidence, Line
from lpaikit.troubleshoot._codes import Codes
from lpaikit.troubleshoot._lines import about_qnn, all_is_well
from lpaikit.troubleshoot._ranking import Ranking
from lpaikit.troubleshoot._scan import Scan
from lpaikit.troubleshoot._signals import Signals

# Points. A specific error outweighs any tail, and a person's account outweighs a bare number.
_SPECIFIC = {"signals": 100, "likely_signals": 45}
_WEAK, _NUMBER, _MOST_WEAK, _WORDS = 5, 20, 40, 100
_EACH_LATER = 6  # what a specific error loses for each other cause that showed before it
# The least score from the ranking that names a cause: for words in our field, for words that could
# be about anything, and where there is reason to doubt. Then the least that names a topic.
_FITS, _VAGUE_FITS, _DOUBTED_FITS, _TOPIC_FITS = 0.24, 0.34, 0.52, 0.12
_CHANCE = 0.15  # what any words about a failure score
_OUR_FIELD = re.compile(r"model|graph|inferenc|execut|tensor|context|backend|npu|snapdragon", re.I)


@dataclass
class Case:
    """What speaks for one cause."""

    points: float = 0
    confidence: Confidence = "possible"
    lines: list[Line] = field(default_factory=list)


class Troubleshooter:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self.signals = Signals(knowledge)
        self.codes = Codes(knowledge)

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.knowledge)

    def answer(self, pieces: Iterable[str]) -> Answer:
        scan = Scan(self.signals, self.codes, pieces)
        cases = self._weigh_lines(scan)
        specific = any(case.confidence != "possible" for case in cases.values())
        topics, is_question = self._weigh_words(scan, cases)
        causes = tell_apart(self._best(cases))
        names = dict.fromkeys([*topics, *(causes[0].rule.see if causes else ())])
        settled = specific or is_question or (causes and scan.words)
        collect = (step for wording in self.knowledge.wording.values() for step in wording.collect)
        return Answer(
            causes,
            tuple(self.knowledge.topics[name] for name in names)[:3],
            tuple(scan.codes)[:5],
            _in_order(hit.line for hit in scan.hits.values() if hit.kind == "harmless"),
            () if settled else tuple(collect),
            topics_first=is_question and not specific,
        )

    def _weigh_lines(self, scan: Scan) -> dict[str, Case]:
        hits = sorted(scan.hits.values(), key=lambda hit: hit.line.number)
        excused = {h.rule: h.line.number for h in reversed(hits) if h.kind == "unless_after"}
        hits = [hit for hit in hits if hit.line.number <= excused.get(hit.rule, hit.line.number)]
        cases: dict[str, Case] = defaultdict(Case)
        for kind, worth in _SPECIFIC.items():
            before = len(cases)
            for hit in (hit for hit in hits if hit.kind == kind):
                if hit.rule not in cases:
                    share = 0.5 if hit.spoken and kind != "signals" else 1  # words score again
                    points = worth * share - _EACH_LATER * min(len(cases) - before, 2)
                    cases[hit.rule] = Case(points, "strong" if kind == "signals" else "likely")
                cases[hit.rule].lines.append(hit.line)
        weak = [(hit.rule, hit.line, float(_WEAK)) for hit in hits if hit.kind == "weak_signals"]
        for code, line in scan.codes.items():
            first = _NUMBER * (5 if len(code.rules) == 1 else 1)
            weak += [(name, line, first * 0.6**rank) for rank, name in enumerate(code.rules)]
        succeeded = max((hit.line.number for hit in hits if hit.kind == "success"), default=0)
        support: dict[str, float] = defaultdict(float)
        for name, line, weight in weak:
            if succeeded <= line.number <= excused.get(name, line.number):
                support[name] += weight
                cases[name].lines += [line] if cases[name].confidence == "possible" else []
        for name, weight in support.items():
            # Beside a specific error, weak evidence only breaks ties.
            share, case = weight / (weight + _NUMBER), cases[name]
            case.points = max(case.points + share * (_EACH_LATER - 1), share * _MOST_WEAK)
        return cases

    def _weigh_words(self, scan: Scan, cases: dict[str, Case]) -> tuple[list[str], bool]:
        """Add the ranking's points. Return the topics, and whether one fits better than a cause."""
        kinds = {hit.kind for hit in scan.hits.values()}
        unknown = None if cases or scan.words or "success" in kinds else scan.unexplained
        text = unknown.text if unknown else scan.words
        if not text:
            return [], False
        fits, topics = self.ranking.rank(text)
        best_fit, best_topic = max(fits.values(), default=0), max(topics.values(), default=0)
        named, numbered = about_qnn(text), any(code.rules for code in scan.codes)
        least = _FITS if named or _OUR_FIELD.search(text) else _VAGUE_FITS
        if unknown or kinds & {"harmless", "success"} or (self.signals.foreign(text) and not named):
            least = _DOUBTED_FITS
        if cases or (best_fit >= max(least, best_topic * 0.55) and not all_is_well(text)):
            for name, fit in fits.items():
                if name in cases or fit >= max(best_fit / 2, _FITS * 0.7):
                    # Words count for more where a line agrees, and less against a number.
                    backed = 1.3 if name in cases else 0.6 if numbered else 1
                    cases[name].points += _WORDS * backed * max(0, fit - _CHANCE)
                    cases[name].lines += [unknown] if unknown else []
        cut = max(_VAGUE_FITS if kinds or scan.codes else _TOPIC_FITS, best_topic / 3)
        best = sorted((name for name in topics if topics[name] >= cut), key=lambda t: -topics[t])
        is_question = not scan.codes and best_topic > max(best_fit, least, cut)
        return ([], False) if unknown else (best, is_question)

    def _best(self, cases: dict[str, Case]) -> list[Cause]:
        """After a specific error, weak evidence names only the causes known to look like it."""
        best: list[Cause] = []
        for name, case in sorted(cases.items(), key=lambda item: -item[1].points):
            cause = Cause(self.knowledge.rules[name], case.confidence, _in_order(case.lines[:3]))
            weak = case.confidence == "possible" and case.points <= _MOST_WEAK
            overruled = weak and best and best[0].confidence == "strong"
            if not overruled or _written_check(best[0], cause):
                best.append(cause)
        return best[:3]


def tell_apart(causes: list[Cause]) -> tuple[Cause, ...]:
    """Give the first cause the checks that tell it from the others."""
    checks = {
        other.id: _written_check(causes[0], other)
        or f"It looks like this: {other.rule.symptom or other.rule.title}."
        for other in causes[1:]
    }
    return (replace(causes[0], tell_apart=checks), *causes[1:]) if causes else ()


def _written_check(one: Cause, other: Cause) -> str | None:
    return one.rule.tell_apart.get(other.id) or other.rule.tell_apart.get(one.id)


def _in_order(lines: Iterable[Line]) -> tuple[Line, ...]:
    return tuple(sorted(set(lines), key=lambda line: (line.number, line.text)))
