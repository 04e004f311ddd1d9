"""Which outputs come back as inputs. ONNX does not record it, so names and shapes must tell."""

import re
from collections.abc import Callable, Sequence

from lpaikit.network._description import State, Tensor

_SIDES = {"in", "inp", "input", "inputs", "out", "output", "outputs", "i", "o"}
_TIMES = {
    *("new", "next", "updated", "present", "final", "n"),
    *("old", "prev", "previous", "past", "last", "init", "initial", "cur", "current"),
}
_STATE_WORD = re.compile(
    r"[hc][nx]?|.*(state|cache)[sd]?|hidden|cell|mem(ory)?|hist(ory)?|lstm|gru|rnn|carry|kv"
)
_SIGNAL_WORD = re.compile(
    r"audio|wave?(form)?|pcm|signal|samples?|frames?|chunk|spec.*|stft|mag.*|mel|feat.*"
    r"|real|imag|re|im|left|right|mic|ref|far|near|mask|data|x|y|len(gth)?s?"
)


def pair(inputs: Sequence[Tensor], outputs: Sequence[Tensor]) -> tuple[State, ...]:
    """Pair by the surest rule first, and only where a rule leaves one choice."""
    found: dict[str, str] = {}
    signal = next((tensor for tensor in inputs if not _names_state(tensor)), None)
    rules: list[Callable[[Tensor, Tensor], bool]] = [
        lambda a, b: _stem(a) == _stem(b) and _may_be_state(a, b, signal),
        lambda a, b: _letters(a) == _letters(b) and _names_state(a),
        lambda a, b: _only_the_shape_tells(a, b, signal) and b is not outputs[0],
    ]
    for rule in rules:
        matches = [
            (a.name, b.name)
            for a in inputs
            for b in outputs
            if a.name not in found and b.name not in found.values() and _fits(a, b) and rule(a, b)
        ]
        for a_name, b_name in matches:
            if sum(a == a_name or b == b_name for a, b in matches) == 1:
                found[a_name] = b_name
    return tuple(State(a.name, found[a.name]) for a in inputs if a.name in found)


def _words(tensor: Tensor) -> list[str]:
    name = re.sub(r":0$", "", tensor.name)  # TensorFlow's suffix
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name)]


def _stem(tensor: Tensor) -> list[str]:
    """The name without the words that say which side it is on: hn is h, new_cache_0 is cache 0."""
    words = (re.sub(r"^(h|c|state)[nxio]$", r"\1", word) for word in _words(tensor))
    return [word for word in words if word not in _SIDES | _TIMES]


def _letters(tensor: Tensor) -> list[str]:
    return [word for word in _stem(tensor) if not word.isdigit()]


def _names_state(tensor: Tensor) -> bool:
    return any(map(_STATE_WORD.fullmatch, _stem(tensor)))


def _may_be_state(a: Tensor, b: Tensor, signal: Tensor | None) -> bool:
    """An enhancer's audio_in and audio_out share a stem and a shape, and are no state."""
    if _names_state(a):
        return True
    if a is signal:
        return False
    if _TIMES.intersection(_words(a) + _words(b)):
        return True
    like_the_signal = signal is not None and a.dimensions == signal.dimensions
    return (
        bool(_letters(a)) and not like_the_signal and not any(map(_SIGNAL_WORD.fullmatch, _stem(a)))
    )


def _only_the_shape_tells(a: Tensor, b: Tensor, signal: Tensor | None) -> bool:
    """For exporters' own names, such as input_3 and Identity_1."""
    if signal is None or a.bytes is None or a.dimensions != b.dimensions:
        return False
    unnamed = not _letters(a) and a.dimensions != signal.dimensions
    return _names_state(a) or unnamed


def _fits(a: Tensor, b: Tensor) -> bool:
    if a.data_type != b.data_type:
        return False
    if a.dimensions is None or b.dimensions is None:
        return True
    return len(a.dimensions) == len(b.dimensions) and all(
        x == y or isinstance(x, str) or isinstance(y, str)
        for x, y in zip(a.dimensions, b.dimensions, strict=True)
    )
