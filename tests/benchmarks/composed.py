"""Functions of many variables under `auto`, with search, check and confirmation. Arguments pick cases by name."""

import sys
import tempfile
from pathlib import Path

from harness import header, iuaproof, row

CASES = {
    "rastrigin": ("1000 + sum(x[i]^2 - 10*cos(2*pi*x[i]), i=1..100)", "x1..x100=-5.12:5.12"),
    "sine": ("sin(sum(x[i], i=1..50))", "x1..x50=-1:1"),
    "gaussian": ("exp(-sum(x[i]^2, i=1..20)/20)", "x1..x20=-1:1"),
    "positive-product": ("prod(1 + sin(i*x[i])/2, i=1..8)", "x1..x8=-1:1"),
    "signed-product": ("prod(sin(x[i]), i=1..8)", "x1..x8=-2:2"),
    "affine": ("pi*x1 + sum(i*x[i], i=2..1000)", "x1..x1000=-1:1"),
}

if __name__ == "__main__":
    header("f, at δ = 1%", "Domain", "Verdict", "Neurons", "Depth", "Weights", "Seconds", "CPU seconds", "MB")
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or CASES:
            function, domain = CASES[name]
            out = Path(folder) / "certificate.json"
            run = iuaproof("certify", function, "--domain", domain, "--delta", "1%", "-o", out, timeout=600)
            found = (run.result.get(key, "") for key in ("verdict", "neurons", "depth", "precision"))
            costs = f"{run.seconds:.1f}", f"{run.cpu_seconds:.1f}", f"{run.megabytes:.0f}"
            row(f"`{function}`", f"`{domain}`", *found, *costs)
