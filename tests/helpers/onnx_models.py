"""Small ONNX files, written in ONNX's text syntax."""

import numpy as np
import onnx
from onnx import numpy_helper

SPIKE = """
    right = Sub(x, at) left = Sub(at, x) a = Relu(right) b = Relu(left)
    away = Add(a, b) drop = Mul(away, steep) z = Sub(one, drop) y = Relu(z)
"""
SPIKE_CONSTANTS = {"at": 0.3, "steep": 1e6, "one": 1.0}
# x + x − x is x at every point, and three times as wide on an interval.
LOOSE = "twice = Add(x, x) y = Sub(twice, x)"


def write(path, body, shape=(1, 1), *, opset=18, functions="", dtype=np.float32, **constants):
    """A graph from `x` to `y`. Constants are floats of `dtype`, or integers."""
    kind = "float" if dtype == np.float32 else "double"
    model = onnx.parser.parse_model(
        f'<ir_version: 9, opset_import: ["": {opset}, "local": 1]>'
        f"g ({kind}[{','.join(map(str, shape))}] x) => ({kind}[] y) {{ {body} }} {functions}"
    )
    for name, value in constants.items():
        array = np.asarray(value)
        model.graph.initializer.append(
            numpy_helper.from_array(array.astype(dtype) if array.dtype.kind == "f" else array, name)
        )
    onnx.save(model, path)
    return path


def function(name, body, attributes=""):
    return f'<domain: "local", opset_import: ["": 18, "local": 1]> {name} {attributes} (a) => (b) {{ {body} }}'
