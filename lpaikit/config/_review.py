"""One reading of some configs, which gives both their faults and their explanation."""

from collections.abc import Sequence
from dataclasses import dataclass

from lpaikit._arguments import MODES, one_of
from lpaikit.config._across import check_together
from lpaikit.config._document import Document
from lpaikit.config._explain import Explanation, describe
from lpaikit.config._files import Config, gather
from lpaikit.findings import Finding


@dataclass(frozen=True)
class Review:
    documents: list[Document]
    findings: list[Finding]

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    def explanation(self) -> Explanation | None:
        return None if self.errors else describe(self.documents)


def review(
    configs: Sequence[Config], mode: str | None, names: Sequence[str] = (), paths: bool = True
) -> Review:
    if mode is not None:
        one_of("mode", mode, MODES)
    documents = gather(configs, names, paths)
    check_together(documents, mode)
    return Review(documents, [finding for document in documents for finding in document.findings])
