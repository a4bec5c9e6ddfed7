"""Certifies four public lookup tables, and three large made-up ones, at δ = 1%.

python tests/benchmarks/tables.py [NAME ...] [--timeout SECONDS] [--no-confirm]
"""

import argparse
import itertools
import math
import tempfile
from pathlib import Path

from harness import DATA, header, iuaproof, row

PUBLIC = [
    ("battery", "nmc_LGM50_ocp_Chen2020.csv"),
    ("turbine power", "NREL_Reference_5MW_126.csv", "--inputs", "Wind Speed", "--output", "Power"),
    ("turbine Cp", "NREL_Reference_5MW_126.csv", "--inputs", "Wind Speed", "--output", "Cp"),
    ("airfoil Cl", "xf-n0012-il-500000-n5.csv", "--inputs", "Alpha", "--output", "Cl"),
    ("airfoil Cd", "xf-n0012-il-500000-n5.csv", "--inputs", "Alpha", "--output", "Cd"),
    ("motor", "electric_motor_1800Nm_6000rpm.csv"),
]
SHAPES = [(20_000,), (60, 60), (8, 8, 8)]


def made_up(folder, shape):
    path = Path(folder) / f"{len(shape)}.csv"
    points = itertools.product(*([i / (n - 1) for i in range(n)] for n in shape))
    rows = ((*x, math.sin(3 * x[0]) * math.exp(-math.prod(x[1:])) + x[-1] ** 2) for x in points)
    path.write_text("".join(",".join(f"{value:.6f}" for value in cells) + "\n" for cells in rows))
    return f"made up, {' × '.join(map(str, shape))}", path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="run only the tables whose name holds one of these")
    parser.add_argument("--timeout", type=float, default=120, help="seconds for each table")
    parser.add_argument("--no-confirm", action="store_true")
    args = parser.parse_args()
    header("table", "verdict", "construction", "neurons", "seconds", "CPU seconds", "reason")
    with tempfile.TemporaryDirectory() as folder:
        public = [(name, DATA / "tables" / file, *options) for name, file, *options in PUBLIC]
        for name, *options in [*public, *(made_up(folder, shape) for shape in SHAPES)]:
            if not args.names or any(wanted in name for wanted in args.names):
                options += ["--delta", "1%", *["--no-confirm"] * args.no_confirm]
                run = iuaproof("certify", *options, timeout=args.timeout)
                found = (run.result.get(key, "") for key in ("verdict", "construction", "neurons"))
                row(name, *found, f"{run.seconds:.1f}", f"{run.cpu_seconds:.1f}", run.result.get("reason") or "")


if __name__ == "__main__":
    main()
