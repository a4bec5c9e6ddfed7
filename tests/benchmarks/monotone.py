"""Monotone functions with default options: python tests/benchmarks/monotone.py [cases fpbench unseen refusal]

Times are CPU seconds of the whole command.
"""

import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
from fpbench import cases as fpbench_cases
from harness import header, iuaproof, row

FOLDER = tempfile.TemporaryDirectory()
OUT = Path(FOLDER.name) / "certificate.json"
ACTIVATIONS = ("relu", "sigmoid")

CASES = {
    "`sin(x)`": ("sin(x)", "x=0:pi/2", "1e-4"),
    "`exp(x)`": ("exp(x)", "x=0:10", "0.5"),
    "`x*y`": ("x*y", "x=0:1,y=0:1", "1%"),
    "doppler1": ("t=331.4+0.6*T; -t*v/(t+u)^2", "u=-100:100,v=20:20000,T=-30:50", "1%"),
    "turbine1": ("3+2/r^2-0.125*(3-2*v)*w^2*r^2/(1-v)-4.5", "v=-4.5:-0.3,w=0.4:0.9,r=3.8:7.8", "1%"),
    "otl": (
        "v=12*b2/(b1+b2); k=beta*(c2+9); (v+0.74)*k/(k+f)+11.35*f/(k+f)+0.74*f*k/((k+f)*c1)",
        "b1=50:150,b2=25:70,f=0.5:3,c1=1.2:2.5,c2=0.25:1.2,beta=50:300",
        "1%",
    ),
    "borehole": (
        "2*pi*Tu*(Hu-Hl)/(log(r/rw)*(1+2*L*Tu/(log(r/rw)*rw^2*Kw)+Tu/Tl))",
        "rw=0.05:0.15,r=100:50000,Tu=63070:115600,Hu=990:1110,Tl=63.1:116,Hl=700:820,L=1120:1680,Kw=9855:12045",
        "1%",
    ),
    "log-sum-exp": ("log(sum(exp(x[i]), i=1..10))", "x1..x10=-1:1", "1%"),
}
FPBENCH = (
    "carthesianToPolar, radius; carthesianToPolar, theta; intro-example-mixed; sqrt_add; exp1x; exp1x_32; exp1x_log; "
    "x_by_xy; hypot; hypot32; logexp; nonlin1; nonlin2; intro-example; sec4-example; test03_nonlin2; "
    "test05_nonlin1, r4; test05_nonlin1, test2; doppler1; doppler2; doppler3; turbine1; verhulst; predatorPrey; "
    "carbonGas; sine; sqroot; triangle; bspline3"
)
# None of these played a part in tuning.
UNSEEN = {
    "Diode current": ("1e-12*(exp(V/0.02585)-1)", "V=0:0.7"),
    "Sound level, over four decades": ("20*log(p/2e-5)/log(10)", "p=0.002:20"),
    "Drag coefficient, with a kink": ("max(24/Re*(1+0.15*Re^0.687), 0.44)", "Re=20:3000"),
    "Pendulum period": ("2*pi*sqrt(L/g)", "L=0.1:2,g=1.6:25"),
    "Arrhenius rate": ("1e7*exp(-E/(8.314*T))", "E=40000:45000,T=300:350"),
    "Wind chill": ("13.12+0.6215*T-11.37*v^0.16+0.3965*T*v^0.16", "T=-40:10,v=5:80"),
    "Rocket equation": ("9.81*I*log(1+fuel/dry)", "I=250:450,fuel=100:5000,dry=200:1000"),
    "Manning's formula": ("(b*h/(b+2*h))^(2/3)*sqrt(S)/n", "b=1:5,h=0.2:2,S=0.0005:0.01,n=0.012:0.03"),
    "Cantilever deflection": ("4*F*L^3/(E*b*h^3)", "F=100:500,L=1:1.5,E=1.9e11:2.1e11,b=0.03:0.05,h=0.04:0.06"),
    "Heat through a wall": ("A*d/(1/a+t/k+1/b)", "A=8:12,d=10:30,a=5:10,t=0.1:0.3,k=0.5:1.5,b=15:30"),
}


