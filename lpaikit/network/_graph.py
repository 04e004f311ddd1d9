"""Small questions about ONNX graphs and types."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import onnx
from onnx import GraphProto, NodeProto, TensorProto, TypeProto

from lpaikit.network._description import Dimensions, Tensor

Types = Mapping[str, TypeProto]
CONTROL_FLOW = ("If", "Loop", "Scan")
CANNOT_RUN = "This graph cannot run with the model's input shapes."


def is_standard(node: NodeProto, *op_types: str) -> bool:
    """Whether the node is ONNX's own and, if any are named, one of these."""
    return node.domain in ("", "ai.onnx") and (not op_types or node.op_type in op_types)


def attribute(node: NodeProto, name: str, default: Any = None) -> Any:
    found = (onnx.helper.get_attribute_value(a) for a in node.attribute if a.name == name)
    return next(found, default)


def subgraphs(node: NodeProto) -> list[GraphProto]:
    return [a.g for a in node.attribute if a.HasField("g")]


def runnable_subgraphs(node: NodeProto) -> list[GraphProto]:
    """Without a branch that folding found to be meant for other shapes, such as another rate's."""
    return [g for g in subgraphs(node) if g.doc_string != CANNOT_RUN] or subgraphs(node)


def all_nodes(nodes: Iterable[NodeProto]) -> Iterator[NodeProto]:
    """These nodes, each followed by those in its branches or its body."""
    for node in nodes:
        yield node
        for graph in subgraphs(node):
            yield from all_nodes(graph.node)


def all_graphs(graph: GraphProto) -> list[GraphProto]:
    return [graph, *(inner for node in all_nodes(graph.node) for inner in subgraphs(node))]


def type_of(constant: TensorProto) -> TypeProto:
    return onnx.helper.make_tensor_type_proto(constant.data_type, constant.dims)


def dimensions(kind: TypeProto | None) -> Dimensions | None:
    if kind is None or not kind.tensor_type.HasField("shape"):
        return None
    return tuple(
        axis.dim_value if axis.HasField("dim_value") and axis.dim_value >= 0 else _name(axis)
        for axis in kind.tensor_type.shape.dim
    )


def _name(axis: onnx.TensorShapeProto.Dimension) -> str:
    made_up = axis.dim_param.startswith("unk__")  # by shape inference
    return "?" if made_up else str(axis.dim_param) or "?"


def fixed_shape(kind: TypeProto | None) -> tuple[int, ...] | None:
    found = dimensions(kind)
    if found is None or any(isinstance(size, str) for size in found):
        return None
    return tuple(map(int, found))


def describe(value: onnx.ValueInfoProto) -> Tensor:
    element = value.type.tensor_type.elem_type
    if element not in onnx.helper.get_all_tensor_dtypes():
        container = value.type.WhichOneof("value") or "tensor_type"
        name = "unknown" if container == "tensor_type" else container.removesuffix("_type")
        return Tensor(value.name, name, None, None)
    if element == TensorProto.STRING:
        return Tensor(value.name, "string", dimensions(value.type), None)
    dtype, shape = onnx.helper.tensor_dtype_to_np_dtype(element), fixed_shape(value.type)
    size = None if shape is None else math.prod(shape) * dtype.itemsize
    return Tensor(value.name, dtype.name, dimensions(value.type), size)
