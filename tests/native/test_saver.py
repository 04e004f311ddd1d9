"""The trace check on what the real Saver writes during the test."""

import os
import subprocess
import sys

import pytest

from lpaikit import native, trace

LOAD = ["QnnBackend_create", "QnnContext_createFromBinary"]
RUN = ["QnnGraph_retrieve kws", "QnnGraph_finalize", "QnnGraph_execute"]
FREE = ["QnnContext_free", "QnnBackend_free"]
HEALTHY = [*LOAD, *RUN, *FREE]


def faults(text, backend="lpai"):
    """Each finding's rule, and the call on the line that it names."""
    lines = text.splitlines()
    return [
        (finding.id, lines[finding.line - 1].partition("interface.")[2].partition("(")[0])
        for finding in trace.check_text(text, backend).findings
        if finding.severity != "note"
    ]


@pytest.fixture(scope="module")
def healthy(binary):
    return native.capture(HEALTHY, binary)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (HEALTHY, []),
        (HEALTHY * 2, []),
        ([*LOAD, *RUN, "QnnContext_free", "QnnContext_createFromBinary", *RUN, *FREE], []),
        ([*LOAD, *RUN, "QnnGraph_retrieve kws", "QnnGraph_execute", *FREE], []),
        ([*LOAD, *RUN, *reversed(FREE)], [("teardown_order", "backendFree")]),
        (
            [*LOAD, *RUN],
            [("resource_leak", "contextCreateFromBinary"), ("resource_leak", "backendCreate")],
        ),
        (
            [*LOAD, *RUN, "QnnTensor_createGraphTensor", *FREE],
            [("context_immutable", "tensorCreateGraphTensor")],
        ),
        ([*LOAD, "QnnGraph_create new", *FREE], [("context_immutable", "graphCreate")]),
        (
            [*LOAD, *RUN, "QnnGraph_retrieve 2nd.graph/x", "QnnGraph_execute", *FREE],
            [("execute_before_finalize", "graphExecute")],
        ),
    ],
)
def test_real_captures(binary, steps, expected):
    assert faults(native.capture(steps, binary)) == expected


def test_htp_needs_no_finalize_after_retrieve_but_does_for_a_new_graph(binary):
    text = native.capture([step for step in HEALTHY if step != "QnnGraph_finalize"], binary)
    assert faults(text) == [("execute_before_finalize", "graphExecute")]
    assert faults(text, "htp") == []
    new = ["QnnBackend_create", "QnnContext_create", "QnnGraph_create kws", "QnnGraph_execute"]
    assert faults(native.capture([*new, *FREE], binary), "htp") == faults(text)


def test_saver_leaves_out_calls_on_freed_handles(binary, healthy):
    """The reason for the last entry of trace.UNCHECKED."""
    late = ["QnnGraph_execute", "QnnGraph_retrieve kws", "QnnContext_free", "QnnBackend_free"]
    assert native.capture([*HEALTHY, *late], binary) == healthy


@pytest.mark.parametrize(
    ("call", "rule"), [("graphExecute", "use_after_free"), ("contextFree", "teardown_order")]
)
def test_such_calls_are_found_once_they_are_put_back(healthy, call, rule):
    lines = healthy.splitlines()
    again = next(line for line in lines if f"interface.{call}(" in line)
    lines.insert(next(n for n, line in enumerate(lines) if ".backendFree(" in line), again)
    assert faults("\n".join(lines)) == [(rule, call)]


def test_a_capture_cut_anywhere_is_truncated_and_nothing_else(healthy):
    start, end = healthy.index("int main"), healthy.rindex("return")
    for length in range(start, end, 7):
        report = trace.check_text(healthy[:length])
        assert [finding.id for finding in report.findings] == ["trace_truncated"], length


ONNX_RUNTIME = """
import sys, numpy, onnxruntime as ort, onnxruntime_qnn as qnn
from onnx import helper, numpy_helper

kind, saver = numpy.dtype(sys.argv[1]), sys.argv[2:]
values = {"w": numpy.ones((40, 12), "uint8"), "s": numpy.float32(0.1)}
values |= {"z": kind.type(0), "wz": numpy.uint8(0)}
nodes = [
    helper.make_node("DequantizeLinear", ["features", "s", "z"], ["x"]),
    helper.make_node("DequantizeLinear", ["w", "s", "wz"], ["weights"]),
    helper.make_node("MatMul", ["x", "weights"], ["y"]),
    helper.make_node("QuantizeLinear", ["y", "s", "z"], ["scores"]),
]
ends = [
    [helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(kind), [1, size])]
    for name, size in (("features", 40), ("scores", 12))
]
constants = [numpy_helper.from_array(value, name) for name, value in values.items()]
graph = helper.make_graph(nodes, "kws", *ends, constants)
model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)
open("kws.onnx", "wb").write(model.SerializeToString())

ort.register_execution_provider_library(qnn.EP_NAME, qnn.get_library_path())
options = ort.SessionOptions()
settings = {"backend_path": qnn.get_qnn_htp_path(), "offload_graph_io_quantization": "0"}
if saver:
    settings["qnn_saver_path"] = saver[0]
else:
    options.add_session_config_entry("ep.context_enable", "1")
    options.add_session_config_entry("ep.context_embed_mode", "0")
devices = [device for device in ort.get_ep_devices() if device.ep_name == qnn.EP_NAME]
options.add_provider_for_devices(devices, settings)
ort.InferenceSession("kws.onnx", options).run(None, {"features": numpy.ones((1, 40), kind)})
"""


def onnx_runtime(folder, *arguments):
    offline = os.environ | {"ORT_DISABLE_TELEMETRY": "1"}
    words = [sys.executable, "-c", ONNX_RUNTIME, *arguments]
    subprocess.run(words, cwd=folder, env=offline, check=True, capture_output=True, timeout=120)


def test_a_capture_of_onnx_runtime(extra, command, tmp_path):
    onnx_runtime(tmp_path, "uint8", native.library("Saver"))
    report = command("trace", tmp_path / "saver_output/saver_output.c")
    assert (report["status"], report["ids"], report["truncated"]) == (0, [], False)
    assert {"logCreate", "deviceCreate", "deviceFree"} <= report["unmodelled"].keys()
    assert not any(call.startswith(("graph", "context")) for call in report["unmodelled"])


def test_a_16_bit_binary_from_onnx_runtime(extra, tmp_path):
    onnx_runtime(tmp_path, "uint16")
    (graph,) = native.inspect(tmp_path / "kws_qnn.bin").graphs
    assert (graph.inputs[0].data_type, graph.inputs[0].bytes) == ("ufixed16", 80)


def test_the_lesson_stores_none_of_saver_s_text(healthy, lessons):
    outputs = [o for cell in lessons["16_real_runtime"].cells for o in cell.get("outputs", [])]
    stored = "\n".join(o.get("text") or "\n".join(o.data.values()) for o in outputs)
    lines = [line.strip() for line in healthy.splitlines()]
    assert "teardown_order" in stored
    assert [line for line in lines if len(line) > 12 and line in stored] == []
