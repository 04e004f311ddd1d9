"""Rank rules and topics against a text, by BM25 over everything that is written about each."""

import math
import re
from collections import Counter
from functools import cache, cached_property
from itertools import chain

from lpaikit.knowledge import Knowledge, Rule, Topic
from lpaikit.troubleshoot._settings import settings
from lpaikit.troubleshoot._words import Vocabulary

_SATURATION, _LENGTH_SHARE = 2.5, 0.5  # BM25's k1 and b
_NAMED = 0.45  # for a question that is little but a topic's name
_BY_ID = 0.5  # for a text that holds a rule's id or a setting's name
_SHORT_QUESTION = 9  # words that matter; a longer text may name a setting in passing
_MOST_QUOTED = 5


class Index:
    """Scores run from 0 to about 1, whatever the length of the question."""

    def __init__(self, entries: dict[str, list[str]], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        terms = cache(vocabulary.terms)  # a text that is to count twice is given twice
        self._counts = {name: Counter(chain(*map(terms, texts))) for name, texts in entries.items()}
        self._spread = Counter(chain(*self._counts.values()))
        self._mean = sum(counts.total() for counts in self._counts.values()) / len(entries)

    def scores(self, text: str) -> dict[str, float]:
        weights = self.weights(text)
        # A few words prove little, and a long story has many words that no entry can match.
        length = 2.4 * math.sqrt(sum(weights.values()) + 4)
        return {name: self.points(name, weights) / length for name in self._counts}

    def points(self, name: str, weights: dict[str, float]) -> float:
        counts = self._counts[name]
        damping = _SATURATION * (1 + _LENGTH_SHARE * (counts.total() / self._mean - 1))
        return sum(weights[t] * counts[t] / (counts[t] + damping) for t in weights if t in counts)

    def weights(self, text: str) -> dict[str, float]:
        return {t: weight * self._rarity(t) for t, weight in self._vocabulary.terms(text).items()}

    def _rarity(self, term: str) -> float:
        """An unknown word makes a text longer, and an unknown pair of words does not."""
        if term in self._spread:
            return math.log(1 + len(self._counts) / self._spread[term])
        return 0 if " " in term else math.log(1 + len(self._counts)) / 2


class Ranking:
    """``entries`` are the topics and the settings. Each index is built when it is first needed."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.entries = {entry.id: entry for entry in settings(knowledge).values()}
        self.entries |= knowledge.topics
        self._knowledge = knowledge
        self._topics = {name: _topic_texts(topic) for name, topic in self.entries.items()}
        self._rules = {name: _rule_texts(rule) for name, rule in knowledge.rules.items()}

    def rules(self, text: str) -> dict[str, float]:
        scores = self._rule_index.scores(text) if text else {}
        for name in self._rules.keys() & re.findall(r"\w+", text.lower()):
            scores[name] += _BY_ID
        return scores

    def topics(self, text: str, least: float) -> dict[str, float]:
        """The entries that score at least so much, the best first."""
        if not text:
            return {}
        scores, stems = self._topic_index.scores(text), set(self._words.stems(text))
        names = re.findall(r"[a-z]+_\w+", text) if len(stems) <= _SHORT_QUESTION else []
        for name, entry in self.entries.items():
            title = set(self._words.stems(entry.title))
            if title and title <= stems:
                scores[name] += _NAMED * (len(title) / len(stems)) ** 1.5
                scores[name] += _BY_ID if entry.title in names else 0
        least = max(least, max(scores.values()) / 3)
        best = sorted(scores, key=lambda name: -scores[name])
        return {name: scores[name] for name in best if scores[name] >= least}

    def strangeness(self, text: str) -> float:
        return self._words.unknown_share(text) if text else 0

    def points_by_word(self, rule: str, text: str) -> dict[str, float]:
        """How much each word that matters points to a rule."""
        words = filter(self._words.stems, re.findall(r"\w[\w']{0,40}", text))
        return {w: self._rule_index.points(rule, self._rule_index.weights(w)) for w in words}

    def words_for(self, rule: str, text: str) -> tuple[str, ...]:
        """The few words of a text that point most to a rule, in their order."""
        points = self.points_by_word(rule, text)
        best = sorted(points, key=lambda word: -points[word])[:_MOST_QUOTED]
        return tuple(word for word in points if word in best and points[word] > points[best[0]] / 3)

    @cached_property
    def _words(self) -> Vocabulary:
        entries = [*self._topics.values(), *self._rules.values()]
        return Vocabulary(self._knowledge, dict.fromkeys(chain.from_iterable(entries)))

    @cached_property
    def _rule_index(self) -> Index:
        return Index(self._rules, self._words)

    @cached_property
    def _topic_index(self) -> Index:
        return Index(self._topics, self._words)


def _rule_texts(rule: Rule) -> list[str]:
    """The signals are among them, so that a line that is worded a little differently still fits."""
    signals = " ".join([*rule.signals, *rule.likely_signals])
    names = [rule.id, rule.title, rule.symptom, rule.keywords, rule.keywords]
    return [*names, *rule.asks, f"{rule.reason} {rule.fix}", signals]


def _topic_texts(topic: Topic) -> list[str]:
    """What is asked counts twice as much as what is answered."""
    return [topic.title, *topic.asks] * 2 + [topic.answer]
