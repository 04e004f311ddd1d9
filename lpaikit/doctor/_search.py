"""The search paths: how they are written, and which copy of a library they lead to."""

import filecmp
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

from lpaikit import backends
from lpaikit.doctor import _elf
from lpaikit.findings import Finding, Severity

# Any colon but a Windows drive's.
_COLON = re.compile(r"(?<!^[A-Za-z])(?<!;[A-Za-z]):|:(?![\\/])")


@dataclass(frozen=True)
class Located:
    """A library, the copy that would load (None if none would) and the copies that it hides."""

    name: str
    side: str
    path: str | None
    architecture: str | None
    hides: tuple[str, ...] = ()


def check_variables(environment: Mapping[str, str]) -> Iterator[Finding]:
    used = backends.search("", "dsp", environment).variable
    value = environment.get(used, "")
    ignored = environment.get("ADSP_LIBRARY_PATH", "")
    if ignored and ignored != value:
        message = f'it is set to "{value}", so ADSP_LIBRARY_PATH "{ignored}" is ignored'
        yield Finding("dsp_path_overridden", "warning", message, key=used)
    for variable in dict.fromkeys((used, "ADSP_LIBRARY_PATH")):
        if _COLON.search(value := environment.get(variable, "")):
            mended = _COLON.sub(";", value)
            message = f'"{value}" is joined with ":", which FastRPC reads as part of a folder name'
            fix = f'separate the folders with ";" and quote the value: "{mended}"'
            severity: Severity = "error" if variable == used else "warning"
            yield Finding("skel_not_found", severity, message, fix, key=variable, suggestion=mended)


@dataclass(frozen=True)
class Staged:
    """A folder on this machine that stands for ``device_dir``, the device's working directory."""

    folder: Path
    device_dir: str
    environment: Mapping[str, str]
    direct: bool
    system: str

    def locate(self, file: backends.File) -> tuple[Located, list[Finding]]:
        search = partial(backends.search, file.name, file.side, system=self.system)
        own = search(self.environment, direct=self.direct)
        tried = [self._on_device(candidate) for candidate in own.candidates]
        copies = {path: here for path in tried if (here := self._here(path))}
        if not copies:
            return Located(file.name, file.side, None, None), [self._missing(file, own.variable)]
        (winner, loaded), *others = copies.items()
        findings = _elf.check(loaded, file.architecture, winner)
        hides = tuple(path for path, here in others if not filecmp.cmp(loaded, here, shallow=False))
        if hides:
            message = f"this copy loads, and hides a different one: {', '.join(hides)}"
            findings.append(
                Finding("library_shadowed", "warning", message, file=winner, key=own.variable)
            )
        elif winner in search({}).candidates and self._folder_with(file, unlike=loaded):
            findings.append(self._missing(file, own.variable, firmware=winner))
        by_a_folder = [self._on_device(path) for path in own.candidates if path != file.name]
        if winner not in by_a_folder:
            findings.append(self._only_in_working_directory(file, own.variable))
        return Located(file.name, file.side, winner, _elf.architecture(loaded), hides), findings

    def _only_in_working_directory(self, file: backends.File, variable: str) -> Finding:
        missing = self._missing(file, variable)
        if self.direct:  # reported not to load from there
            return missing
        message = (
            f"{missing.message}; it loads only while {self.device_dir} is the working directory"
        )
        return replace(missing, severity="warning", message=message)

    def _on_device(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.device_dir, path))

    def _here(self, device_path: str) -> Path | None:
        path = PurePosixPath(device_path)
        if not path.is_relative_to(self.device_dir):
            return None
        here = self.folder / path.relative_to(self.device_dir)
        return here if here.is_file() else None

    def _missing(self, file: backends.File, variable: str, firmware: str = "") -> Finding:
        on_dsp = file.side == "dsp"
        rule = "skel_not_found" if on_dsp else "library_not_found"
        value = self.environment.get(variable)
        setting = ", which is not set" if value is None else f' "{value}"'
        message = f"your {file.architecture} {file.name} is not on the search path{setting}"
        if firmware:
            message += f", so the firmware's {firmware} loads"
        folder = self._folder_with(file, unlike=self._here(firmware))
        if folder is None:
            fix = f"the folder has no such copy: take it from the SDK's {file.folder}"
            return Finding(rule, "error", message, fix, key=variable)
        # FastRPC adds "adsp" to each entry by itself.
        entry = folder.parent if on_dsp and folder.name == "adsp" else folder
        others = [other for other in re.split("[:;]", value or "") if other not in ("", str(entry))]
        separator = ";" if on_dsp else ":"
        mended = separator.join(dict.fromkeys([str(entry), *others]))
        fix = f'a copy is in {folder}; set {variable} to "{mended}"'
        if self.direct and on_dsp and entry == folder:
            fix = f'move it from {folder} into {folder / "adsp"}, with {variable} "{mended}"'
        suggestion = None if mended == value else mended
        return Finding(rule, "error", message, fix, key=variable, suggestion=suggestion)

    def _folder_with(self, file: backends.File, unlike: Path | None) -> PurePosixPath | None:
        """Where on the device there is a copy for the right processor."""
        for path in sorted(filter(Path.is_file, self.folder.rglob(file.name))):
            same = unlike and filecmp.cmp(path, unlike, shallow=False)
            if not same and _elf.architecture(path) == file.architecture:
                return PurePosixPath(self.device_dir, *path.parent.relative_to(self.folder).parts)
        return None
