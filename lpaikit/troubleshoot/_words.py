"""Turn words as people type them into the terms that the ranking compares."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

from lpaikit.knowledge import Knowledge

_IDENTIFIER = re.compile(r"[A-Za-z0-9]+(?:[_-][A-Za-z0-9]+)*")
_PART = re.compile(
    r"\d+(?=(?i:[kmg]b|[mu]s)$)|[A-Z]{2,}s$|[A-Z]?[a-z][a-z0-9]*|[A-Z0-9]+(?![a-z])|[a-z0-9]+"
)
_ACRONYM = re.compile(r"\b([ace])(DSP|NPU)|\b(WoS|SoC|FastRPC|PyTorch|TensorFlow|PowerShell)")
_IDIOMS = {  # what the words would hide, taken one by one
    "version": re.compile(r"\bv?2\.\d\d\b(?:\.\d+)*"),
    "alignment": re.compile(r"multiples? of|divisible by|page[- ]sized?", re.IGNORECASE),
    "crash": re.compile(r"core[ -]dump\w*|dump\w* core", re.IGNORECASE),
}
_BRITISH = re.compile(r"(?<=\w{4})is(?=(?:e|ed|es|ing|ation|er)$)")
_LONGEST_NAME = 6  # words, as in QNN LPAI API VERSION MAJOR
_LONGEST_WORD = 40


class Vocabulary:
    """The words of the knowledge files: their stems, their meanings and their near misses."""

    def __init__(self, knowledge: Knowledge, texts: Iterable[str]) -> None:
        wording = knowledge.wording.values()
        groups = [group for entry in wording for group in entry.synonyms]
        self._stop_words = {word for entry in wording for word in entry.stop_words.split()}
        self._meanings: dict[str, list[str]] = defaultdict(list)
        self._spellings: dict[str, list[str]] = {word: [word] for word in self._stop_words}
        for text in [*texts, *(word for group in groups for word in group)]:
            for parts in _identifiers(text):
                self._spellings |= {part: [part] for part in parts if part not in self._spellings}
                if len(parts) > 1:
                    self._spellings["".join(parts)] = parts
        for group in groups:
            for stem in {_stem(word.lower().replace(" ", "")) for word in group}:
                self._meanings[stem].append("~" + group[0])
        self._stems = {_stem(word) for word in self._spellings}
        self._near = {miss: word for word in self._spellings for miss in _deletions(word)}

    def terms(self, text: str) -> list[list[str]]:
        """For each word that matters: its stem and its meanings. Then names of several words."""
        words = [word for parts in _identifiers(text) for word in self._respell(parts)]
        stems = [_stem(word) for word in words if word not in self._stop_words]
        for start in range(len(words)):
            for end in range(start + 2, min(start + _LONGEST_NAME, len(words)) + 1):
                name = "".join(words[start:end])
                if name in self._meanings or len(self._spellings.get(name, ())) > 1:
                    stems.append(_stem(name))
        return [[stem, *self._meanings.get(stem, ())] for stem in stems]

    def _respell(self, parts: list[str]) -> Iterator[str]:
        for word in parts:
            if word in self._spellings:
                yield from self._spellings[word]
            elif len(word) > _LONGEST_WORD or _stem(word) in self._stems or not word.isalpha():
                yield word[:_LONGEST_WORD]
            else:
                yield from self._mend(word)

    def _mend(self, word: str) -> list[str]:
        """A word with one slip of the finger, or two words run together."""
        for miss in (word, *_deletions(word)):
            known = miss if miss in self._spellings and len(miss) > 3 else self._near.get(miss)
            # Short words with one letter changed are mostly other words.
            if known and known[0] == word[0] and (len(word) > 6 or _is_slip(word, known)):
                return self._spellings[known]
        for cut in range(len(word) - 3, 2, -1):
            if word[:cut] in self._spellings and word[cut:] in self._spellings:
                return self._spellings[word[:cut]] + self._spellings[word[cut:]]
        return [word]


def pairs(terms: list[list[str]]) -> list[str]:
    """Neighbouring words, by meaning, so that a shared phrase counts for more than its words."""
    return [f"{first[-1]} {second[-1]}" for first, second in pairwise(terms)]


def _identifiers(text: str) -> list[list[str]]:
    for meaning, idiom in _IDIOMS.items():
        text = idiom.sub(meaning, text)
    text = _ACRONYM.sub(lambda found: found[0].lower(), re.sub("['\u2019]", "", text))
    return [[part.lower() for part in _PART.findall(name)] for name in _IDENTIFIER.findall(text)]


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    import snowballstemmer  # slow to load, and most logs never need it

    stem: str = snowballstemmer.stemmer("english").stemWord(_BRITISH.sub("iz", word))
    return stem


def _deletions(word: str) -> list[str]:
    return [word[:i] + word[i + 1 :] for i in range(len(word))] if len(word) > 3 else []


def _is_slip(word: str, known: str) -> bool:
    return sorted(word) == sorted(known) or (len(word) != len(known) and len(word) > 4)
