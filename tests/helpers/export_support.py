"""Running exports in other people's tools."""

import csv
import re
import warnings
from fractions import Fraction

import numpy as np
import pytest
from support import activation_function

from iuaproof.formats.onnx import write as onnx_write
from iuaproof.kernel import activation
from iuaproof.kernel.interval import point
from iuaproof.kernel.network import Layer, Network
from iuaproof.kernel.precision import FLOAT32


def tool(name):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Marabou regrets that TensorFlow is absent
        return pytest.importorskip(name, reason=f"{name} is not installed; it may have no wheel for this platform")


def run_onnx(model, points, optimise=True):
    """A file or its bytes in onnxruntime: inputs × points gives outputs × points."""
    runtime = tool("onnxruntime")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    if not optimise:
        options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = runtime.InferenceSession(model if isinstance(model, bytes) else str(model), options)
    rows = np.ascontiguousarray(np.asarray(points).T, float if "double" in session.get_inputs()[0].type else "f4")
    batches = [session.run(None, {"X": rows[i : i + 256]})[0] for i in range(0, len(rows), 256)]
    return np.vstack(batches).T.astype(float)


def hard_points(result, count, seed=0):
    """float32 points of the domain: random ones, and ones on and next to each plane at which a neuron switches."""
    rng, layer, columns = np.random.default_rng(seed), result.network.layers[0], []
    units = np.flatnonzero(np.diff(layer.starts) == 1)
    for j, axis in enumerate(result.certificate.claim.network()[0]):
        lo, hi = np.float32(float(axis.lo)), np.float32(float(axis.hi))
        lo = np.nextafter(lo, hi) if float(lo) < float(axis.lo) else lo
        hi = np.nextafter(hi, lo) if float(hi) > float(axis.hi) else hi
        x = rng.uniform(lo, hi, count)
        if layer.activation and len(mine := units[layer.sources[layer.starts[units]] == j]):
            unit = rng.choice(mine, count)
            argument = np.where(rng.random(count) < 0.5, 0, rng.normal(0, 3, count))
            x = np.where(rng.random(count) < 0.8, (argument - layer.bias[unit]) / layer.weights[layer.starts[unit]], x)
        x = x.astype(np.float32)
        x += np.spacing(x) * rng.integers(-2, 3, count).astype(np.float32)
        columns.append(np.clip([*x, lo, hi], lo, hi))
    return point(np.array(columns, float))


def answers(folder):
    with open(folder / "answers.csv", newline="") as file:
        return list(csv.DictReader(file))


def marabou(folder, row, seconds=20):
    solver = tool("maraboupy.Marabou")
    options = solver.createOptions(verbosity=0, timeoutInSeconds=seconds)
    network = solver.read_onnx(str(folder / row["onnx"]))
    return network.solve(propertyFilename=str(folder / row["vnnlib"]), verbose=False, options=options)[0]


def cvc5(script, seconds=20, options=()):
    """What cvc5 prints, reading nothing but standard SMT-LIB 2.6."""
    api = tool("cvc5")
    solver = api.Solver(api.TermManager())
    solver.setOption("strict-parsing", "true")
    solver.setOption("tlimit-per", str(1000 * seconds))
    for name, value in options:
        solver.setOption(name, value)
    parser, printed = api.InputParser(solver), ""
    parser.setStringInput(api.InputLanguage.SMT_LIB_2_6, script, "script")
    while not (command := parser.nextCommand()).isNull():
        printed += command.invoke(solver, parser.getSymbolManager())
    return printed.strip()


def runtime_error(name, precision=FLOAT32):
    """The largest error of onnxruntime's activation, as a share of the error that the kernel assumes."""
    rng = np.random.default_rng(0)
    sizes = np.concatenate([[0], 10 ** rng.uniform(-40, 36, 10_000), rng.uniform(0, 20, 20_000)])
    z = np.concatenate([sizes, -sizes]).astype(precision.dtype).astype(float)
    unit = Layer(np.arange(2), np.zeros(1, int), np.ones(1), np.zeros(1), activation.activation_function(name))
    found = run_onnx(onnx_write.model(Network(1, (unit,), (1,)), "gather", precision).SerializeToString(), [z])[0]
    with np.errstate(over="ignore"):
        true = activation_function(name)(z)
    return (np.abs(found - true) / np.maximum(1, np.abs(true))).max() / float(precision.runtime_error)


def rocq_rows(claim):
    """(whether it is a neuron, bias, {source: weight}) for each row of Claim.v."""

    def number(text):
        return Fraction(text.replace(" # ", "/"))

    rows = re.findall(r"Row (Neuron|Affine) \((.*?)\) \[(.*?)\]", claim)
    terms = (re.findall(r"\((\d+)%N, (.*?)\)", text) for _, _, text in rows)
    return [
        (kind == "Neuron", number(bias), {int(i): number(w) for i, w in own})
        for (kind, bias, _), own in zip(rows, terms, strict=True)
    ]
