import json

import numpy as np
import onnx
import pytest
from onnx import numpy_helper, parser

from lpaikit import cli


@pytest.fixture
def model(tmp_path):
    """Save a graph in ONNX's text form. Each keyword is a weight: an array, or a shape."""
    chance = np.random.default_rng(0)

    def save(text, opsets='"" : 17', ir=8, **weights):
        proto = parser.parse_model(f"<ir_version: {ir}, opset_import: [{opsets}]>\n{text}")
        for name, value in weights.items():
            if isinstance(value, tuple):
                value = np.asarray(chance.normal(0, 0.3, value), "f4")
            proto.graph.initializer.append(numpy_helper.from_array(value, name))
        onnx.save(proto, tmp_path / "model.onnx")
        return tmp_path / "model.onnx"

    return save


@pytest.fixture
def inspect(capfd):
    def run(*words):
        status = cli.main(["inspect", *map(str, words), "--json"])
        out, err = capfd.readouterr()
        assert err == ""
        report = json.loads(out)
        found = [(f["id"], f["severity"], f["key"]) for f in report.get("findings", ())]
        counts = {row["op"]: row["count"] for row in report.get("operators", ())}
        return report | {"status": status, "found": found, "counts": counts}

    return run
