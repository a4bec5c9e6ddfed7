"""Size, time and memory of each construction: python tests/benchmarks/constructions.py [PART ...]

The parts are cases, scale, million, unseen, start and plot. The default is all but plot, which redraws the picture
in the docs.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import header, iuaproof, row

SINE = ("sin(2*x)+1", "x=0:5")
WAVE = ("sin(x*y)+0.5*cos(x+y)", "x=0:2,y=0:2")
FRANKE = (
    "0.75*exp(-((9*x-2)^2+(9*y-2)^2)/4)+0.75*exp(-(9*x+1)^2/49-(9*y+1)/10)"
    "+0.5*exp(-((9*x-7)^2+(9*y-3)^2)/4)-0.2*exp(-(9*x-4)^2-(9*y-7)^2)",
    "x=0:1,y=0:1",
)
# These two are from FPBench.
DOPPLER = ("t=331.4+0.6*T; -t*v/(t+u)^2", "u=-100:100,v=20:20000,T=-30:50")
KEPLER = ("x1*x4*(-x1+x2+x3-x4)+x2*(x1-x2+x3+x4)+x3*(x1+x2-x3+x4)-x2*x3*x4-x1*x3-x1*x2-x4", "x1..x4=4:6.36")

CASES = [
    ("sine", SINE, 0.1), ("sine", SINE, 0.01), ("wave", WAVE, 0.25), ("wave", WAVE, 0.1), ("wave", WAVE, 0.01),
    ("franke", FRANKE, 0.01), ("doppler1", DOPPLER, 1), ("kepler1", KEPLER, 5),
]  # fmt: skip
UNSEEN = [
    ("abs(sin(7*x))*exp(-x)", "x=0:3", "1%"),
    ("x/4+1/(1+1e8*(x-0.613)^2)", "x=0:2", "1%"),
    ("x^(1/3)*log(2+x)", "x=0:1000", "1%"),
    ("max(x^2,1-y)-abs(x*y-0.2)", "x=-1:1,y=0:1", "1%"),
    ("y/5+exp(-40000*((x-0.29)^2+(y-0.71)^2))", "x=0:1,y=0:1", "1%"),
    ("atan(1e-6*f*R)*cos(f/4e5)", "f=0:1e6,R=0.001:5", "1%"),
    ("sqrt(x^2+2*y^2)*cos(x-y)", "x=-1:1,y=-1:1", "1%"),
    ("p*exp(-900/T)/(1+2e7*c)", "p=1e4:1e6,T=300:900,c=0:1e-7", "1%"),
    ("softplus(x*y-z)+min(x,z)", "x=0:2,y=-1:1,z=0:1", "1%"),
    ("a*sin(b+c*d)+b*relu(c-a)", "a=0:1,b=0:1,c=0:1,d=-1:1", "2%"),
]
COLUMNS = ("Neurons", "Depth", "Certificate, kB", "Certify, s", "Check, s", "Peak, MB")
FOLDER = tempfile.TemporaryDirectory()
OUT = Path(FOLDER.name) / "certificate.json"


def measure(problem, delta, construction, activation, *options):
    """The cells of a row, or None if the request is refused; and the check's run."""
    formula, domain = problem
    options = ("--construction", construction, "--activation", activation, "-o", OUT, *options)
    made = iuaproof("certify", formula, "--domain", domain, "--delta", delta, *options)
    if made.result["verdict"] != "proved":
        return None, made
    checked = iuaproof("check", OUT)
    if checked.result["verdict"] != "proved":
        raise SystemExit(checked.result)
    sizes = f"{made.result['neurons']:,}", made.result["depth"], f"{OUT.stat().st_size / 1000:,.0f}"
    peak = f"{max(made.megabytes, checked.megabytes):,.0f}"
    return (*sizes, f"{made.seconds:.1f}", f"{checked.seconds:.1f}", peak), checked


def cases():
    header("Case", "δ", "Construction", "Activation", *COLUMNS)
    for name, problem, delta in CASES:
        for construction in ("paper", "shallow", "compact"):
            for activation in ("relu", "sigmoid"):
                if cells := measure(problem, delta, construction, activation)[0]:
                    row(name, delta, construction, activation, *cells)


def scale():
    header("wave, δ", "Activation", *COLUMNS, "Check, µs per neuron")
    for activation in ("relu", "sigmoid"):
        for delta in (0.01, 0.002):
            cells, checked = measure(WAVE, delta, "compact", activation)
            row(delta, activation, *cells, f"{checked.seconds / checked.result['neurons'] * 1e6:.0f}")


def million():
    header("wave, δ", "Activation", *COLUMNS, "Check with --jobs 2, s", "Gain")
    cells, checked = measure(WAVE, 0.00056, "compact", "relu", "--max-neurons", 2_000_000)
    both = iuaproof("check", OUT, "--jobs", 2)
    if both.result != checked.result:
        raise SystemExit(both.result)
    row(0.00056, "relu", *cells, f"{both.seconds:.1f}", f"{checked.seconds / both.seconds:.2f}")


def unseen():
    header("Function", "Domain", "δ", *COLUMNS)
    for formula, domain, delta in UNSEEN:
        cells, run = measure((formula, domain), delta, "compact", "sigmoid")
        row(f"`{formula}`", f"`{domain}`", delta, *(cells or [run.result["reason"]]))


def start():
    header("Whole process", "Median of 5, s")
    for args in (["--help"], ["certify", SINE[0], "--domain", SINE[1], "--delta", "1.2"]):
        times = []
        for _ in range(5):
            began = time.perf_counter()
            subprocess.run([sys.executable, "-m", "iuaproof", *args], stdout=subprocess.DEVNULL, check=True)
            times.append(time.perf_counter() - began)
        row(f"`{' '.join(args)}`", f"{statistics.median(times):.2f}")


def plot():
    from matplotlib.figure import Figure

    import iuaproof as api

    figure = Figure(figsize=(8, 3.4), layout="constrained")
    for axes, name, problem in zip(figure.subplots(1, 2, sharey=True), ("sine", "wave"), (SINE, WAVE), strict=True):
        for construction, style in (("paper", "C0s-"), ("shallow", "C1^-"), ("compact", "C2o-")):
            options = {"construction": construction, "activation": "relu", "confirm": False, "max_neurons": 300_000}
            runs = {d: api.certify(*problem, d, **options) for d in (0.8, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005)}
            points = [(delta, result.neurons) for delta, result in runs.items() if result]
            axes.loglog([d for d, _ in points], [n for _, n in points], style, label=construction)
        axes.set(title=name, xlabel="δ")
        axes.invert_xaxis()
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("ReLU neurons")
    figure.axes[0].legend()
    figure.savefig(Path(__file__).parents[2] / "docs" / "images" / "sizes.png", dpi=110)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["cases", "scale", "million", "unseen", "start"]:
        globals()[part]()
