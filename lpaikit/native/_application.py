"""A tiny application that makes the calls it is given, right or wrong. Runs in the child."""

import os
from ctypes import addressof, byref, c_char_p, c_void_p, create_string_buffer, memmove, memset
from ctypes import c_uint32 as u32
from ctypes import c_uint64 as u64
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lpaikit.alignment import align_up
from lpaikit.errors import InputError
from lpaikit.native import _abi, _binary, _example

_PAGE = 4096


@dataclass(frozen=True)
class Call:
    """A call, its error code (0 is success) and name, and the scores that an execution left."""

    call: str
    code: int
    error: str
    scores: tuple[int, ...]


def play(library: Path, system: Path, binary: Path, steps: list[str], folder: Path) -> list[Call]:
    os.chdir(folder)  # Saver writes under the working directory
    application = _Application(library, system, binary)
    return [application.make(step) for step in steps]


def error_names(library: Path, codes: list[int]) -> dict[int, str]:
    qnn = _abi.Interface(library)
    return {code: name for code in codes if (name := _error_name(qnn, code))}


def _error_name(qnn: _abi.Interface, code: int) -> str:
    message = c_char_p()
    qnn("QnnError_getMessage", u64(code), byref(message))
    return _abi.text(message.value).partition(":")[0].strip()


class _Application:
    """It keeps the newest handle of each kind, freed or not, as careless C code does."""

    def __init__(self, library: Path, system: Path, binary: Path) -> None:
        self.qnn = _abi.Interface(library)
        self.backend, self.context, self.graph = c_void_p(), c_void_p(), c_void_p()
        self.binary = binary.read_bytes()
        self.features, self.scores = _example.features(), _example.scores()
        self.memory = create_string_buffer(3 * _PAGE)
        self.start = align_up(addressof(self.memory), _PAGE)
        self.scores.data, self.scores.data_size = self.start + _PAGE, _example.OUTPUTS
        self._copy_tensor_ids(system, binary)

    def _copy_tensor_ids(self, library: Path, binary: Path) -> None:
        system, handle = _abi.Interface(library, _abi.SYSTEM), c_void_p()
        system.must("QnnSystemContext_create", byref(handle))
        graph = _binary.read_info(system, handle, binary).graphs[0]
        self.features.id, self.scores.id = graph.inputs[0].id, graph.outputs[0].id
        system.must("QnnSystemContext_free", handle)

    def make(self, step: str) -> Call:
        name, *words = step.split() or [""]
        code = self.qnn(name, *self._arguments(name, words))
        ran = name == "QnnGraph_execute" and not code
        at = self.scores.data - addressof(self.memory)
        scores = tuple(self.memory.raw[at : at + _example.OUTPUTS]) if ran else ()
        return Call(step, code, _error_name(self.qnn, code) if code else "", scores)

    def _arguments(self, name: str, words: list[str]) -> tuple[Any, ...]:
        match name, words:
            case "QnnBackend_create", []:
                return None, None, byref(self.backend)
            case "QnnContext_create", []:
                return self.backend, None, None, byref(self.context)
            case "QnnContext_createFromBinary", [] | ["half"] | ["text"]:
                data = damaged(self.binary, *words)
                return self.backend, None, None, data, u64(len(data)), byref(self.context), None
            case "QnnGraph_create", [graph]:
                return self.context, graph.encode(), None, byref(self.graph)
            case "QnnGraph_retrieve", [graph]:
                return self.context, graph.encode(), byref(self.graph)
            case "QnnTensor_createGraphTensor", []:
                self.extra = _example.features()
                self.extra.name = b"extra"
                return self.graph, byref(self.extra)
            case "QnnGraph_finalize", []:
                return self.graph, None, None
            case "QnnGraph_execute", [] | ["misaligned"] | ["short"]:
                self.features.data = self.start + ("misaligned" in words)
                self.features.data_size = _example.INPUTS // (2 if "short" in words else 1)
                memmove(self.features.data, _example.FEATURES, _example.INPUTS)
                memset(self.scores.data, 0, _example.OUTPUTS)
                tensors = byref(self.features), u32(1), byref(self.scores), u32(1)
                return self.graph, *tensors, None, None
            case "QnnContext_free", []:
                return self.context, None
            case "QnnBackend_free", []:
                return (self.backend,)
        step = " ".join((name, *words))
        raise InputError(f"{step!r} is no step; help(lpaikit.native.run) lists them")


def damaged(binary: bytes, how: str = "") -> bytes:
    if how == "half":
        return binary[: len(binary) // 2]
    if how == "text":
        return b"Not a binary. " * 100
    return binary
