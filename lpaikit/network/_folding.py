"""Fold constants and work out shapes, in one pass over the nodes.

ONNX's reference evaluator computes each constant, and its shape inference each type. ONNX
Runtime's optimiser is not used: it also fuses and expands operators, so the result would not be
the reader's graph, and it refuses a model with an operator that it does not know.
"""

import math
from collections import ChainMap
from collections.abc import Iterable, Iterator
from itertools import count

import numpy as np
import onnx
from onnx import GraphProto, ModelProto, NodeProto, TensorProto, TypeProto, numpy_helper
from onnx.reference import ReferenceEvaluator

from lpaikit.errors import InputError
from lpaikit.network._graph import (
    CANNOT_RUN,
    all_graphs,
    all_nodes,
    attribute,
    dimensions,
    fixed_shape,
    is_standard,
    runnable_subgraphs,
    subgraphs,
    type_of,
)
from lpaikit.network._session import session

_MOST_FOLDED_ELEMENTS = 2**24
_MOST_SHAPE_ELEMENTS = 64  # a longer constant is data, which shape inference does not read
# Quantised weights stay quantised, and what is random is not constant.
_NEVER_FOLDED = ("QuantizeLinear", "DequantizeLinear", "Random", "Bernoulli", "Multinomial")


def fold(model: ModelProto, *, strict: bool) -> None:
    """Rewrite the model in place. With ``strict``, a shape that a node cannot take is an error."""
    opsets = {entry.domain: entry.version for entry in model.opset_import}
    if "ai.onnx" in opsets:
        opsets[""] = opsets.pop("ai.onnx")
    scope = _Scope(opsets, count(), ChainMap(), ChainMap())
    scope.fold(model.graph)
    if strict and scope.misfit:
        raise InputError(f"the input shapes do not fit {scope.misfit}")


