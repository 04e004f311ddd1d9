"""Let the runtime show, as its own attribute, what one of its parts keeps."""

from typing import Generic, TypeVar, cast

Value = TypeVar("Value")


class KeptBy(Generic[Value]):
    """Reads and writes the attribute of the same name on the part that is named here."""

    def __init__(self, part: str) -> None:
        self._part = part

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, whole: object, owner: type | None = None) -> Value:
        on_the_class = whole is None  # as help() and Sphinx ask for it
        return cast(
            Value, self if on_the_class else getattr(getattr(whole, self._part), self._name)
        )

    def __set__(self, whole: object, value: Value) -> None:
        setattr(getattr(whole, self._part), self._name, value)
