"""The config keys and environment variables, as entries that can be looked up and ranked."""

from collections.abc import Iterator
from typing import Any

from lpaikit import config
from lpaikit.knowledge import Knowledge, Topic

PREFIX = "setting:"


def keys(knowledge: Knowledge) -> dict[str, Topic]:
    """By name: a key's entry in the glossary or, if it has none, what the config check knows."""
    return {name: _entry(knowledge, name, text) for name, text in _described(config.schema(), "")}


def variables(knowledge: Knowledge) -> dict[str, Topic]:
    described = (pair for entry in knowledge.wording.values() for pair in entry.variables.items())
    return {name: _entry(knowledge, name, text) for name, text in described}


def settings(knowledge: Knowledge) -> dict[str, Topic]:
    return keys(knowledge) | variables(knowledge)


def _described(schema: dict[str, Any], section: str) -> Iterator[tuple[str, str]]:
    for name, key in schema.get("items", schema).get("properties", {}).items():
        place = f"under `{section}`" if section else "at the top of its file"
        yield name, f"{key['description']} It is a config key, {place}."
        yield from _described(key, name)


def _entry(knowledge: Knowledge, name: str, text: str) -> Topic:
    own = Topic(PREFIX + name, name, text, ("documented",), asks=(text.partition(" It is a")[0],))
    return knowledge.topics.get(f"term:{name}", own)
