"""Rules that need more than one key, more than one file, or the mode."""

import re
from collections.abc import Sequence
from dataclasses import replace

from lpaikit import bitmask, perf
from lpaikit.config._document import Document, Setting
from lpaikit.config._syntax import short
from lpaikit.config._values import bad_value
from lpaikit.findings import Finding

_USUAL_CORES = (0, 1)
_TARGETS = {"x86": ("x86",), "fastrpc": ("adsp", "arm"), "direct": ("adsp",)}


def check_together(documents: Sequence[Document], mode: str | None) -> None:
    _cores_exist(documents)
    _core_entries(documents)
    _masks(documents)
    _affinity(documents)
    _ratio(documents)
    _agreement(documents)
    _extensions(documents)
    _persistent_binary(documents, mode)
    _target(documents, mode)


def sound(documents: Sequence[Document], name: str) -> list[Setting]:
    """Every usable setting of a key."""
    return [d.settings[name] for d in documents if d.value(name) is not None]


def _physical_cores(documents: Sequence[Document]) -> tuple[int, ...]:
    entries = [core["core_id"] for d in documents for core in d.cores if "core_id" in core]
    return tuple(sorted({entry.value for entry in entries if entry.value is not None}))


def _cores_exist(documents: Sequence[Document]) -> None:
    compiled, masks = sound(documents, "enable_core_selection"), sound(documents, "core_selection")
    if not compiled and not masks:
        return
    if present := _physical_cores(documents):
        reason = f"the platform has {short(bitmask.in_words(present))}"
    elif (profile := perf.team_profile()).cores == 1:
        present, reason = (0,), f'the profile "{profile.name}" has one core'
    else:
        present, reason = _USUAL_CORES, "an SoC typically has one or two cores"

    def report(setting: Setting, written: str, cores: Sequence[int], fix: str) -> None:
        if beyond := tuple(core for core in cores if core not in present):
            message = f"{written} names {bitmask.in_words(beyond)}, but {reason}"
            setting.report(bad_value(message, fix, severity="warning"))

    for setting in compiled:
        fix = 'count from 0: "0" is one core and "0,1" is two'
        report(setting, f'"{short(setting.value)}"', bitmask.parse_cores(setting.value), fix)
    # A mask's core that is not even compiled is the business of core_not_compiled.
    built = {core for setting in compiled for core in bitmask.parse_cores(setting.value)}
    for setting in masks:
        asked = [core for core in bitmask.to_cores(setting.value) if core in built or not built]
        report(setting, str(setting.value), asked, "1 is core 0 and 2 is core 1")


def _core_entries(documents: Sequence[Document]) -> None:
    for document in documents:
        seen = set()
        for core in document.cores:
            values = {name: setting.value for name, setting in core.items()}
            if (number := values.get("core_id")) is not None and number in seen:
                fault = _conflict(f"core {number} is listed twice", "give each core one entry")
                core["core_id"].report(fault)
            seen.add(number)
            if values.get("core_type") == "tiny" and (size := values.get("enpu_cache_size")):
                fault = _conflict(f"a tiny core has no cache, but this says {size} kB", "write 0")
                core["enpu_cache_size"].report(replace(fault, suggestion="0"))


def _masks(documents: Sequence[Document]) -> None:
    for mask in sound(documents, "core_selection"):
        for compiled in sound(documents, "enable_core_selection"):
            elsewhere = compiled.document is not mask.document
            mask_has_its_own = "enable_core_selection" in mask.document.settings
            cores_have_their_own = compiled.document.value("core_selection") is not None
            if elsewhere and mask_has_its_own and cores_have_their_own:
                continue  # two complete configs, rather than two halves of one
            place = f" ({compiled.document.name}:{compiled.line})" if elsewhere else ""
            for fault in bitmask.check(mask.value, compiled.value):
                mask.report(replace(fault, message=fault.message + place))


def _affinity(documents: Sequence[Document]) -> None:
    cores = set(_physical_cores(documents) or _USUAL_CORES)
    for affinity in sound(documents, "affinity"):
        holders = [d for d in (affinity.document, *documents) if "core_selection" in d.settings]
        mask = holders[0].value("core_selection") if holders else 0
        if affinity.value != "hard" or mask is None:
            continue
        if mask == 0 or (mask.bit_count() > 1 and cores <= set(bitmask.to_cores(mask))):
            written = mask if holders else "is left at 0, which"
            message = f'affinity "hard" pins nothing: core_selection {written} allows every core'
            fix = 'set core_selection to 1 for core 0 or 2 for core 1, or use "soft"'
            affinity.report(Finding("affinity_pins_nothing", "warning", message, fix))


