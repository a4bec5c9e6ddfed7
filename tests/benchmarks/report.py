"""The time that `report` takes beyond `check`, and the size of what it writes."""

import tempfile
from pathlib import Path

from harness import header, iuaproof, row

WAVE = ("sin(x*y)+0.5*cos(x+y)", "x=0:2,y=0:2")
CASES = [
    ("sine, δ = 0.1", "sin(2*x)+1", "x=0:5", "0.1", ["html"]),
    ("wave, δ = 0.1", *WAVE, "0.1", ["html"]),
    ("wave, δ = 0.01", *WAVE, "0.01", ["html", "md", "tex", "pdf"]),
    ("100 variables, δ = 5%", "sum(sin(i*x[i]/50), i=1..100)", "x1..x100=0:1", "5%", ["html"]),
]


def succeeded(*args):
    run = iuaproof(*args)
    if run.result["verdict"] != "proved":
        raise SystemExit(f"{args[0]}: {run.result}")
    return run


if __name__ == "__main__":
    header("Case", "Neurons", "Format", "check, CPU s", "Beyond check, CPU s", "Beyond check, wall s", "MB")
    with tempfile.TemporaryDirectory() as folder:
        certificate = Path(folder, "certificate.json")
        for name, function, domain, delta, formats in CASES:
            succeeded("certify", function, "--domain", domain, "--delta", delta, "--no-confirm", "-o", certificate)
            check = succeeded("check", certificate, "--no-confirm")
            for suffix in formats:
                run = succeeded("report", certificate, "--no-confirm", "-o", Path(folder, f"proof.{suffix}"))
                size = sum(Path(path).stat().st_size for path in [run.result["document"], *run.result["figures"]])
                times = (check.cpu_seconds, run.cpu_seconds - check.cpu_seconds, run.seconds - check.seconds)
                row(name, f"{run.result['neurons']:,}", suffix, *(f"{t:.1f}" for t in times), f"{size / 1e6:.2f}")
