"""The data of the theorem: f, its domain, δ and the network. With Definitions.v, this is all that a reader trusts."""

from collections.abc import Iterator
from itertools import pairwise

from ...kernel.claims.approximation import Approximation
from ...kernel.network import Network
from ...kernel.numbers import Q, exact
from .coverage import ACTIVATIONS
from .formulas import Formula
from .syntax import comment, listed, real


def _weight(w: float | Q) -> str:
    q = w if isinstance(w, Q) else exact(w)
    return str(q.p) if q.q == 1 else f"{q.p} # {q.q}"


def _rows(network: Network) -> Iterator[str]:
    for layer in network.layers:
        terms = [f"({i}%N, {_weight(w)})" for i, w in zip(layer.sources.tolist(), layer.weights.tolist(), strict=True)]
        for bias, (start, stop) in zip(layer.bias.tolist(), pairwise(layer.starts.tolist()), strict=True):
            yield f"Row {'Neuron' if layer.activation else 'Affine'} ({_weight(bias)}) {listed(terms[start:stop])}"


def claim_file(claim: Approximation, f: Formula, network: Network) -> str:
    variables = ", ".join(claim.names)
    domain = listed(f"between {real(lo)} {real(hi)}" for lo, hi in claim.box)
    rows = ";\n".join(f"  (* {i} *) {row}" for i, row in enumerate(_rows(network), network.inputs))
    return f"""(** What the theorem [certified] is about. *)

From Coq Require Import List QArith Reals.
Require Import Definitions.
Import ListNotations.
Open Scope R_scope.

{comment(f"The function {claim.function}, whose inputs, from 0 on, are {variables}.")}
Definition f (x : point) : R :=
  {f.text}.

Definition domain : box := {domain}.
Definition δ : R := {real(claim.tolerances[0])}.

(** Each weight is exact, and p # q is the fraction p/q. The comments give the numbers of the values. *)
Definition net : network := Network {ACTIVATIONS[claim.activation]} [
{rows}
]%Q {network.outputs[0]}%N.
"""
