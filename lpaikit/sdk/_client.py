"""The C client, whole for a bring-up folder and in parts for the lessons."""

import re
from dataclasses import dataclass
from pathlib import Path

from lpaikit._arguments import one_of

_REGION = re.compile(r"^/\* region (\w+) \*/\n(.*?)^/\* endregion \*/\n", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True, repr=False)
class Excerpt:
    """C source, which a notebook shows highlighted."""

    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_markdown_(self) -> str:
        return f"```c\n{self.text}\n```"


def client_source() -> str:
    """The text of ``client.c``, which is the same for every model."""
    return _REGION.sub(r"\2", _marked_source())


def excerpt(region: str, *more: str) -> Excerpt:
    """Parts of the C client, such as ``"alignment"`` or ``"teardown"``. Never run on LPAI."""
    regions = dict(_REGION.findall(_marked_source()))
    parts = [regions[one_of("region", name, regions)] for name in (region, *more)]
    return Excerpt("\n".join(parts).rstrip())


def _marked_source() -> str:
    return Path(__file__).with_name("client.c").read_text("utf-8")
