"""QNN's C interface on a 64-bit machine: the structures that we read, and the function tables."""

import ctypes
from ctypes import POINTER, Structure, byref, c_char_p, c_float, c_int32, c_void_p
from ctypes import c_uint32 as u32
from ctypes import c_uint64 as u64
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lpaikit.findings import Finding, RuleError

BACKEND, SYSTEM = "QnnInterface_getProviders", "QnnSystemInterface_getProviders"
_MAJOR_VERSION = {BACKEND: 2, SYSTEM: 1}
_TABLE_OFFSET = {BACKEND: 40, SYSTEM: 32}
_SLOTS = {
    "QnnBackend_create": 1,
    "QnnBackend_getBuildId": 4,
    "QnnBackend_free": 8,
    "QnnContext_create": 9,
    "QnnContext_getBinarySize": 11,
    "QnnContext_getBinary": 12,
    "QnnContext_createFromBinary": 13,
    "QnnContext_free": 14,
    "QnnGraph_create": 15,
    "QnnGraph_addNode": 18,
    "QnnGraph_finalize": 19,
    "QnnGraph_retrieve": 20,
    "QnnGraph_execute": 21,
    "QnnTensor_createGraphTensor": 24,
    "QnnError_getMessage": 48,
    "QnnSystemContext_create": 0,
    "QnnSystemContext_getBinaryInfo": 1,
    "QnnSystemContext_free": 3,
}


class _Provider(Structure):
    _fields_ = (
        ("id", u32),
        ("name", c_char_p),
        ("core", u32 * 3),
        ("own", u32 * 3),
    )


class Tensor(Structure):
    """Versions 1 and 2, which agree on these fields. 144 bytes."""

    _fields_ = (
        ("version", u32),
        ("_pad", u32),
        ("id", u32),
        ("name", c_char_p),
        ("use", u32),
        ("format", u32),
        ("data_type", u32),
        ("_pad2", u32),
        ("defined", u32),
        ("encoding", u32),
        ("scale", c_float),
        ("offset", c_int32),
        ("_other_encodings", u64 * 3),
        ("rank", u32),
        ("dimensions", POINTER(u32)),
        ("memory_type", u32),
        ("data", c_void_p),
        ("data_size", u32),
        ("_rest", u64 * 3),
    )


class Operation(Structure):
    """Version 1."""

    _fields_ = (
        ("version", u32),
        ("name", c_char_p),
        ("package", c_char_p),
        ("type", c_char_p),
        ("parameter_count", u32),
        ("parameters", c_void_p),
        ("input_count", u32),
        ("inputs", POINTER(Tensor)),
        ("output_count", u32),
        ("outputs", POINTER(Tensor)),
    )


class GraphInfo(Structure):
    """Versions 1 to 3, which begin alike. 88 bytes, as a binary with several graphs shows."""

    _fields_ = (
        ("version", u32),
        ("name", c_char_p),
        ("input_count", u32),
        ("inputs", POINTER(Tensor)),
        ("output_count", u32),
        ("outputs", POINTER(Tensor)),
        ("_rest", u64 * 5),
    )


class EarlyBinaryInfo(Structure):
    """Version 1. Version 2 has not been observed, and is assumed to begin the same way."""

    _fields_ = (
        ("version", u32),
        ("_pad", u32),
        ("backend_id", u32),
        ("build", c_char_p),
        ("_unread", u64 * 12),
        ("graph_count", u32),
        ("graphs", POINTER(GraphInfo)),
    )


class BinaryInfo(Structure):
    """Version 3."""

    _fields_ = (
        ("version", u32),
        ("_pad", u32),
        ("backend_id", u32),
        ("build", c_char_p),
        ("_unread", u64 * 9),
        ("graph_count", u32),
        ("graphs", POINTER(GraphInfo)),
    )


@dataclass(frozen=True)
class Provider:
    """One entry of a library's provider list. The System library has no ``core_api``."""

    id: int
    name: str
    core_api: str | None
    backend_api: str


class Interface:
    """A library's functions, called by their QNN names. Each returns its error code."""

    def __init__(self, library: Path, entry: str = BACKEND) -> None:
        self.library = library
        first = _known_providers(library, entry)[0]
        table = ctypes.addressof(first) + _TABLE_OFFSET[entry]
        self._table = ctypes.cast(table, POINTER(c_void_p))

    def __call__(self, name: str, *arguments: Any) -> int:
        kinds = [type(a) if isinstance(a, Structure | u32 | u64) else c_void_p for a in arguments]
        function = ctypes.CFUNCTYPE(u64, *kinds)(self._table[_SLOTS[name]])
        return int(function(*arguments)) & 0xFFFF

    def must(self, name: str, *arguments: Any) -> None:
        """For a call that no healthy library refuses."""
        if code := self(name, *arguments):
            raise failure("library_call_failed", self.library, f"{name} returned {code}")


def failure(rule: str, file: Path, message: str) -> RuleError:
    return RuleError(Finding(rule, "error", message, file=str(file)))


def text(value: bytes | None) -> str:
    return (value or b"").decode(errors="replace")


def require_version(file: Path, structure: str, version: int, *known: int) -> None:
    if version not in known:
        wanted = " or ".join(map(str, known))
        message = f"{structure} has version {version}; lpaikit reads version {wanted} only"
        raise failure("unknown_structure_version", file, message)


def providers(library: Path) -> list[Provider]:
    if hasattr(loaded := _load(library), SYSTEM) and not hasattr(loaded, BACKEND):
        system = _known_providers(library, SYSTEM)
        return [Provider(p.id, text(p.name), None, _dotted(p.core)) for p in system]
    backend = _known_providers(library, BACKEND)
    return [Provider(p.id, text(p.name), _dotted(p.core), _dotted(p.own)) for p in backend]


def _dotted(version: Any) -> str:
    return ".".join(map(str, version))


def _known_providers(library: Path, entry: str) -> list[_Provider]:
    query = getattr(_load(library), entry, None)
    if query is None:
        raise failure("not_qnn_library", library, f"it loads, but has no function {entry}")
    query.restype = u64
    entries, count = POINTER(POINTER(_Provider))(), u32()
    code = query(byref(entries), byref(count)) & 0xFFFF
    if code or not count or not entries:
        answer = f"failed with error {code}" if code else "lists no provider"
        raise failure("zero_providers", library, f"it loads, but {entry} {answer}")
    found = [entries[index].contents for index in range(count.value)]
    known = [provider for provider in found if provider.core[0] == _MAJOR_VERSION[entry]]
    if not known:
        name = f"the interface of {text(found[0].name)} (API {_dotted(found[0].core)})"
        require_version(library, name, found[0].core[0], _MAJOR_VERSION[entry])
    return known


def _load(library: Path) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(str(library.absolute()))
    except OSError as error:
        reason = str(error)
    # The loader starts its complaint with the file at fault, which need not be the one we named.
    complaint = reason.removeprefix(f"{library.absolute()}: ")
    if complaint == reason or complaint.startswith("undefined symbol"):
        raise failure("missing_dependency", library, f"it is there, but needs more: {complaint}")
    raise failure("library_not_found", library, f"the loader refuses it: {complaint}")
