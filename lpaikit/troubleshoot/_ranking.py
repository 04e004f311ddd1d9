"""Rank topics and causes against words: BM25 over an entry, plus its closest way of asking."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

from lpaikit.knowledge import Knowledge, Rule
from lpaikit.troubleshoot._settings import settings
from lpaikit.troubleshoot._words import Vocabulary, pairs

_SATURATION, _LENGTH_SHARE = 2.0, 0.4  # BM25's k1 and b
_BODY, _PAIR = 0.35, 0.4  # what an explanation's word and a pair of words count, against an ask's
_NAMED = 0.45  # for a question that is little but a topic's name
_BY_ID = 0.5  # for a text that holds a rule's id
_MOST_QUOTED = 5


@dataclass(frozen=True)
class Entry:
    asks: tuple[str, ...]
    body: str


class Index:
    """Scores run from 0 to about 1, whatever the length of the question."""

    def __init__(self, entries: dict[str, Entry], vocabulary: Vocabulary) -> None:
        counts: dict[str, dict[str, float]] = {name: defaultdict(float) for name in entries}
        asks = []
        for name, entry in entries.items():
            for text, weight in [(entry.body, _BODY), *((ask, 1) for ask in entry.asks)]:
                features = _features(vocabulary.terms(text))
                for term in features:
                    counts[name][term] += weight
                if weight == 1:
                    asks.append((name, features))
        spread = Counter(term for terms in counts.values() for term in terms)
        self._rarity = {term: math.log(1 + len(entries) / n) for term, n in spread.items()}
        self._unknown = math.log(1 + len(entries)) / 2
        mean = sum(sum(terms.values()) for terms in counts.values()) / len(entries)
        self._entries: dict[str, dict[str, float]] = defaultdict(dict)
        for name, terms in counts.items():
            damping = _SATURATION * (1 + _LENGTH_SHARE * (sum(terms.values()) / mean - 1))
            for term, count in terms.items():
                self._entries[term][name] = count / (count + damping)
        self._asks: dict[str, dict[tuple[str, int], float]] = defaultdict(dict)
        for number, (name, features) in enumerate(asks):
            for term, weight in _unit(self._weigh(features)).items():
                self._asks[term][name, number] = weight

    def scores(self, terms: list[list[str]]) -> dict[str, float]:
        weights = self._weigh(_features(terms))
        # A few words prove little, and a long story has many words that no entry can match.
        total = 2.4 * math.sqrt(sum(weights.values()) + 4)
        whole: dict[str, float] = defaultdict(float)
        cosines: dict[tuple[str, int], float] = defaultdict(float)
        for term, unit in _unit(weights).items():
            for name, share in self._entries.get(term, {}).items():
                whole[name] += weights[term] * share / total
            for ask, weight in self._asks.get(term, {}).items():
                cosines[ask] += unit * weight
        closest: dict[str, float] = defaultdict(float)
        for (name, _), cosine in cosines.items():
            closest[name] = max(closest[name], cosine)
        return {name: 0.7 * score + 0.4 * closest[name] for name, score in whole.items()}

    def share(self, name: str, terms: list[list[str]]) -> float:
        """How much some words say for one entry."""
        weights = self._weigh(_features(terms))
        return sum(w * self._entries.get(term, {}).get(name, 0) for term, w in weights.items())

    def _weigh(self, features: dict[str, float]) -> dict[str, float]:
        return {
            term: weight * self._rarity.get(term, 0 if " " in term else self._unknown)
            for term, weight in features.items()
        }


class Ranking:
    """``entries`` are the topics and the settings. Each index is built when it is first needed."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self.entries = {
            topic.id: topic for topic in settings(knowledge).values()
        } | knowledge.topics
        self._topics = {t.id: Entry((t.title, *t.asks), t.answer) for t in self.entries.values()}
        self._rules = {rule.id: _entry(rule) for rule in knowledge.rules.values()}

    def rules(self, text: str) -> dict[str, float]:
        if not text.strip():
            return {}
        scores = self._rule_index.scores(self._words.terms(text))
        for name in self._rules.keys() & re.findall(r"\w+_\w+", text.lower()):
            scores[name] = scores.get(name, 0) + _BY_ID
        return scores

    def topics(self, text: str) -> dict[str, float]:
        if not text.strip():
            return {}
        terms = self._words.terms(text)
        scores, stems = self._topic_index.scores(terms), _stems(terms)
        for name in scores:
            title = _stems(self._words.terms(self.entries[name].title))
            if title <= stems:
                scores[name] += _NAMED * (len(title) / len(stems)) ** 1.5
        return scores

    def words_for(self, rule: str, text: str) -> tuple[str, ...]:
        """The few words of a text that point most to a rule, in their order."""
        words = dict.fromkeys(re.findall(r"\w[\w']{0,40}", text))
        shares = {word: self._rule_index.share(rule, self._words.terms(word)) for word in words}
        best = sorted(shares, key=lambda word: -shares[word])[:_MOST_QUOTED]
        return tuple(word for word in words if word in best and shares[word] > shares[best[0]] / 3)

    @cached_property
    def _words(self) -> Vocabulary:
        entries = [*self._topics.values(), *self._rules.values()]
        return Vocabulary(self._knowledge, (text for e in entries for text in (*e.asks, e.body)))

    @cached_property
    def _rule_index(self) -> Index:
        return Index(self._rules, self._words)

    @cached_property
    def _topic_index(self) -> Index:
        return Index(self._topics, self._words)


def _entry(rule: Rule) -> Entry:
    """A signal's words are in the body, so that a line worded a little differently still fits."""
    signals = " ".join([*rule.signals, *rule.likely_signals])
    return Entry(
        (rule.id, rule.title, rule.symptom, *rule.asks), f"{rule.reason} {rule.fix} {signals}"
    )


def _stems(terms: list[list[str]]) -> set[str]:
    return {term[0] for term in terms}


def _features(terms: list[list[str]]) -> dict[str, float]:
    """A word with synonyms shares its weight with them, so that it does not count twice."""
    features = dict.fromkeys(pairs(terms), _PAIR)
    for stem, *meanings in terms:
        features |= dict.fromkeys(meanings, 0.75 / max(1, len(meanings)))
        features[stem] = 0.5 if meanings else 1
    return features


def _unit(weights: dict[str, float]) -> dict[str, float]:
    length = math.hypot(*weights.values()) or 1
    return {term: weight / length for term, weight in weights.items()}
