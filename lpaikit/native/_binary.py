"""What the System library says about a context binary. Runs in the child."""

import math
import mmap
from ctypes import POINTER, addressof, byref, c_char, c_void_p
from ctypes import c_uint32 as u32
from ctypes import c_uint64 as u64
from dataclasses import dataclass
from pathlib import Path

from lpaikit.native import _abi

#: The IDs that real libraries reported. LPAI's is not established.
BACKEND_NAMES = {0: "System", 2: "Saver", 4: "GPU", 6: "HTP", 9: "IR"}
# A data type's high byte is its kind, and its low byte spells the bits: 0x416 is ufixed16.
_KINDS = {0: "int", 1: "uint", 2: "float", 3: "sfixed", 4: "ufixed", 5: "bool"}
_BITS = {0x08: 8, 0x16: 16, 0x32: 32, 0x64: 64}


@dataclass(frozen=True)
class Tensor:
    """An input or output. ``bytes`` is None for a data type whose size lpaikit does not know."""

    name: str
    data_type: str
    dimensions: tuple[int, ...]
    bytes: int | None
    scale: float | None
    offset: int | None


@dataclass(frozen=True)
class Graph:
    """A graph, under the name that ``QnnGraph_retrieve`` wants."""

    name: str
    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]


@dataclass(frozen=True)
class Binary:
    """A context binary. ``backend`` is None for an ID that lpaikit cannot name."""

    backend: str | None
    backend_id: int
    sdk_build: str
    graphs: tuple[Graph, ...]


def describe(library: Path, path: Path) -> Binary:
    system, handle = _abi.Interface(library, _abi.SYSTEM), c_void_p()
    system.must("QnnSystemContext_create", byref(handle))
    info = read_info(system, handle, path)
    graphs = []
    for index in range(info.graph_count):
        graph = info.graphs[index]
        _abi.require_version(path, "the graph info", graph.version, 1, 2, 3)
        inputs = tuple(_tensor(path, graph.inputs[i]) for i in range(graph.input_count))
        outputs = tuple(_tensor(path, graph.outputs[i]) for i in range(graph.output_count))
        graphs.append(Graph(_abi.text(graph.name), inputs, outputs))
    backend, build = info.backend_id, _abi.text(info.build)
    system("QnnSystemContext_free", handle)
    return Binary(BACKEND_NAMES.get(backend), backend, build, tuple(graphs))


def read_info(
    system: _abi.Interface, handle: c_void_p, path: Path
) -> _abi.BinaryInfo | _abi.EarlyBinaryInfo:
    """The binary's description, which lives as long as the system context ``handle``."""
    size = path.stat().st_size
    if not size:
        raise _abi.failure("context_binary_corrupt", path, "the file is empty")
    with path.open("rb") as file:  # mapped, as a binary can be larger than the memory
        data = (c_char * size).from_buffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    found = POINTER(u32)()  # every version begins with its number
    call = "QnnSystemContext_getBinaryInfo"
    if code := system(call, handle, data, u64(size), byref(found), byref(u64())):
        message = f"its {size:,} bytes are cut short, damaged or no context binary"
        raise _abi.failure("context_binary_corrupt", path, f"{message}: {call} returned {code}")
    version = found.contents.value
    _abi.require_version(path, "the binary info", version, 1, 2, 3)
    layout = _abi.BinaryInfo if version == 3 else _abi.EarlyBinaryInfo
    info = layout.from_address(addressof(found.contents))
    info.source = data  # the description may point into the file
    return info


def _tensor(path: Path, tensor: _abi.Tensor) -> Tensor:
    _abi.require_version(path, "the tensor", tensor.version, 1, 2)
    dimensions = tuple(tensor.dimensions[: tensor.rank])
    kind, bits = _KINDS.get(tensor.data_type >> 8), _BITS.get(tensor.data_type & 0xFF)
    one_scale = (tensor.defined, tensor.encoding) == (1, 0)
    return Tensor(
        name=_abi.text(tensor.name),
        data_type=f"{kind}{bits}" if kind and bits else hex(tensor.data_type),
        dimensions=dimensions,
        bytes=math.prod(dimensions) * bits // 8 if kind and bits else None,
        scale=tensor.scale if one_scale else None,
        offset=tensor.offset if one_scale else None,
    )
