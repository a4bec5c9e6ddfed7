"""Times `reduce` on public DIMACS files and `range` on public networks.

python tests/benchmarks/hardness.py [reduce] [range] [acas]
"""

import sys

from harness import DATA, header, iuaproof, row

SATISFIABLE = {
    "aim-50-1_6-no-1": False,
    "aim-50-1_6-yes1-1": True,
    "dubois20": False,
    "hole6": False,
    "ii8a1": True,
    "jnh1": True,
    "pret60_25": False,
    "uf20-01": True,
    "uf50-01": True,
    "uuf50-01": False,
}
# Network, box, and the range of output 0 that float sampling finds.
NETWORKS = {
    "pendulum": ("controller_single_pendulum", "a=1:1.175,b=0:0.2", -0.7674689, -0.5439869),
    "TORA": ("controllerTora", "a=0.6:0.7,b=-0.7:-0.6,c=-0.4:-0.3,d=0.5:0.6", 9.821287, 10.24821),
    "cartpole, box 0": ("cartpole", "cartpole_case_unsafe_0.vnnlib", 2.57102, 4.283232),
    "cartpole, box 36": ("cartpole", "cartpole_case_unsafe_36.vnnlib", 4.989948, 5.000338),
    "tllBench": ("tllBench_n=2_N=M=8_m=1_instance_0_0", "property_N=8_0.vnnlib", -6.230499, 2.268424),
    "cartpole, tanh": ("arch_cartpole_tanh", "a=-0.1:0.1,b=-0.05:0.05,c=-0.1:0.1,d=-0.05:0.05", -0.9815657, 0.9850252),
}
ACAS = {
    "ACAS Xu 1_1, property 3": ("ACASXU_run2a_1_1_batch_2000", "prop_3.vnnlib", 0.12057, 0.1606381),
    "ACAS Xu 1_1, property 4": ("ACASXU_run2a_1_1_batch_2000", "prop_4.vnnlib", 0.1575686, 0.2640259),
    "ACAS Xu 1_7, property 3": ("ACASXU_run2a_1_7_batch_2000", "prop_3.vnnlib", -0.02033105, -0.02030202),
    "ACAS Xu 1_7, property 4": ("ACASXU_run2a_1_7_batch_2000", "prop_4.vnnlib", -0.01938715, -0.01770461),
}


def reductions():
    header("file", "answer", "as published", "inputs", "neurons", "weights", "CPU s", "wall s")
    for name, published in SATISFIABLE.items():
        run = iuaproof("reduce", DATA / "dimacs" / f"{name}.cnf", "--delta", "0.25", timeout=120)
        found = run.result
        agrees = "yes" if found.get("satisfiable") == published else "NO"
        sizes = (found.get(key) for key in ("inputs", "neurons", "precision"))
        row(name, found.get("answer", found["verdict"]), agrees, *sizes, f"{run.cpu_seconds:.1f}", f"{run.seconds:.1f}")


def ranges(cases):
    header("network", "verdict", "bounds", "holds the sample", "farthest end, in δ", "cells", "CPU s", "wall s")
    for name, (network, box, least, most) in cases.items():
        domain = DATA / "onnx" / box if box.endswith(".vnnlib") else box
        path = DATA / "onnx" / f"{network}.onnx"
        run = iuaproof("range", path, "--domain", domain, "--output", 0, "--delta", "1%", timeout=240)
        found, cells = run.result, ["", "", "", ""]
        if found["verdict"] == "proved":
            ((lo, hi),), digits = found["bounds"], 1e-6 * max(abs(least), abs(most))  # the samples have 7 digits
            holds = "yes" if lo <= least + digits and most - digits <= hi else "NO"
            distance = max(least - lo, hi - most) / found["delta"]
            cells = [f"[{lo:.7g}, {hi:.7g}]", holds, f"{distance:.2f}", f"{found['cells']:,}"]
        row(name, found["verdict"], *cells, f"{run.cpu_seconds:.1f}", f"{run.seconds:.1f}")


if __name__ == "__main__":
    if not DATA.is_dir():
        sys.exit(f"the public data files are not in {DATA}")
    parts = {"reduce": reductions, "range": lambda: ranges(NETWORKS), "acas": lambda: ranges(ACAS)}
    for part in sys.argv[1:] or parts:
        parts[part]()
