"""Weigh what a scan found, and decide on the answer."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property

from lpaikit.knowledge import Knowledge
from lpaikit.troubleshoot._answer import Answer, Cause, Confidence, Line
from lpaikit.troubleshoot._codes import Codes
from lpaikit.troubleshoot._ranking import Ranking
from lpaikit.troubleshoot._scan import TROUBLE, Scan
from lpaikit.troubleshoot._signals import Signals

# Points. A specific error outweighs any tail, and a person's account outweighs a bare number.
_SPECIFIC = {"signals": 100, "likely_signals": 45}
_WEAK, _NUMBER, _MOST_WEAK, _WORDS = 6, 20, 30, 80
_EACH_LATER = 6  # what a specific error loses for each other cause that showed before it
# The least score from the ranking: for words, and for error lines that no signal knows.
_FITS, _LOG_FITS, _TOPIC_FITS = 0.3, 0.5, 0.16


class Troubleshooter:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self.signals = Signals(knowledge, TROUBLE)
        self.codes = Codes(knowledge)

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.knowledge)

    def answer(self, scan: Scan) -> Answer:
        points, evidence, confidence = self._weigh_lines(scan)
        harmless = sorted({h.line for h in scan.hits.values() if h.kind == "harmless"}, key=_number)
        healthy = any(hit.kind == "success" for hit in scan.hits.values())
        unknown = [] if points or healthy or scan.words else scan.unexplained[:1]
        text = scan.words or " ".join(line.text for line in unknown)
        fits, topics = self.ranking.rank(text) if text else ({}, {})
        best_fit, best_topic = max(fits.values(), default=0), max(topics.values(), default=0)
        if points or best_fit >= (_LOG_FITS if unknown or harmless or healthy else _FITS):
            for name, fit in fits.items():
                if name in points or fit >= max(best_fit / 2, _FITS * 2 / 3):
                    points[name] += _WORDS * fit
                    evidence[name] += unknown
        asked = bool(scan.words) and best_topic >= _TOPIC_FITS
        topics_first = asked and not confidence and best_topic > best_fit
        causes = self.causes(
            [
                Cause(
                    self.knowledge.rules[name],
                    confidence.get(name, "possible"),
                    _quotes(evidence[name]),
                )
                for name in self._best(points, confidence)
            ]
        )
        names = sorted(topics, key=lambda name: -topics[name]) if asked else []
        names = [name for name in names if topics[name] >= best_topic / 3]
        names += causes[0].rule.see if causes else ()
        collect = [step for wording in self.knowledge.wording.values() for step in wording.collect]
        settled = confidence or topics_first or (causes and scan.words)
        return Answer(
            causes,
            tuple(self.knowledge.topics[name] for name in dict.fromkeys(names))[:3],
            tuple(scan.codes)[:5],
            tuple(harmless),
            () if settled else tuple(collect),
            topics_first,
        )

    def causes(self, causes: list[Cause]) -> tuple[Cause, ...]:
        """Give each cause the checks that tell it from those after it."""
        return tuple(
            replace(
                cause,
                tell_apart={o.id: self._check(cause, o) for o in causes[place + 1 :] if place == 0},
            )
            for place, cause in enumerate(causes)
        )

    def _check(self, cause: Cause, other: Cause) -> str:
        written = cause.rule.tell_apart.get(other.id) or other.rule.tell_apart.get(cause.id)
        return written or f"See whether this is true: {other.rule.symptom or other.rule.title}."

    def _best(self, points: dict[str, float], confidence: dict[str, Confidence]) -> list[str]:
        """After a specific error, its tail names only the causes that are known to look alike."""
        names = sorted(points, key=lambda name: -points[name])
        rules = self.knowledge.rules
        return [
            name
            for name in names
            if confidence.get(names[0]) != "strong"
            or points[name] > _MOST_WEAK
            or name in rules[names[0]].tell_apart
            or names[0] in rules[name].tell_apart
        ][:3]

    def _weigh_lines(
        self, scan: Scan
    ) -> tuple[dict[str, float], dict[str, list[Line]], dict[str, Confidence]]:
        hits = sorted(scan.hits.values(), key=lambda hit: hit.line.number)
        excused = {h.rule: h.line.number for h in reversed(hits) if h.kind == "unless_after"}
        succeeded = max((hit.line.number for hit in hits if hit.kind == "success"), default=0)
        points: dict[str, float] = defaultdict(float)
        evidence: dict[str, list[Line]] = defaultdict(list)
        confidence: dict[str, Confidence] = {}
        for kind, worth in _SPECIFIC.items():
            earlier = len(confidence)
            for hit in (h for h in hits if h.kind == kind):
                if hit.line.number <= excused.get(hit.rule, hit.line.number):
                    evidence[hit.rule].append(hit.line)
                    if hit.rule not in confidence:
                        # Quoted words score again in the ranking.
                        share = 0.5 if hit.spoken and kind != "signals" else 1
                        later = min(len(confidence) - earlier, 2)
                        points[hit.rule] = worth * share - _EACH_LATER * later
                        confidence[hit.rule] = "strong" if kind == "signals" else "likely"
        weak = [(hit.rule, hit.line, float(_WEAK)) for hit in hits if hit.kind == "weak_signals"]
        for code, line in scan.codes.items():
            weak += [(name, line, _NUMBER * 0.7**rank) for rank, name in enumerate(code.rules)]
        support: dict[str, float] = defaultdict(float)
        for name, line, weight in weak:
            if succeeded <= line.number <= excused.get(name, line.number):
                support[name] += weight
                evidence[name] += [] if name in confidence else [line]
        for name, weight in support.items():
            points[name] += (
                _MOST_WEAK * weight / (weight + _NUMBER) / (6 if name in confidence else 1)
            )
        return points, evidence, confidence


def _number(line: Line) -> int:
    return line.number


def _quotes(lines: list[Line]) -> tuple[Line, ...]:
    return tuple(sorted(list(dict.fromkeys(lines))[:3], key=_number))
