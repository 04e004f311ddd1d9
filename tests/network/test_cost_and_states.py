import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from lpaikit import network

LOOP = """y = Loop(n, "", x) <body = b (int64 i, bool c, float[1, 4] p) => (bool d, float[1, 4] q) {
    d = Identity(c)  q = MatMul(p, w) }>"""
SCAN = """y = Scan(x) <num_scan_inputs = 1, body = b (float[4] p) => (float[3] q) {
    q = MatMul(p, w) }>"""


@pytest.mark.parametrize(
    ("shape", "body", "weights", "macs"),
    [
        ("1,4,10", "y = Conv(x, w)", {"w": (6, 4, 3)}, 6 * 8 * 4 * 3),
        ("1,4,9,9", "y = Conv<group=2, strides=[2,2]>(x, w)", {"w": (6, 2, 3, 3)}, 6 * 16 * 18),
        ("1,4,5", "y = ConvTranspose<group=2, strides=[2]>(x, w)", {"w": (4, 3, 2)}, 20 * 3 * 2),
        ("2,5", "y = Gemm<transB=1>(x, w)", {"w": (7, 5)}, 2 * 5 * 7),
        ("5,2", "y = Gemm<transA=1>(x, w)", {"w": (5, 7)}, 2 * 5 * 7),
        ("3,2,5", "y = MatMul(x, w)", {"w": (5, 7)}, 3 * 2 * 5 * 7),
        ("3,2,5", 'y = Einsum<equation="...j,jk->...k">(x, w)', {"w": (5, 7)}, 3 * 2 * 5 * 7),
        ("3,1,5", "y = GRU<hidden_size=4>(x, w, r)", {"w": (1, 12, 5), "r": (1, 12, 4)}, 3 * 108),
        ("3,2,5", "y = RNN<hidden_size=4>(x, w, r)", {"w": (1, 4, 5), "r": (1, 4, 4)}, 6 * 36),
        (
            "3,1,5",
            'y = LSTM<hidden_size=4, direction="bidirectional">(x, w, r)',
            {"w": (2, 16, 5), "r": (2, 16, 4)},
            3 * 2 * 4 * 4 * (5 + 4),
        ),
        ("1,4", LOOP, {"w": (4, 4), "n": np.array(5)}, 5 * 16),
        ("1,4", LOOP, {"w": (4, 4), "n": np.array(2**63 - 1)}, None),
        ("6,4", SCAN, {"w": (4, 3)}, 6 * 12),
    ],
)
def test_multiply_accumulates_match_a_count_on_paper(model, shape, body, weights, macs):
    path = model(f"g (float[{shape}] x) => (float[] y) {{ {body} }}", **weights)
    assert network.read(path).macs == macs


@pytest.mark.parametrize("form", ["QDQ", "QOperator", "dynamic"])
def test_quantising_changes_neither_count(model, tmp_path, form):
    text = """g (float[1, 2, 8] x) => (float[1, 3] y) {
        a = Conv(x, w, b)  s = Sigmoid(a)  t = Add(s, a)  f = Flatten(t)
        m = Gemm(f, u, c)  y = MatMul(m, v) }"""
    plain = network.read(model(text, w=(4, 2, 3), b=(4,), u=(24, 5), c=(5,), v=(5, 3)))
    from onnxruntime import quantization  # after lpaikit has switched its telemetry off

    class Frames:
        feeds = iter([{"x": np.ones((1, 2, 8), "f4")}])

        def get_next(self):
            return next(self.feeds, None)

    out = tmp_path / "quantised.onnx"
    if form == "dynamic":
        quantization.quantize_dynamic(plain.path, out)
    else:
        quantization.quantize_static(plain.path, out, Frames(), quantization.QuantFormat[form])
    proto = onnx.load(out)
    del proto.graph.value_info[:]
    onnx.save(proto, out)
    quantised = network.read(out)
    assert (plain.quantised, quantised.quantised) == (False, True)
    assert quantised.macs == plain.macs == 4 * 6 * 6 + 120 + 15
    assert quantised.parameters == plain.parameters == 24 + 4 + 120 + 5 + 15


A, B, C = (1, 160), (1, 1, 64), (1, 8, 2)


@pytest.mark.parametrize(
    ("inputs", "outputs", "pairs"),
    [
        ({"x": A, "h": B, "c": B}, {"y": A, "cn": B, "hn": B}, "h>hn c>cn"),
        ({"x": A, "h0": B, "c0": B}, {"y": C, "h_n": B, "c_n": B}, "h0>h_n c0>c_n"),
        ({"state": B, "input": A}, {"stateN": B, "output": A}, "state>stateN"),
        (
            {"x": A, "cache_in_0": B, "cache_in_1": B},
            {"y": A, "cache_out_1": B, "cache_out_0": B},
            "cache_in_0>cache_out_0 cache_in_1>cache_out_1",
        ),
        ({"x": A, "avg": C}, {"y": A, "new_avg": C}, "avg>new_avg"),
        ({"x": A, "past.0.key": C}, {"y": A, "present.0.key": C}, "past.0.key>present.0.key"),
        ({"x": A, "enc_in": C}, {"y": A, "enc_out": C}, "enc_in>enc_out"),
        ({"x:0": A, "lstmState:0": B}, {"y:0": A, "Identity_1:0": B}, "lstmState:0>Identity_1:0"),
        ({"input_2": A, "input_3": B}, {"activation_2": A, "stack_2": B}, "input_3>stack_2"),
        ({"x": A, "h": B}, {"y": A, "hn": C}, ""),
        ({"audio_in": A}, {"audio_out": A}, ""),
        ({"input": A}, {"output": A}, ""),
        ({"in_real": A, "in_imag": A}, {"out_real": A, "out_imag": A}, ""),
        ({"input_1": A, "input_2": A}, {"output_1": A, "output_2": A}, ""),
        ({"x": A, "speaker": B}, {"y": A, "embedding": B}, ""),
        ({"x": A, "x_lens": (1,)}, {"y": A, "x_lens_out": (1,)}, ""),
        ({"noisy_in": A, "h_in": B}, {"noisy_out": A, "h_out": B}, "h_in>h_out"),
    ],
)
def test_states_pair_by_name_and_shape(tmp_path, inputs, outputs, pairs):
    sides = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, side[name]) for name in side]
        for side in (inputs, outputs)
    ]
    node = helper.make_node("Net", list(inputs), list(outputs), domain="acme")
    onnx.save(helper.make_model(helper.make_graph([node], "g", *sides)), tmp_path / "m.onnx")
    states = network.read(tmp_path / "m.onnx").states
    assert [f"{state.input}>{state.output}" for state in states] == pairs.split()
