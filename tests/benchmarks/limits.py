"""How quickly input past each limit is refused, and how quickly Ctrl-C stops a run."""

import gzip
import json
import signal
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

from harness import header, iuaproof, row

from iuaproof import certify
from iuaproof.claims.checking import check
from iuaproof.proofs import quotas, work

EXAMPLES = Path(__file__).parents[2] / "certificates"
sys.path.append(str(Path(__file__).parents[1] / "helpers"))


def edited(name, claim=(), **step):
    document = json.loads((EXAMPLES / f"{name}.json").read_bytes())
    document["claim"].update(claim)
    document["proof"][0].update(step)
    return json.dumps(document).encode()


def with_refinement(text):
    return edited("range", outputs=[{"lowest": ["0"], "highest": ["1"], "refinement": text}])


def cases():
    yield "decompressed size", gzip.compress(b" " * 2**26) * 16
    yield "JSON nesting", b"[" * 10**6
    yield "digits", edited("range", {"delta": "1" * 10**7})
    yield "decimal exponent", edited("range", {"delta": "1e999999999"})
    yield "formula size", edited("range", {"function": "x+" * 3 * 10**6 + "x"})
    yield "operators", edited("range", {"function": "x+" * 10**6 + "x"})
    yield "brackets", edited("range", {"function": "(" * 10**5 + "x" + ")" * 10**5})
    yield "operations", edited("range", {"function": "sum(sum(x, j=1..1000), i=1..1000000)"})
    yield "exponent", edited("range", {"function": "9^9^9^9"})
    yield "long constants", edited("range", {"function": "sum(1/i, i=1..120000)"})
    yield "sub-cells", gzip.compress(with_refinement("0" * (10**8 + 1)), 1)
    yield "refinement depth", with_refinement("0" + "0." * 10**6 + "..")
    yield "grid vertices", edited("sine-relu", spacing=["1e-12"])
    yield "activation", edited("sine-relu", {"activation": "tanh((sum(sin(x+i), i=1..9))^16)"})
    for name, (make, _) in import_module("oversized").CASES.items():
        yield f"work: {name}", gzip.compress(json.dumps(make()).encode(), 1)


def counted():
    """The work that checks count, in seconds of `work.SECOND`, and the processor time that they take."""
    problems = {
        "tree": certify("sin(x*y)+0.5*cos(x+y)", "x=0:2,y=0:2", 0.002, confirm=False),
        "staircase": certify("sin(9*x)", "x=0:5", 0.0005, confirm=False),
        "grid": certify("sin(2*x)+1", "x=0:5", 0.2, construction="paper", confirm=False),
        "composed": certify("sum(x[i]^2-10*cos(2*pi*x[i]),i=1..100)", "x1..x100=-5:5", confirm=False),
    }
    for name, result in problems.items():
        with work.metered() as meter:
            start = time.process_time()
            check(result.certificate)
            yield name, (quotas.WORK - meter.left) / work.SECOND, time.process_time() - start


def listen():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job would pass on that it ignores Ctrl-C


def interrupted(after, *options):
    args = ["certify", "sin(x*y)", "--domain", "x=0:2,y=0:2", "--delta", "0.0008", *options]
    with subprocess.Popen(
        [sys.executable, "-m", "iuaproof", *args], stderr=subprocess.DEVNULL, preexec_fn=listen
    ) as process:
        time.sleep(after)
        process.send_signal(signal.SIGINT)
        start = time.perf_counter()
        if process.wait() != 130:
            raise SystemExit(f"after {after} s the exit code was {process.returncode}")
    return time.perf_counter() - start


if __name__ == "__main__":
    header("Past the limit on", "Verdict", "Seconds", "MB")
    with tempfile.TemporaryDirectory() as folder:
        for name, data in cases():
            (path := Path(folder) / "certificate.json").write_bytes(data)
            run = iuaproof("check", path, timeout=60)
            row(name, run.result["verdict"], f"{run.seconds:.1f}", f"{run.megabytes:.0f}")
    header("Check of", "Counted, s", "Taken, s")
    for name, *seconds in counted():
        row(name, *(f"{value:.1f}" for value in seconds))
    header("Ctrl-C", "Slowest of 5, s")
    for options in ((), ("--jobs", "2")):
        row(" ".join(options) or "one process", f"{max(interrupted(t, *options) for t in (0.5, 2, 5, 9, 14)):.2f}")
