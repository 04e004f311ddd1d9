"""Pair the device's files with the right values, and judge each output."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from lpaikit.compare import _folders, _formats, _patterns
from lpaikit.compare._expected import Expected
from lpaikit.compare._folders import Files
from lpaikit.compare._pair import Cause, Pair, Values, rms
from lpaikit.compare._report import Difference, Report
from lpaikit.errors import InputError
from lpaikit.findings import SEVERITIES, Finding, Severity

_MISSING = "results_missing"
_VAGUE = (_MISSING, "accuracy_mismatch")
_FAR_OFF = 1e38  # stands in for a value that is no number


def compare(folder: Path, device: Mapping[str, Files], expected: Mapping[str, Expected]) -> Report:
    names = _pair_names(device, expected)
    if not names:
        raise InputError(f"{folder} has the outputs {list(device)}, but not {list(expected)}")
    findings, differences = list(_unpaired(names, device, expected)), []
    for name, file_name in names.items():
        files = device[file_name]
        findings += _gaps(name, files, expected[name])
        if numbers := _comparable_frames(files, expected[name]):
            with np.errstate(all="ignore"):  # rubbish overflows, and is reported as rubbish
                difference, causes = _judge(name, files, expected[name], numbers)
            blamed = (cause.rule for cause in causes if cause.severity != "note")
            differences.append(replace(difference, cause=next(blamed, None)))
            findings += [Finding(c.rule, c.severity, c.message, c.help, key=name) for c in causes]
    if not differences:
        raise InputError(f"{folder} and the reference have no Result_N in common")
    findings.sort(key=lambda finding: (SEVERITIES.index(finding.severity), finding.id in _VAGUE))
    placed = (replace(finding, file=str(folder)) for finding in findings)
    return Report(tuple(placed), tuple(differences))


def _pair_names(device: Collection[str], expected: Collection[str]) -> dict[str, str]:
    if len(device) == len(expected) == 1:
        return dict(zip(expected, device, strict=True))
    matches = {name: _folders.find(name, device) for name in expected}
    return {name: match for name, match in matches.items() if match is not None}


def _unpaired(
    names: Mapping[str, str], device: Collection[str], expected: Collection[str]
) -> Iterator[Finding]:
    for name in expected:
        if name not in names:
            yield Finding(_MISSING, "warning", "the device has no file for this output", key=name)
    for name in device:
        if name not in names.values():
            yield Finding(_MISSING, "note", "the reference has no such output", key=name)


def _gaps(name: str, files: Files, expected: Expected) -> Iterator[Finding]:
    sides: dict[Severity, tuple[str, set[int]]] = {
        "warning": ("the device", expected.frames.keys() - files.frames.keys()),
        "note": ("the reference", files.frames.keys() - expected.frames.keys()),
    }
    for severity, (side, lacking) in sides.items():
        if lacking:
            yield Finding(_MISSING, severity, f"{side} lacks {_results(lacking)}", key=name)
    shared = files.frames.keys() & expected.frames.keys()
    if odd := shared - set(usual := _comparable_frames(files, expected)):
        size, usual_size = len(files.frames[min(odd)]), len(files.frames[usual[0]])
        yield Finding(
            "buffer_too_small" if size < usual_size else "raw_file_format",
            "error",
            f"its file has {size:,} bytes in {_results(odd)}, and {usual_size:,} in the rest",
            "copy the results again; if nothing changes, check how many bytes the client saves",
            key=name,
        )


def _results(numbers: Collection[int]) -> str:
    more = f" and {len(numbers) - 1:,} more" if len(numbers) > 1 else ""
    return f"Result_{min(numbers)}{more}"


def _comparable_frames(files: Files, expected: Expected) -> list[int]:
    """The frames that both sides have, and whose file has the right size or else the commonest."""
    sizes = {n: len(files.frames[n]) for n in sorted(expected.frames) if n in files.frames}
    counts, right = Counter(sizes.values()), 4 * len(next(iter(expected.frames.values())))
    usual = max(counts, key=lambda size: (size == right, counts[size]), default=0)
    return [number for number, size in sizes.items() if size == usual]


def _judge(
    name: str, files: Files, expected: Expected, numbers: list[int]
) -> tuple[Difference, list[Cause]]:
    stored = np.stack([expected.frames[number] for number in numbers])
    data = np.stack([np.frombuffer(files.frames[number], np.uint8) for number in numbers])
    wanted, count = stored.astype(np.float64), stored.shape[1]
    if not count:
        return Difference(name, len(numbers)), []
    if stored.dtype.kind != "f" and data.shape[1] == stored[0].nbytes != 4 * count:
        found = _formats.read_as(stored.dtype, data, count)  # codes on both sides
    elif data.shape[1] == 4 * count:
        found = _formats.read_as("<f4", data, count)
    else:
        return Difference(name, len(numbers)), [_formats.wrong_size(wanted, data, files.native)]
    unknown = ~np.isfinite(wanted)
    wanted[unknown] = found[unknown] = 0
    pair = Pair(wanted, found, np.array(numbers), expected.shape)
    cause = _patterns.explain(pair) if np.isfinite(found).all() else _not_numbers(pair)
    if cause and cause.severity != "note" and cause.rule != "async_output_not_ready":
        cause = _formats.other_type(wanted, data) or cause
    causes = [cause] if cause else []
    if unknown.any():
        message = f"{unknown.sum():,} of the reference's values are NaN or infinite, and left out"
        advice = "check the reference's inputs: a quantised output cannot hold such a value"
        causes.append(Cause("accuracy_mismatch", message, advice, severity="warning"))
    return _measure(name, pair), causes


def _not_numbers(pair: Pair) -> Cause:
    broken = ~np.isfinite(pair.found)
    cause = _patterns.explain(replace(pair, found=np.where(broken, _FAR_OFF, pair.found)))
    if cause and cause.rule == "buffer_too_small":
        return cause
    frames = _results(pair.numbers[broken.any(axis=1)].tolist())
    return Cause(
        "accuracy_mismatch",
        f"{broken.sum():,} of its values are NaN or infinite, in {frames}",
        "no code dequantises to that: check the scale, and that the whole buffer is written",
    )


def _measure(name: str, pair: Pair) -> Difference:
    errors: Values = np.where(np.isfinite(pair.errors), pair.errors, np.nan)
    if np.isnan(errors).all():
        return Difference(name, len(errors))
    worst_row = np.nanargmax(np.abs(errors)) // errors.shape[1]
    signal, noise = rms(pair.wanted), rms(errors[~np.isnan(errors)])
    return Difference(
        name,
        frames=len(errors),
        worst=float(np.nanmax(np.abs(errors))),
        worst_frame=int(pair.numbers[worst_row]),
        bias=float(np.nanmean(errors)),
        snr_db=20 * math.log10(signal / noise) if 0 < signal * noise < math.inf else None,
    )
