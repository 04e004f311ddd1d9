"""Rank rules and topics against a text, by BM25 over everything that is written about each."""

import math
import re
from collections import Counter, defaultdict
from functools import cache, cached_property
from itertools import chain

from lpaikit.knowledge import Knowledge, Rule, Topic
from lpaikit.troubleshoot._settings import settings
from lpaikit.troubleshoot._words import Vocabulary

_SATURATION, _LENGTH_SHARE = 2.5, 0.5  # BM25's k1 and b
_NAMED = 0.45  # for a question that is little but a topic's name
_BY_ID = 0.5  # for a text that holds a rule's id or a setting's name
_RARE = 0.82  # what is left of the fit of a rule that few people meet
_SHORT_QUESTION = 9  # words that matter; a longer text may name a setting in passing
_MOST_QUOTED = 5

Terms = dict[str, float]


class Index:
    """Scores run from 0 to about 1, whatever the length of the question."""

    def __init__(self, entries: dict[str, list[str]], vocabulary: Vocabulary) -> None:
        terms_of = cache(vocabulary.terms)  # a text that is to count twice is given twice
        counts = {
            name: Counter(chain.from_iterable(map(terms_of, texts)))
            for name, texts in entries.items()
        }
        spread = Counter(chain.from_iterable(counts.values()))
        self._rarity = {term: math.log(1 + len(entries) / n) for term, n in spread.items()}
        self._unknown = math.log(1 + len(entries)) / 2
        mean = sum(terms.total() for terms in counts.values()) / len(entries)
        self._shares: dict[str, dict[str, float]] = defaultdict(dict)
        for name, terms in counts.items():
            damping = _SATURATION * (1 + _LENGTH_SHARE * (terms.total() / mean - 1))
            for term, count in terms.items():
                self._shares[term][name] = count / (count + damping)

    def scores(self, terms: Terms) -> dict[str, float]:
        # A few words prove little, and a long story has many words that no entry can match.
        length = 2.4 * math.sqrt(sum(self._weights(terms).values()) + 4)
        return {name: points / length for name, points in self.points(terms).items()}

    def points(self, terms: Terms) -> dict[str, float]:
        points: dict[str, float] = defaultdict(float)
        for term, weight in self._weights(terms).items():
            for name, share in self._shares.get(term, {}).items():
                points[name] += weight * share
        return points

    def _weights(self, terms: Terms) -> Terms:
        """An unknown word makes a text longer, and an unknown pair of words does not."""
        return {
            term: weight * self._rarity.get(term, 0 if " " in term else self._unknown)
            for term, weight in terms.items()
        }


class Ranking:
    """``entries`` are the topics and the settings. Each index is built when it is first needed."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.entries = {entry.id: entry for entry in settings(knowledge).values()}
        self.entries |= knowledge.topics
        self._knowledge = knowledge
        self._topics = {name: _topic_texts(topic) for name, topic in self.entries.items()}
        self._rules = {name: _rule_texts(rule) for name, rule in knowledge.rules.items()}

    def rules(self, text: str) -> dict[str, float]:
        if not text.strip():
            return {}
        scores = self._rule_index.scores(self._words.terms(text))
        for name in scores:
            scores[name] *= _RARE if self._knowledge.rules[name].rare else 1
        for name in self._rules.keys() & re.findall(r"\w+", text.lower()):
            scores[name] = scores.get(name, 0) + _BY_ID
        return scores

    def topics(self, text: str) -> dict[str, float]:
        if not text.strip():
            return {}
        scores = self._topic_index.scores(self._words.terms(text))
        stems, names = set(self._words.stems(text)), re.findall(r"[a-z]+_\w+", text)
        for name, title in self._titles.items():
            if title and title <= stems:
                scores[name] = scores.get(name, 0) + _NAMED * (len(title) / len(stems)) ** 1.5
                if self.entries[name].title in names and len(stems) <= _SHORT_QUESTION:
                    scores[name] += _BY_ID
        return scores

    def knows(self, text: str) -> bool:
        return not text or self._words.knows(text)

    def words_for(self, rule: str, text: str) -> tuple[str, ...]:
        """The few words of a text that point most to a rule, in their order."""
        if not text:
            return ()
        words = filter(self._words.stems, dict.fromkeys(re.findall(r"\w[\w']{0,40}", text)))
        points = {word: self._rule_index.points(self._words.terms(word))[rule] for word in words}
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

    @cached_property
    def _titles(self) -> dict[str, set[str]]:
        return {name: set(self._words.stems(topic.title)) for name, topic in self.entries.items()}


def _rule_texts(rule: Rule) -> list[str]:
    """The signals are among them, so that a line that is worded a little differently still fits."""
    signals = " ".join([*rule.signals, *rule.likely_signals])
    names = [rule.id, rule.title, rule.symptom, rule.keywords, rule.keywords]
    return [*names, *rule.asks, f"{rule.reason} {rule.fix}", signals]


def _topic_texts(topic: Topic) -> list[str]:
    """What is asked counts twice as much as what is answered."""
    return [topic.title, *topic.asks] * 2 + [topic.answer]
