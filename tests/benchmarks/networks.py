"""`verify` on exported networks, and `certify` on public ONNX networks. Prints Markdown tables."""

import tempfile
from pathlib import Path

from harness import DATA, header, iuaproof, row

SINE, WAVE = ("sin(2*x)+1", "x=0:5"), ("sin(x*y)+cos(x+y)/2", "x=-2:2,y=-2:2")
EXPORTS = [
    *((SINE, delta, construction, "sigmoid") for delta in (0.1, 0.01) for construction in ("shallow", "compact")),
    (SINE, 0.01, "compact", "relu"),
    (SINE, 0.01, "shallow", "smoothrelu"),
    (WAVE, 0.4, "compact", "sigmoid"),
    (WAVE, 0.1, "compact", "sigmoid"),
]
NETWORKS = [
    ("controller_single_pendulum", "x1=1:1.175,x2=0:0.2", "1%"),
    ("controller_single_pendulum", "x1=-1.2:1.2,x2=-1:1", "1%"),
    ("arch_cartpole_tanh", "x1=-0.1:0.1,x2=-0.05:0.05,x3=-0.1:0.1,x4=-0.05:0.05", "5%"),
    ("controllerTora", "x1=0.6:0.7,x2=-0.7:-0.6,x3=-0.4:-0.3,x4=0.5:0.6", "5%"),
    ("cartpole", "cartpole_case_unsafe_0.vnnlib", "5%"),
    ("ACASXU_run2a_1_1_batch_2000", "prop_3.vnnlib", "10%"),
]


def exports(folder):
    header("f", "δ", "construction", "activation", "neurons", "verdict", "families and boxes", "CPU s")
    certificate, network = folder / "c.json", folder / "n.onnx"
    for (function, domain), delta, construction, activation in EXPORTS:
        problem = ["--domain", domain, "--delta", delta]
        options = ["--construction", construction, "--activation", activation, "--no-confirm", "-o", certificate]
        network.unlink(missing_ok=True)
        if iuaproof("certify", function, *problem, *options).result["verdict"] == "proved":
            iuaproof("export", certificate, "-o", network)
        run = iuaproof("verify", network, "--function", function, *problem)
        found = run.result
        cells = f"{found.get('neurons', 0):,}", found["verdict"], f"{found.get('search', {}).get('boxes', 0):,}"
        row(f"`{function}`", delta, construction, activation, *cells, f"{run.cpu_seconds:.1f}")


def networks():
    header("network", "domain", "δ", "verdict", "neurons", "CPU s")
    for name, domain, delta in NETWORKS:
        given = DATA / "onnx" / domain if domain.endswith(".vnnlib") else domain
        path = DATA / "onnx" / f"{name}.onnx"
        run = iuaproof("certify", path, "--domain", given, "--delta", delta, "--output", 0, timeout=100)
        row(name, f"`{domain}`", delta, run.result["verdict"], run.result.get("neurons", ""), f"{run.cpu_seconds:.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        exports(Path(scratch))
    if DATA.exists():
        networks()
