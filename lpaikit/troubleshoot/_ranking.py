"""Rank topics and causes against words: BM25 over an entry, plus its closest way of asking."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass

from lpaikit.knowledge import Knowledge
from lpaikit.troubleshoot._words import Vocabulary, pairs

_SATURATION, _LENGTH_SHARE = 2.0, 0.4  # BM25's k1 and b
_BODY, _PAIR = 0.35, 0.4  # what an explanation's word and a pair of words count, against an ask's
_NAMED = 0.45  # for a question that is little but a topic's name
_LINKED = 0.15  # what a topic and a cause that cite each other pass on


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

    def _weigh(self, features: dict[str, float]) -> dict[str, float]:
        return {
            term: weight * self._rarity.get(term, 0 if " " in term else self._unknown)
            for term, weight in features.items()
        }


class Ranking:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        topics = {t.id: Entry((t.title, *t.asks), t.answer) for t in knowledge.topics.values()}
        causes = {
            rule.id: Entry((rule.title, rule.symptom, *rule.asks), f"{rule.reason} {rule.fix}")
            for rule in knowledge.rules.values()
            if rule.guide
        }
        entries = [*topics.values(), *causes.values()]
        self._words = Vocabulary(knowledge, (text for e in entries for text in (*e.asks, e.body)))
        self._topics, self._causes = Index(topics, self._words), Index(causes, self._words)
        self._names = {t.id: _stems(self._words.terms(t.title)) for t in knowledge.topics.values()}

    def rank(self, text: str) -> tuple[dict[str, float], dict[str, float]]:
        """The scores of the causes, and those of the topics."""
        terms = self._words.terms(text)
        causes, topics, stems = (
            self._causes.scores(terms),
            self._topics.scores(terms),
            _stems(terms),
        )
        for name in topics:
            if self._names[name] <= stems:
                topics[name] += _NAMED * (len(self._names[name]) / len(stems)) ** 1.5
        rules = self._knowledge.rules
        linked = {
            name: score + _LINKED * max((topics.get(t, 0) for t in rules[name].see), default=0)
            for name, score in causes.items()
        }
        return linked, topics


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
