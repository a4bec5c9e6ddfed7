"""Times `iuaproof robust` on public and on random labelled points."""

import tempfile
from pathlib import Path

import numpy as np
from harness import DATA, header, iuaproof, row


def random_points(folder, kind, count, features, classes):
    """`clusters` are Gaussians that overlap; `noise` has uniform points with random labels, the hardest to cover."""
    rng = np.random.default_rng(0)
    labels = rng.integers(classes, size=count)
    if kind == "clusters":
        x = rng.normal(size=(classes, features))[labels] + rng.normal(size=(count, features))
    else:
        x = rng.uniform(size=(count, features))
    path, names = Path(folder) / "points.csv", [f"x{j + 1}" for j in range(features)]
    np.savetxt(path, np.column_stack([x, labels]), "%.6g", ",", header=",".join([*names, "class"]), comments="")
    return path


def measure(title, path, label, radius, *options):
    run = iuaproof("robust", path, "--label", label, "--radius", radius, *options, timeout=600)
    found, confirm = run.result, run.result.get("confirm")
    cells = [found["verdict"], found.get("neurons", ""), confirm["boxes"] if confirm else ""]
    row(title, radius, *cells, f"{run.seconds:.1f}", f"{run.cpu_seconds:.1f}", f"{run.megabytes:.0f}")


def main():
    header("Points", "Radius", "Verdict", "Neurons", "Balls confirmed", "Seconds", "CPU seconds", "MB")
    if DATA.exists():
        for radius in (0.09, 0.1):
            measure("Iris, 150 × 4", DATA / "tables/iris.csv", "species", radius)
        measure("Penguins, 342 × 5", DATA / "tables/penguins.csv", "species", 0.6)
    with tempfile.TemporaryDirectory() as folder:
        for kind, count, features, classes, radius in (
            ("clusters", 1_000, 64, 10, 0.5),
            ("noise", 1_000, 64, 10, 0.05),
            ("noise", 1_000, 64, 10, 0.28),
            ("clusters", 10_000, 64, 10, 0.5),
            ("noise", 10_000, 8, 2, 0.01),
        ):
            path = random_points(folder, kind, count, features, classes)
            measure(f"{kind}, {count:,} × {features}, {classes} classes", path, "class", radius)


if __name__ == "__main__":
    main()
