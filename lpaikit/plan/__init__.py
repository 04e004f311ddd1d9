"""A bring-up folder for one model, chip, hop and mode: steps, configs, scripts and a C client.

It writes text and runs nothing. None of it has been run with the SDK's tools or on LPAI.
"""

import stat
from dataclasses import dataclass
from pathlib import Path

from lpaikit import sdk
from lpaikit._folder import ManagedFolder
from lpaikit.network import Network
from lpaikit.plan._readme import readme
from lpaikit.plan._scripts import configs, scripts
from lpaikit.plan._sources import sources
from lpaikit.plan._target import Target

__all__ = ["Folder", "files", "write"]


@dataclass(frozen=True)
class Folder:
    """A written plan. ``kept`` are those of its ``files`` that were left as you have them."""

    path: Path
    soc: sdk.Soc
    mode: str
    files: tuple[str, ...]
    kept: tuple[str, ...]

    def __str__(self) -> str:
        written = [name for name in self.files if name not in self.kept]
        lines = [
            f"A plan for {self.soc.name} ({self.soc.note}), in {self.mode} mode.",
            f"Written: {', '.join(written) or 'nothing'}.",
        ]
        if self.kept:
            lines.append(
                f"Kept as you have them: {', '.join(self.kept)}. They may not suit this plan; "
                "for a fresh one, delete it and plan again."
            )
        return "\n".join([*lines, f"Start with {self.path / 'README.md'}"])


def files(network: Network, *, soc: str, hop_ms: float, mode: str = "fastrpc") -> dict[str, str]:
    """The folder's files by name. A chip, hop or open shape that will not do is an InputError."""
    return _files(Target.choose(network, soc, hop_ms, mode))


def write(
    network: Network, out: str | Path, *, soc: str, hop_ms: float, mode: str = "fastrpc"
) -> Folder:
    """Write or update the folder, and overwrite nothing that you changed."""
    target = Target.choose(network, soc, hop_ms, mode)
    contents = {name: text.encode() for name, text in _files(target).items()}
    kept = ManagedFolder(Path(out), "plan").update(contents)
    for name in contents:
        if name.endswith(".sh") and name not in kept:
            script = Path(out, name)
            script.chmod(script.stat().st_mode | stat.S_IXUSR)
    return Folder(Path(out), target.chip, mode, tuple(contents), tuple(kept))


def _files(target: Target) -> dict[str, str]:
    return {"README.md": readme(target), **configs(target), **scripts(target), **sources(target)}
