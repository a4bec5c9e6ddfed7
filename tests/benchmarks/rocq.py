"""Exports certificates to Rocq, and times `make` in each fresh folder. With --large, others that are near the limits.

The target for the first cases: under 10 minutes and 4 GB each, on one core.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import header, iuaproof, row
from monotone import CASES as MONOTONE

SINE = "sin(2*x)+1", "x=0:5"
WAVE = "sin(x*y)+0.5*cos(x+y)", "x=0:2,y=0:2"
CASES = [
    ("Example 4.1", *SINE, "1.2", "paper", "sigmoid"),
    ("sine", *SINE, "0.1", "shallow", "relu"),
    ("sine", *SINE, "0.1", "compact", "sigmoid"),
    ("wave", *WAVE, "0.25", "compact", "relu"),
    ("wave", *WAVE, "0.25", "compact", "sigmoid"),
    ("doppler1", *MONOTONE["doppler1"], "monotone", "relu"),
    ("doppler1", *MONOTONE["doppler1"], "monotone", "sigmoid"),
]
LARGE = [
    ("sine", *SINE, "0.002", "compact", "relu"),
    ("wave", *WAVE, "0.01", "compact", "relu"),
    ("borehole", *MONOTONE["borehole"], "monotone", "relu"),
]


def make(folder):
    """Whether Rocq accepts the folder, in how many seconds, and the peak memory of one compiler in MB."""
    start = time.perf_counter()
    process = subprocess.Popen(["make"], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    return status == 0, time.perf_counter() - start, usage.ru_maxrss / 1024


def main():
    header("Case", "δ", "Construction", "Activation", "Neurons", "Export, s", "`make`, s", "MB", "Estimate, min", "Met")
    for name, function, domain, delta, construction, activation in LARGE if "--large" in sys.argv else CASES:
        with tempfile.TemporaryDirectory() as scratch:
            certificate, folder = Path(scratch) / "certificate.json", Path(scratch) / "rocq"
            options = "--domain", domain, "--delta", delta, "--construction", construction, "--activation", activation
            neurons = iuaproof("certify", function, *options, "-o", certificate).result["neurons"]
            export = iuaproof("export", certificate, "--rocq", folder)
            accepted, seconds, megabytes = make(folder)
            figures = f"{neurons:,}", f"{export.seconds:.1f}", f"{seconds:.0f}", f"{megabytes:,.0f}"
            met = accepted and seconds < 600 and megabytes < 4096
            row(name, delta, f"`{construction}`", activation, *figures, export.result["rocq_minutes"], met)


if __name__ == "__main__":
    main()
