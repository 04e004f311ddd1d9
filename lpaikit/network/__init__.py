"""Your own ONNX model: what stands between it and LPAI.

This needs the ``onnx`` extra. Without it, or with a file that is no model, a function raises
:class:`~lpaikit.errors.InputError`.
"""

import os
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

from lpaikit.errors import InputError
from lpaikit.network._description import Network, Operator, State, Tensor

__all__ = ["Network", "Operator", "State", "Tensor", "read"]

os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def read(path: str | Path, input_shapes: Mapping[str, Sequence[int]] | None = None) -> Network:
    """Describe a model, with any open input shapes fixed as in ``{"input": (1, 576)}``."""
    require_extra()
    from lpaikit.network import _reading

    return _reading.read(Path(path), input_shapes or {}, {})[0]


def require_extra() -> None:
    if missing := [name for name in ("numpy", "onnx", "onnxruntime") if not find_spec(name)]:
        raise InputError(f"this needs {', '.join(missing)}: pip install 'lpaikit[onnx]'")
