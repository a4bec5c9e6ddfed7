"""Times `audit` and `lemmas --errata`. The target is the first row: under 5 s."""

import shlex

from harness import header, iuaproof, row

SINE, WAVE = "sin(2*x)+1 --domain x=0:5", "sin(x*y)+0.5*cos(x+y) --domain x=0:2,y=0:2"
CASES = {
    "wave, δ = 0.01, the paper's parameters": f"audit {WAVE} --delta 0.01 --construction paper",
    "sine, δ = 1.2, the paper's parameters": f"audit {SINE} --delta 1.2 --construction paper",
    "sine, δ = 0.3, τ = 1, relu": f"audit {SINE} --delta 0.3 --tau 1 --activation relu",
    "x, δ = 0.3, θ = 1/11, softsign": "audit x --domain x=0:1 --delta 0.3 --activation softsign --epsilon 1/200 "
    "--tau 0.1 --theta 1/11 --mu 2200",
    "wave, δ = 0.05, compact": f"audit {WAVE} --delta 0.05 --construction compact",
    "sine, a sweep of 224 points": f"audit {SINE} --delta 0.6 --sweep tau=0.05:0.8:16 --sweep epsilon=0.01:0.4:14:log",
    "errata": "lemmas --errata",
}

if __name__ == "__main__":
    header("Case", "Verdict", "Neurons", "Seconds", "CPU seconds")
    for name, line in CASES.items():
        run = iuaproof(*shlex.split(line), timeout=300)
        neurons = "".join(f"{size['neurons']:,}" for size in run.result.get("sizes", [])[:1])
        row(name, run.result["verdict"], neurons, f"{run.seconds:.1f}", f"{run.cpu_seconds:.1f}")
