"""Size, time and float32 error of exports. Run: python tests/benchmarks/export.py"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import header, iuaproof, row

sys.path.insert(0, str(Path(__file__).parents[1] / "helpers"))
from export_support import hard_points, run_onnx, runtime_error
from support import ACTIVATIONS, python_function

from iuaproof import check

WAVE = ("sin(x*y)+0.5*cos(x+y)", "x=0:2,y=0:2")
CASES = [
    ("sine", "sin(2*x)+1", "x=0:5", 0.1, "sigmoid"),
    ("wave", *WAVE, 0.1, "smoothrelu"),
    ("wave", *WAVE, 0.01, "sigmoid"),
    ("wave", *WAVE, 0.01, "relu"),
]


def measure(folder, case, function, domain, delta, activation):
    certificate, network = folder / "certificate.json", folder / "network.onnx"
    options = ("--domain", domain, "--delta", delta, "--activation", activation, "--construction", "compact")
    iuaproof("certify", function, *options, "--no-confirm", "-o", certificate)
    runs = [
        iuaproof("export", certificate, "-o", network),
        iuaproof("check", certificate, "--no-confirm", "--network", network),
        iuaproof("export", certificate, "--benchmark", folder / "benchmark"),
    ]
    if failed := [run.result["reason"] for run in runs if run.result["verdict"] != "proved"]:
        return row(case, delta, activation, failed[0])
    proof, written = check(certificate, confirm=False), runs[0].result
    points = hard_points(proof, 2000).lo
    true = python_function(function, [axis.name for axis in proof.certificate.claim.domain])(*points)
    error = np.abs(run_onnx(network, points) - true).max() / delta
    size = (f"{written['neurons']:,}", written["form"], f"{written['bytes'] / 1e6:.2f}")
    return row(case, delta, activation, *size, f"{error:.2f}", *(f"{run.cpu_seconds:.1f}" for run in runs))


if __name__ == "__main__":
    header("Case", "δ", "Activation", "Neurons", "Form", "MB", "Error/δ", "`-o`", "`--network`", "`--benchmark`")
    for case in CASES:
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), *case)
    header("Activation", *ACTIVATIONS)
    row("Error/assumed", *(f"{runtime_error(name):.2f}" for name in ACTIVATIONS))
