"""Small certificates that ask for hours of work, each with the words that refuse it."""

import json

from support import ROOT, document_of, proved, sliced_parts

import iuaproof


def example(name, claim=(), **step):
    document = json.loads((ROOT / "certificates" / f"{name}.json").read_bytes())
    document["claim"].update(claim)
    document["proof"][-1].update(step)
    return document


def halved(times, cells=1):
    """A refinement that halves the first axis of every cell so many times."""
    return "0" * (cells * (2**times - 1)) + "." * (cells * 2**times)


def waves(terms, x="x"):
    return f"sum(sin({x}+i),i=1..{terms})"


def ranged(function, times, outputs=1):
    evidence = {"lowest": ["0"], "highest": ["1"], "refinement": halved(times)}
    claim = {"function": ";".join([function] * outputs), "bounds": [["0", "1"]] * outputs}
    return example("range", claim, outputs=[evidence] * outputs)


def repeated(document, times):
    return document | {"proof": document["proof"] * times}


def sliced(construction, function="sin(x)", domain="x=0:3"):
    return document_of(proved(function, domain, 0.1, construction=construction))


def many_cells(construction):
    document = sliced(construction)
    document["claim"]["function"] = waves(2000)
    document["proof"][0]["evidence"]["refinement"] = halved(19)
    return document


@sliced_parts()
def composed(edit):
    document = document_of(proved("exp(x^2+y^2+z^2)", "x=0:1,y=0:1,z=0:1", "1%"))
    edit(document["proof"])
    return document


def slow_affine(steps):
    step = next(step for step in steps if step["rule"] == "affine")
    step["goal"]["function"], step["refinement"] = waves(2000, "x1"), halved(19)


def slow_modulus(steps):
    steps[steps[-1]["outer"]]["goal"]["function"] = waves(2000, "x1")
    steps[-1]["modulus"]["refinement"] = halved(19)


def many_slices():
    document = sliced("shallow")
    document["proof"][0].update(spacing=["1/1000000"], slices=[[]] * 600_000)
    return document


def long_ramps():
    document = sliced("compact", "x*y", "x=0:1,y=0:1")
    ramp = document["proof"][0]["ramp"]
    ramp.update(units=ramp["units"][:1] * 4, samples=2**17)
    return repeated(document, 400)


def margin():
    found = iuaproof.robust([[0], [1]], [0, 1], radius=0.1, function="x1", domain="x1=0:1")
    document = document_of(found)
    document["claim"]["function"] = waves(2000, "x1")
    document["proof"][-1]["refinements"] = [halved(19)] * 2
    return document


def long_table():
    knots = ",".join(f"{i},{i % 2}" for i in range(20_000))
    return ranged(f"table(1e4*(1+sin(1e9*x)), {knots})", 21)


CASES = {
    "cells times operations": (lambda: ranged(waves(10_000), 20), "1,048,576 cells times 20,002 operations"),
    "outputs": (lambda: ranged(waves(1000), 16, 20), "65,536 cells times 2,002 operations"),
    "repeated steps": (lambda: repeated(ranged(waves(1000), 16), 20), "65,536 cells times 2,002 operations"),
    "knots of a table": (long_table, "2,097,152 cells times 5 operations"),
    "cells of a grid": (lambda: many_cells("shallow"), "524,288 cells"),
    "cells of a tree": (lambda: many_cells("compact"), "524,288 cells"),
    "cells of an affine step": (lambda: composed(slow_affine), "524,288 cells"),
    "cells of a modulus": (lambda: composed(slow_modulus), "524,288 cells"),
    "cells of a margin": (margin, "524,288 cells"),
    "slices times vertices": (many_slices, "600,000 slices"),
    "units of ramps": (long_ramps, "a ramp of 4 units"),
    "solver calls": (lambda: repeated(example("example-6.6", witness=None), 200), "another decision of the formula"),
}
