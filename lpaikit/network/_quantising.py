"""An estimate of what quantising costs, made with ONNX Runtime's quantiser."""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx.version_converter
from onnxruntime import quantization

from lpaikit.errors import InputError
from lpaikit.network._description import Run
from lpaikit.network._graph import all_nodes, is_standard, subgraphs
from lpaikit.network._session import make_loadable, one_line

_OPSET = 21  # the first with 16-bit QuantizeLinear
_ACTIVATIONS = {8: quantization.QuantType.QUInt8, 16: quantization.QuantType.QUInt16}


class _Frames:
    """Calibration data, as the quantiser reads it."""

    def __init__(self, run: Run) -> None:
        frames = zip(*run.inputs.values(), strict=True)
        arrays = (map(np.asarray, frame) for frame in frames)  # a scalar input too
        self._feeds = (dict(zip(run.inputs, frame, strict=True)) for frame in arrays)

    def get_next(self) -> dict[str, Any] | None:
        return next(self._feeds, None)


def quantise(
    model: onnx.ModelProto,
    calibration: Run,
    out: Path,
    bits: int,
    per_channel: bool,
    keep_float: Collection[str],
) -> None:
    _refuse_branches(model.graph)
    # Left alone, the quantiser skips the operators for which it has no integer kernel.
    operators = {node.op_type for node in all_nodes(model.graph.node) if is_standard(node)}
    try:
        if any(not entry.domain and entry.version < _OPSET for entry in model.opset_import):
            model = onnx.version_converter.convert_version(model, _OPSET)
        make_loadable(model)
        _unshare_biases(model.graph)
        overrides = _recurrent_weights(model.graph, per_channel, keep_float)
        with _quiet():
            quantization.quantize_static(
                model,
                out,
                _Frames(calibration),
                op_types_to_quantize=sorted(operators - set(keep_float)),
                activation_type=_ACTIVATIONS[bits],
                per_channel=per_channel,
                extra_options={"TensorQuantOverrides": overrides},
            )
    except Exception as error:  # neither tool has an error type of its own
        raise InputError(f"ONNX Runtime cannot quantise the model: {one_line(error)}") from error


def _refuse_branches(graph: onnx.GraphProto) -> None:
    """The quantiser does not look inside them, so its estimate would flatter the model."""
    for node in graph.node:
        if subgraphs(node):
            raise InputError(
                f"the quantiser would leave all that is inside the model's {node.op_type} in "
                "float: remove that node first, as lpaikit inspect advises"
            )


def _unshare_biases(graph: onnx.GraphProto) -> None:
    """The quantiser would copy a shared bias to NAME1, NAME2, which may be other tensors' names."""
    stored = {constant.name: constant for constant in graph.initializer}
    seen = set()
    for number, node in enumerate(graph.node):
        if is_standard(node, "Conv", "ConvTranspose", "Gemm") and len(node.input) > 2:
            name = node.input[2]
            if name in seen and name in stored:
                copy = graph.initializer.add()
                copy.CopyFrom(stored[name])
                copy.name = node.input[2] = f"{name}/copy_{number}"
            seen.add(name)


def _recurrent_weights(
    graph: onnx.GraphProto, per_channel: bool, keep_float: Collection[str]
) -> dict[str, list[dict[str, object]]]:
    """The quantiser would treat these as activations, and might give them 16 bits."""
    stored = {constant.name for constant in graph.initializer}
    layers = (node for node in graph.node if is_standard(node, "RNN", "GRU", "LSTM"))
    weights = (
        name for node in layers if node.op_type not in keep_float for name in node.input[1:3]
    )
    encoding = {"quant_type": quantization.QuantType.QInt8, "symmetric": True}
    rows = {"axis": 1} if per_channel else {}
    return {name: [encoding | rows] for name in weights if name in stored}


@contextmanager
def _quiet() -> Iterator[None]:
    """The quantiser advises, through the root logger, the preparation that folding has done."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(before)
