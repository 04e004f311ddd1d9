"""A small quantised model, 40 features to 12 scores, and its compilation. Runs in the child."""

from ctypes import addressof, byref, c_void_p, create_string_buffer
from ctypes import c_uint32 as u32
from ctypes import c_uint64 as u64
from pathlib import Path

from lpaikit.native import _abi

INPUTS, OUTPUTS = 40, 12
FEATURES = bytes(range(0, 6 * INPUTS, 6))
WEIGHTS = bytes(index * 37 % 256 for index in range(OUTPUTS * INPUTS))
INPUT_SCALE, OUTPUT_SCALE, OFFSET = 1 / 128, 1 / 32, -128
_APP_WRITE, _APP_READ, _STATIC, _UFIXED8 = 0, 1, 4, 0x408


def reference_scores() -> tuple[int, ...]:
    """What the example should give: the same sums in floating point, rounded once."""
    features = [(code + OFFSET) * INPUT_SCALE for code in FEATURES]
    weights = [(code + OFFSET) * INPUT_SCALE for code in WEIGHTS]
    rows = (weights[start : start + INPUTS] for start in range(0, len(weights), INPUTS))
    sums = (sum(x * w for x, w in zip(features, row, strict=True)) for row in rows)
    return tuple(min(255, max(0, round(total / OUTPUT_SCALE) - OFFSET)) for total in sums)


def tensor(name: bytes, use: int, scale: float, *dimensions: int) -> _abi.Tensor:
    return _abi.Tensor(
        version=2,
        name=name,
        use=use,
        data_type=_UFIXED8,
        defined=1,
        scale=scale,
        offset=OFFSET,
        rank=len(dimensions),
        dimensions=(u32 * len(dimensions))(*dimensions),
    )


def features() -> _abi.Tensor:
    return tensor(b"features", _APP_WRITE, INPUT_SCALE, 1, INPUTS)


def scores() -> _abi.Tensor:
    return tensor(b"scores", _APP_READ, OUTPUT_SCALE, 1, OUTPUTS)


def build(library: Path, names: tuple[str, ...]) -> bytes:
    """Offline prepare: build and finalize each graph, then serialise their context."""
    qnn = _abi.Interface(library).must
    backend, context = c_void_p(), c_void_p()
    qnn("QnnBackend_create", None, None, byref(backend))
    qnn("QnnContext_create", backend, None, None, byref(context))
    values = create_string_buffer(WEIGHTS, len(WEIGHTS))
    for name in names:
        graph = c_void_p()
        qnn("QnnGraph_create", context, name.encode(), None, byref(graph))
        weights = tensor(b"weights", _STATIC, INPUT_SCALE, OUTPUTS, INPUTS)
        weights.data, weights.data_size = addressof(values), len(values)
        inputs = (_abi.Tensor * 2)(features(), weights)
        outputs = (_abi.Tensor * 1)(scores())
        for entry in (*inputs, *outputs):
            qnn("QnnTensor_createGraphTensor", graph, byref(entry))
        layer = _abi.Operation(
            version=1,
            name=b"dense",
            package=b"qti.aisw",
            type=b"FullyConnected",
            input_count=len(inputs),
            inputs=inputs,
            output_count=len(outputs),
            outputs=outputs,
        )
        qnn("QnnGraph_addNode", graph, layer)
        qnn("QnnGraph_finalize", graph, None, None)
    size = u64()
    qnn("QnnContext_getBinarySize", context, byref(size))
    binary = create_string_buffer(size.value)
    qnn("QnnContext_getBinary", context, binary, size, byref(size))
    qnn("QnnContext_free", context, None)
    qnn("QnnBackend_free", backend)
    return binary.raw[: size.value]
