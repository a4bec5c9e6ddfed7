"""What Rocq needs to compare a signed network with f."""

from collections.abc import Sequence

from ...kernel.axioms.signed import signs
from ...kernel.builder import Form
from ...kernel.claims.approximation import Approximation
from ...kernel.formula import parse
from ...proofs.rules.monotone import Monotone
from .evidence import charge_pieces, refinements
from .formulas import Formula, formula_of, in_one_graph
from .script import CHECKED, Script
from .syntax import call, listed


def sum_of(script: Script, form: Form, positions: Sequence[int]) -> str:
    text = call("Shift", "Zero", script.number(form.bias))
    for index, weight in form.weights().items():
        text = call("Add", call("Scale", f"(Value {positions[index]})", script.number(weight)), text)
    return script.define("form", text)


def _rewritten(script: Script, claim: Approximation, text: str | None) -> tuple[Formula, str]:
    """The formula that is enclosed in place of f, and the lemma that it equals f."""
    f, *others = in_one_graph(claim.graph, *([] if text is None else [parse(text, claim.names)]))
    g, proof = formula_of([f, *others][-1]), "reflexivity."
    if others:
        written_out = (formula_of(each, shared=False).data for each in (f, *others))
        proof = f"refine {call('same_function', *written_out, CHECKED, '_')}. same_polynomial."
    return g, script.prove("same", f"forall x, lies_in x whole -> target x = eval x {g.data}", proof)


def fit(script: Script, claim: Approximation, step: Monotone, values: Sequence[int], last_row: str) -> list[str]:
    """The arguments of `fit_axiom` before the error. `values` has the number in the network of each neuron."""
    m = len(claim.domain)
    g, same = _rewritten(script, claim, step.rewritten)
    sign = signs(step.rows, m)
    rising = ["true" if sign.get(value, 1) > 0 else "false" for value in range(m + len(values))]
    neurons = dict(zip(values, rising[m:], strict=True))
    (tree,) = refinements(step.refinement, 1)
    charge_pieces(script, tree, g.operations + sum(2 + len(row.terms) for row in step.rows), m)
    return [
        g.data,
        same,
        listed(rising[:m]),
        listed(f"({value}%N, {flag})" for value, flag in neurons.items()),
        last_row,
        listed(f"({j}, {k}, {script.number(c)})" for j, k, c in step.shears),
        tree,
    ]