class _Scope:
    """The types and constants that the nodes of one graph can see."""

    def __init__(
        self,
        opsets: dict[str, int],
        serial: Iterator[int],
        types: ChainMap[str, TypeProto],
        constants: ChainMap[str, TensorProto],
    ) -> None:
        self.opsets, self.serial = opsets, serial
        self.types, self.constants = types.new_child(), constants.new_child()
        self.declared: dict[str, TypeProto] = {}
        self.misfit = ""

    def fold(self, graph: GraphProto) -> None:
        self.types.update({value.name: value.type for value in graph.input})
        nodes = _needed(list(self._remaining(graph)), graph)
        used = _names_read(nodes) | {value.name for value in graph.output}
        constants = [each for name, each in self.constants.maps[0].items() if name in used]
        for value in graph.output:
            value.type.CopyFrom(self.types.get(value.name, value.type))
        inner = {name for node in nodes for name in node.output} - {v.name for v in graph.output}
        types = [
            onnx.helper.make_value_info(n, self.types[n]) for n in sorted(inner & {*self.types})
        ]
        for field, new in (
            (graph.node, nodes),
            (graph.initializer, constants),
            (graph.value_info, types),
        ):
            del field[:]
            field.extend(new)

    def _remaining(self, graph: GraphProto) -> Iterator[NodeProto]:
        """The nodes that do not fold. An If whose condition is known becomes its branch."""
        self.declared |= {value.name: value.type for value in (*graph.value_info, *graph.output)}
        self._remember(graph.initializer)
        for node in graph.node:
            if is_standard(node, "If") and node.input[0] in self.constants:
                yield from self._remaining(self._branch_taken(node))
                continue
            self._infer(node)
            if values := self._evaluate(node):
                self._remember(map(numpy_helper.from_array, values, node.output))
            elif is_standard(node, "Cast") and self._keeps_its_type(node):
                yield onnx.helper.make_node("Identity", node.input, node.output)
            else:
                yield node

    def _keeps_its_type(self, cast: NodeProto) -> bool:
        before = self.types.get(cast.input[0], TypeProto()).tensor_type.elem_type
        return bool(before == attribute(cast, "to"))

    def _remember(self, constants: Iterable[TensorProto]) -> None:
        for constant in constants:
            self.constants[constant.name], self.types[constant.name] = constant, type_of(constant)

    def _branch_taken(self, node: NodeProto) -> GraphProto:
        taken = numpy_helper.to_array(self.constants[node.input[0]]).all()
        branch: GraphProto = attribute(node, "then_branch" if taken else "else_branch")
        _rename(branch, f"/{next(self.serial)}")  # two branches may use the same names
        for inside, outside in zip(branch.output, node.output, strict=True):
            branch.node.append(onnx.helper.make_node("Identity", [inside.name], [outside]))
        return branch

    def _infer(self, node: NodeProto) -> None:
        found = self._infer_control_flow(node) if subgraphs(node) else self._infer_operator(node)
        for name in filter(None, node.output):
            # The file's own word counts only where inference knows less.
            known = [kind for kind in (found.get(name), self.declared.get(name)) if kind]
            if known:
                self.types[name] = max(known, key=_certainty)

    def _infer_operator(self, node: NodeProto) -> dict[str, TypeProto]:
        names = list(filter(None, node.input))
        if not all(name in self.types for name in names):
            return {}
        if node.domain == "com.microsoft":
            return _types_from_runtime(node, {name: self.types[name] for name in names})
        if not is_standard(node):
            return {}
        constants = (self.constants[name] for name in names if name in self.constants)
        small = {c.name: c for c in constants if math.prod(c.dims) <= _MOST_SHAPE_ELEMENTS}
        try:
            found: dict[str, TypeProto] = onnx.shape_inference.infer_node_outputs(
                onnx.defs.get_schema(node.op_type, self.opsets.get("", 1)),
                node,
                {name: self.types[name] for name in names},
                small,
                opset_imports=[onnx.helper.make_opsetid(*pair) for pair in self.opsets.items()],
            )
        except (onnx.defs.SchemaError, onnx.checker.ValidationError):
            return {}
        except onnx.shape_inference.InferenceError as error:
            self._misfit(node, str(error))
            return {}
        for kind in found.values():
            if any(axis.dim_value < 0 for axis in kind.tensor_type.shape.dim):
                self._misfit(node, "its input is too short")
        return found

    def _misfit(self, node: NodeProto, reason: str) -> None:
        fixed = all(fixed_shape(self.types[name]) is not None for name in node.input if name)
        if fixed and not self.misfit:
            self.misfit = f"the {node.op_type} node {node.name or node.output[0]!r}: {reason}"

    def _infer_control_flow(self, node: NodeProto) -> dict[str, TypeProto]:
        if is_standard(node, "Loop", "Scan"):
            self._type_body_inputs(node)
        for graph in subgraphs(node):
            scope = _Scope(self.opsets, self.serial, self.types, self.constants)
            scope.fold(graph)
            if scope.misfit:
                graph.doc_string = CANNOT_RUN
        if is_standard(node, "If") and len(possible := runnable_subgraphs(node)) == 1:
            return dict(zip(node.output, (value.type for value in possible[0].output), strict=True))
        # Such a node is inferred as a graph, whose inputs are all that it reads from outside.
        outside = sorted(_names_read([node]) & {*self.types})
        graph = onnx.helper.make_graph(
            [node], "node", [onnx.helper.make_value_info(n, self.types[n]) for n in outside], []
        )
        opsets = [onnx.helper.make_opsetid(*pair) for pair in self.opsets.items()]
        model = onnx.shape_inference.infer_shapes(
            onnx.helper.make_model(graph, opset_imports=opsets)
        )
        return {value.name: value.type for value in model.graph.value_info}

    def _type_body_inputs(self, node: NodeProto) -> None:
        """A body often leaves open the shapes of the values that it carries round."""
        body: GraphProto = attribute(node, "body")
        carried = len(node.input) - attribute(node, "num_scan_inputs", 0)
        for name, value in zip(node.input[:carried], body.input, strict=False):
            if name in self.types and dimensions(value.type) is None:
                value.type.CopyFrom(self.types[name])

    def _evaluate(self, node: NodeProto) -> list[np.ndarray]:
        """The node's outputs, if they are the same in every inference."""
        if not is_standard(node) or subgraphs(node) or node.op_type.startswith(_NEVER_FOLDED):
            return []
        names = list(filter(None, node.input))
        shapes = (fixed_shape(self.types.get(name)) or () for name in node.output)
        if any(math.prod(shape) > _MOST_FOLDED_ELEMENTS for shape in shapes):
            return []
        if node.op_type in ("Shape", "Size"):
            shape = fixed_shape(self.types.get(names[0]))
            if shape is None:
                return []
            feeds = {names[0]: np.broadcast_to(np.uint8(0), shape)}
        elif all(name in self.constants for name in names):
            feeds = {name: numpy_helper.to_array(self.constants[name]) for name in names}
        else:
            return []
        # Given a bare node, the evaluator takes its newest version, whatever the opset.
        inputs = [onnx.ValueInfoProto(name=name) for name in feeds]
        outputs = [onnx.ValueInfoProto(name=name) for name in node.output]
        graph = onnx.helper.make_graph([node], "node", inputs, outputs)
        try:
            with np.errstate(all="ignore"):
                values = ReferenceEvaluator(graph, opsets=self.opsets).run(None, feeds)
        except Exception:  # the evaluator has no error type of its own; the node just stays
            return []
        tensors = all(isinstance(value, np.ndarray | np.generic) for value in values)
        return [np.asarray(value) for value in values] if tensors else []