def certify(*args, delta="1%", activation="relu"):
    return iuaproof("certify", *args, "--delta", delta, "--activation", activation, "-o", OUT, timeout=900)


def neurons(run):
    found = run.result
    return f"{found['neurons']:,}{' (exact)' * (found['precision'] == 'exact')}" if "neurons" in found else "refused"


def cases():
    header("Case", "δ", "Activation", "Neurons", "Construction", "Certify, s", "Check, s", "MB", "Export")
    for name, (formula, domain, delta) in CASES.items():
        for activation in ACTIVATIONS:
            made = certify(formula, "--domain", domain, delta=delta, activation=activation)
            if made.result["verdict"] != "proved":
                raise SystemExit(made.result)
            checked, exported = iuaproof("check", OUT), iuaproof("export", OUT, "-o", OUT.with_suffix(".onnx"))
            times = f"{made.cpu_seconds:.1f}", f"{checked.cpu_seconds:.1f}"
            peak, built = f"{max(made.megabytes, checked.megabytes):.0f}", made.result["construction"]
            row(name, delta, activation, neurons(made), built, *times, peak, exported.result["verdict"])


def fpbench():
    runs = [certify(path, "--name", name) for path, name, _ in fpbench_cases() if name in FPBENCH.split("; ")]
    sizes = [run.result["neurons"] for run in runs]
    header("Functions", "Geometric mean of ReLUs", "Most", "Slowest, s")
    mean = statistics.geometric_mean(max(size, 1) for size in sizes)
    row(len(runs), f"{mean:.1f}", max(sizes), f"{max(run.cpu_seconds for run in runs):.1f}")


def tables():
    """Made up: a thermistor's curve with uneven steps, and a pump's head against speed and flow."""
    heat, rng = np.arange(-20, 101, 5), np.random.default_rng(1)
    ohms = 1e4 * np.exp(3950 * (1 / (heat + 273.15) - 1 / 298.15)) * rng.uniform(0.97, 1.03, len(heat))
    pump = [(n, q, 40 * (n / 3000) ** 2 - q**2 / 300) for n in range(1500, 3001, 300) for q in range(0, 51, 10)]
    for name, head, rows in (("Thermistor", "T,R", zip(heat, ohms, strict=True)), ("Pump", "n,q,H", pump)):
        path = Path(FOLDER.name) / f"{name}.csv"
        path.write_text("\n".join([head, *(",".join(f"{x:.5g}" for x in cells) for cells in rows)]))
        yield f"{name}, a table", (path,)


def unseen():
    header("Function", "Variables", "ReLUs", "Sigmoids", "Slower of the two, s", "`compact`, ReLUs")
    formulas = ((name, (formula, "--domain", domain)) for name, (formula, domain) in UNSEEN.items())
    for name, problem in (*formulas, *tables()):
        runs = [certify(*problem, activation=activation) for activation in ACTIVATIONS]
        compact = certify(*problem, "--construction", "compact", "--no-confirm", "--max-neurons", 200_000)
        slower = f"{max(run.cpu_seconds for run in runs):.1f}"
        row(name, len(runs[0].result.get("domain", ())), *map(neurons, runs), slower, neurons(compact))


def refusal():
    header("wave, δ = 0.1", "Verdict", "Seconds")
    for construction in ("monotone", "auto", "compact"):
        problem = "sin(x*y)+0.5*cos(x+y)", "--domain", "x=0:2,y=0:2"
        run = certify(*problem, "--construction", construction, delta=0.1)
        row(construction, run.result["verdict"], f"{run.cpu_seconds:.1f}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["cases", "fpbench", "unseen", "refusal"]:
        globals()[part]()
