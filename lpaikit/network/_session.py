"""ONNX Runtime, set up to give the same numbers on every machine."""

import onnxruntime
from onnx import ModelProto

from lpaikit.errors import InputError

_IR_VERSION = 10  # every runtime that the extra allows reads it; later ones only add data types


def session(model: ModelProto) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # Optimising would swap in integer kernels, whose rounding differs between processors.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    make_loadable(model)
    try:
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, ["CPUExecutionProvider"], enable_fallback=False
        )
    except Exception as error:  # its errors share no narrower base
        raise InputError(f"ONNX Runtime cannot load the model: {one_line(error)}") from None


def make_loadable(model: ModelProto) -> None:
    """ONNX stamps a new model with an IR version that ONNX Runtime may not know yet."""
    model.ir_version = min(model.ir_version, _IR_VERSION)


def one_line(error: Exception) -> str:
    return " ".join(str(error).split())
