"""Times each reader, alone and within `range` through the API and the command, in CPU seconds.

python tests/benchmarks/readers.py [NAME ...]

Each domain is small and δ is large, so that the proof takes few cells and the time is that of taking the input in.
"""

import sys
import tempfile
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import sympy
from harness import header, row
from harness import iuaproof as command
from onnx import TensorProto, helper, numpy_helper, save

import iuaproof
from iuaproof.claims.problem import read_domain, read_source
from iuaproof.formats.onnx.read import onnx_function

BOX = "x1..x5=0.5:0.5001"


def waves(folder, form, terms):
    """Σ sin(k·x + y)/k, in one of the forms in which a formula can be given."""
    ks, domain = range(1, terms + 1), "x=0.5:0.5001,y=0.5:0.5001"
    function = " + ".join(f"sin({k}*x + y)/{k}" for k in ks)
    if form == "FPCore":
        sums = " ".join(f"[s (+ s (/ (sin (+ (* {k} x) y)) {k}))]" for k in ks)
        path = Path(folder) / "waves.fpcore"
        path.write_text(f"(FPCore (x y) (let* ([s 0] {sums}) s))")
        function = str(path)
    elif form == "sympy":
        function = sympy.sympify(function)
    elif form == "NumPy":

        def function(x, y):
            return sum(np.sin(k * x + y) / k for k in ks)

    return function, domain, partial(read_source, function, domain)


def network(folder, activation, width, depth):
    rng, nodes, weights = np.random.default_rng(0), [], []
    for i, shape in enumerate(pairwise([5, *[width] * depth, 1])):
        weights.append(numpy_helper.from_array((rng.normal(size=shape) / shape[0] ** 0.5).astype(np.float32), f"w{i}"))
        nodes += [helper.make_node("MatMul", [f"h{i}", f"w{i}"], [f"z{i}"])]
        nodes += [helper.make_node(activation, [f"z{i}"], [f"h{i + 1}"])]
    x, y = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["N", n]) for name, n in (("h0", 5), (f"z{depth}", 1))
    )
    graph, path = helper.make_graph(nodes[:-1], "g", [x], [y], weights), Path(folder) / "net.onnx"
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)]), path)
    return str(path), BOX, partial(onnx_function, path, read_domain(BOX))


def vnnlib(folder, inputs, alternatives=1):
    """With several alternatives, each repeats the box, as some of VNN-COMP's do."""
    lows = np.random.default_rng(0).random(inputs).tolist()
    bounds = [f"({op} X_{i} {lo + step})" for i, lo in enumerate(lows) for op, step in ((">=", 0), ("<=", 0.01))]
    lines = [*(f"(declare-const X_{i} Real)" for i in range(inputs)), "(declare-const Y_0 Real)"]
    if alternatives == 1:
        lines += [f"(assert {bound})" for bound in bounds]
    else:
        lines += ["(assert (or", *(f"(and {' '.join(bounds)} (<= Y_0 {k}))" for k in range(alternatives)), "))"]
    path = Path(folder) / "box.vnnlib"
    path.write_text("\n".join(lines))
    return f"sum(X_[i], i=0..{inputs - 1})/{inputs}", str(path), partial(read_domain, str(path))


FORMS = "Formula", "FPCore", "sympy", "NumPy"
CASES = {
    **{f"{form}, {terms} terms": (waves, form, terms) for form in FORMS for terms in (20, 200)},
    "ONNX, Relu, 112 weights": (network, "Relu", 8, 2),
    "ONNX, Relu, 4,480 weights": (network, "Relu", 64, 2),
    "ONNX, Relu, 43,920 weights": (network, "Relu", 120, 4),
    "ONNX, Gelu, 4,480 weights": (network, "Gelu", 64, 2),
    "ONNX, Gelu, 43,920 weights": (network, "Gelu", 120, 4),
    "VNN-LIB, 5 inputs": (vnnlib, 5),
    "VNN-LIB, 784 inputs": (vnnlib, 784),
    "VNN-LIB, 7,840 inputs": (vnnlib, 7840),
    "VNN-LIB, 784 inputs in 100 alternatives": (vnnlib, 784, 100),
}


def timed(work):
    start = time.process_time()
    result = work()
    return result, f"{time.process_time() - start:.2f}"


def main():
    header("input", "reader", "API", "command")
    with tempfile.TemporaryDirectory() as folder:
        first = network(folder, "Tanh", 2, 1), vnnlib(folder, 1), *(waves(folder, form, 2) for form in FORMS)
        for function, domain, _ in first:  # imports are not timed
            iuaproof.range(function, domain, 1, confirm=False)
        for name, (make, *sizes) in CASES.items():
            if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
                function, domain, read = make(folder, *sizes)
                result, api = timed(partial(iuaproof.range, function, domain, 1, confirm=False, time_limit=60))
                by_command = ""
                if isinstance(function, str):
                    run = command("range", function, "--domain", domain, "--delta", 1, "--no-confirm", timeout=60)
                    by_command = f"{run.cpu_seconds:.2f}, {run.result['verdict']}"
                row(name, timed(read)[1], f"{api}, {result.verdict}", by_command)


if __name__ == "__main__":
    main()