def _certainty(kind: TypeProto) -> tuple[bool, int, int]:
    axes = dimensions(kind)
    fixed = sum(isinstance(size, int) for size in axes or ())
    return axes is not None, fixed, sum(size != "?" for size in axes or ())


def _types_from_runtime(node: NodeProto, inputs: dict[str, TypeProto]) -> dict[str, TypeProto]:
    """Only ONNX Runtime knows its own operators, such as those that its quantiser writes."""
    graph = onnx.helper.make_graph(
        [node],
        "node",
        [onnx.helper.make_value_info(name, kind) for name, kind in inputs.items()],
        [onnx.ValueInfoProto(name=name) for name in node.output if name],
    )
    opsets = [onnx.helper.make_opsetid(node.domain, 1)]
    try:
        outputs = session(onnx.helper.make_model(graph, opset_imports=opsets)).get_outputs()
    except InputError:
        return {}
    return {
        value.name: onnx.helper.make_tensor_type_proto(
            TensorProto.DataType.Value(value.type.removeprefix("tensor(").rstrip(")").upper()),
            value.shape or None,  # it gives [] for a shape that it does not know
        )
        for value in outputs
    }


def _names_read(nodes: Iterable[NodeProto]) -> set[str]:
    everywhere = list(all_nodes(nodes))
    returned = (value for node in everywhere for g in subgraphs(node) for value in g.output)
    return {name for node in everywhere for name in node.input} | {v.name for v in returned}


def _needed(nodes: list[NodeProto], graph: GraphProto) -> list[NodeProto]:
    wanted, kept = {value.name for value in graph.output}, []
    for node in reversed(nodes):
        if wanted.intersection(filter(None, node.output)):
            wanted |= _names_read([node])
            kept.append(node)
    return kept[::-1]


def _rename(branch: GraphProto, suffix: str) -> None:
    """Add a suffix to each name that the branch itself defines."""
    own = {name for node in branch.node for name in node.output if name}
    own |= {constant.name for constant in branch.initializer}
    for graph in all_graphs(branch):
        for named in (*graph.initializer, *graph.value_info, *graph.output):
            named.name += suffix if named.name in own else ""
        for node in graph.node:
            node.name += suffix if node.name else ""
            for names in (node.input, node.output):
                names[:] = [name + suffix if name in own else name for name in names]