def _ratio(documents: Sequence[Document]) -> None:
    for ratio in sound(documents, "ftrt_ratio"):
        if (value := ratio.value) < 10:
            message = (
                f"ftrt_ratio is in tenths, so {value} means {value / 10}×: "
                "an inference may take longer than its frame"
            )
            fix = f"write {value * 10} for {value}.0×"
            meant = str(value * 10)
            ratio.report(Finding("ftrt_ratio_in_tenths", "warning", message, fix, suggestion=meant))


def _agreement(documents: Sequence[Document]) -> None:
    for name, meaning in (("enable_hw_ver", str), ("enable_core_selection", bitmask.parse_cores)):
        settings = sound(documents, name)
        for setting in settings[1:]:
            first = settings[0]
            if meaning(setting.value) != meaning(first.value):
                message = (
                    f'{name} is "{short(setting.value)}" here, but "{short(first.value)}" '
                    f"in {first.document.name}:{first.line}"
                )
                setting.report(_conflict(message, "use the value that the binary is compiled with"))


def _extensions(documents: Sequence[Document]) -> None:
    rule = "backend_config_invalid"
    for section in sound(documents, "backend_extensions"):
        for name in ("shared_library_path", "config_file_path"):
            if name not in section.document.settings:
                fix = "add it: a backend extension is a library and a parameters file"
                section.report(Finding(rule, "warning", f"{name} is missing", fix))
    for library in sound(documents, "shared_library_path"):
        name = re.split(r"[/\\]", library.value)[-1]
        if name.lower().endswith(".dll"):
            wanted = "QnnLpaiNetRunExtensions.dll"
            right = name.lower() == wanted.lower()
        else:
            wanted = "libQnnLpaiNetRunExtensions.so"
            right = name == wanted
        if not right:
            message = f'"{short(name)}" is not LPAI\'s extension library'
            mended = (library.value.removesuffix(name) + wanted).replace("\\", "\\\\")
            library.report(Finding(rule, "warning", message, f"name {wanted}", suggestion=mended))


def _persistent_binary(documents: Sequence[Document], mode: str | None) -> None:
    rule = "persistent_binary_released"
    fix = 'set "context_configs": {"is_persistent_binary": true} in the outer file'
    outers = [d for d in documents if d.kind == "outer"]
    if mode == "direct" and documents and not outers:
        message = "direct mode needs is_persistent_binary, but no outer file was given to check"
        documents[0].report(Finding(rule, "note", message, fix), documents[0].root.line, "")
    # An outer file that loads the host's library is for compiling, if another is for the device.
    on_device = [d for d in outers if "x86_64" not in (d.value("shared_library_path") or "")]
    for outer in on_device or outers:
        setting = outer.settings.get("is_persistent_binary")
        if setting and setting.value is not False:
            continue
        place = setting or outer.settings.get("context_configs") or outer.root
        state, write = ("false", "true") if setting else ("not set", None)
        message = f"direct mode needs is_persistent_binary to be true, and it is {state}"
        on_dsp = re.search(r"\b(adsp|lpai-v\w+)/", outer.value("shared_library_path") or "")
        if mode == "direct":
            fault = Finding(rule, "error", message, fix, suggestion=write)
        elif on_dsp and not mode:
            message = f"the library is the DSP's; {message}"
            fault = Finding(rule, "note", message, fix, suggestion=write)
        else:
            continue
        outer.report(fault, place.line, "context_configs.is_persistent_binary")


def _target(documents: Sequence[Document], mode: str | None) -> None:
    for target in sound(documents, "target_env"):
        if mode and target.value not in _TARGETS[mode]:
            message = f'target_env is "{target.value}", and the mode is {mode}'
            fix = f'the sources disagree on whether that matters; "{_TARGETS[mode][0]}" is usual'
            target.report(Finding("config_conflict", "note", message, fix))


def _conflict(message: str, fix: str) -> Finding:
    return Finding("config_conflict", "warning", message, fix)
