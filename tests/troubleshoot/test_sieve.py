import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpaikit import knowledge
from lpaikit.troubleshoot._sieve import Sieve, letters
from lpaikit.troubleshoot._signals import Signals

KNOWN = knowledge.load()
TEAMS = replace(
    KNOWN.rules["skel_unsigned"],
    id="acme",
    signals=("mic pipeline ... is {busy|held}", "amp 7 off", "the recorder has the microphone"),
)
SIGNALS = Signals(replace(KNOWN, rules=KNOWN.rules | {"acme": TEAMS}))
WORDS = st.text("abc", min_size=1, max_size=24)


@given(st.lists(WORDS, min_size=1, max_size=4), st.data())
def test_the_sieve_passes_exactly_the_lines_that_hold_a_keyword(keywords, data):
    piece = st.sampled_from(keywords) | st.text("abcAB 1-é", max_size=9)
    lines = data.draw(st.lists(st.lists(piece, max_size=3).map("".join), max_size=6))
    holding = [
        n for n, line in enumerate(lines) if any(k.encode() in letters(line) for k in keywords)
    ]
    assert Sieve(keyword.encode() for keyword in keywords).lines("\n".join(lines)) == holding


@pytest.mark.parametrize("seed", range(3))
def test_the_sieve_drops_no_line_on_which_a_signal_counts(seed):
    chance, lines = random.Random(seed), []
    for phrase in SIGNALS.phrases:
        text = phrase.text.replace("...", " and 12 more ").replace("*", "x")
        text = "".join(chance.choice([c.upper(), c.lower()]) for c in text)
        text = text.replace(" ", chance.choice([" ", " - ", ": ", "\xa0"]))
        alone = phrase.kind in ("signals", "success")
        line = f"{'z' * chance.randrange(9)} {'' if alone else 'QnnLpai:'} {text}"
        lines += [line] if phrase.pattern.search(line) else []  # not if the spacing grew too wide
    assert len(lines) > 0.9 * len(SIGNALS.phrases)
    assert SIGNALS.sieve.lines("\n".join(lines)) == list(range(len(lines)))
