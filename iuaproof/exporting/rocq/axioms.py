"""For each fact of one of the kernel's axioms, a proof by that axiom's counterpart in Rocq."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, cast

from ...kernel import predicates
from ...kernel.axioms.activation import LAG
from ...kernel.axioms.cells import Range
from ...kernel.builder import Form
from ...kernel.claims.approximation import Approximation
from ...kernel.facts import Fact, members
from ...kernel.numbers import ZERO, Q
from ...proofs.rules.grid import Grid
from . import effort, signed
from .evidence import Evidence, cells_across, constant_model, extended
from .families import Families
from .script import CHECKED, Script
from .syntax import call, listed
from .transcript import Transcript


class Axioms:
    """Of one step. `names` has the Rocq name of each form, ghost and proposition so far."""

    def __init__(self, script: Script, claim: Approximation, step: Any, proof: Transcript, evidence: Evidence) -> None:
        self._script, self._claim, self._step, self._evidence = script, claim, step, evidence
        self._builder = builder = proof.builder
        self._signed = proof.signed
        self._axes = {x: j for j, x in enumerate(builder.inputs)}
        self._positions: list[int] = builder.positions().tolist()
        self.names: dict[object, str] = {x: f"(Input {j})" for x, j in self._axes.items()}
        self.last_fact: dict[object, str] = {}  # that a lemma gave, by its first argument
        self._models: dict[object, str] = {}  # of the ghosts of sums
        self._terms: dict[object, int] = {}  # and how many terms each has
        self._vertices: dict[object, str] = {}  # for each ghost V, the list of its cells
        provers: dict[Any, Callable[..., str]] = {
            predicates.WITHIN: self._within, predicates.HOLDS: self._holds, predicates.CUT: self._cut,
            predicates.REACHES: self._reaches, predicates.EXTENDS: self._extends, predicates.FITS: self._fits,
            predicates.DIVIDES: self._divides, predicates.TAILS: self._tails, predicates.RAMP: self._ramp,
            predicates.WIDENS: self._widens, predicates.COVERED: self._covered, predicates.APART: self._apart,
            predicates.NEAR: self._near, predicates.POINTS: self._points,
        }  # fmt: skip
        self._provers = {predicate.key: prover for predicate, prover in provers.items()}

    def prove(self, fact: Fact) -> str:
        """A proof term. It also names the fact's new arguments."""
        return self._provers[fact[0].key](*fact.args)

    def name(self, x: object) -> str:
        if isinstance(x, Q):
            return self._script.number(x)
        return "Range" if isinstance(x, Range) else self.names[x]

    def value(self, form: Form) -> str:
        """The number that a unit or a total has in the network."""
        (index,) = form.weights()
        return f"{self._positions[index]}%N"

    def _checked(self, axiom: str, *args: object) -> str:
        return call(axiom, *(self._script.number(x) if isinstance(x, Q) else x for x in args), CHECKED)

    # Of regions and cells.

    def _region(self, here: Any) -> str:
        region = self._evidence.region(here.region)
        self.names[here] = call("Meets", region)
        return region

    def _ghost(self, ghost: object, model: str, terms: int) -> None:
        self._models[ghost], self._terms[ghost], self.names[ghost] = model, terms, call("Ghost_of", model)

    def _within(self, x: Any, a: Q, b: Q) -> str:
        if isinstance(x, Form):
            return self._checked("input_axiom", self._axes[x], a, b)
        if isinstance(x, Range):
            return self._checked("within_axiom", self._evidence.name, a, b)
        self._ghost(x, constant_model(self._script, a), 0)
        return call("offset_axiom", self.name(a))

    def _holds(self, here: Any) -> str:
        return self._checked("domain_axiom", self._region(here))

    def _cut(self, x: Form, c: Q, gamma: Q, here: Any, below: Any, above: Any) -> str:
        whole, *parts = map(self._region, (here, below, above))
        return self._checked("cut_axiom", whole, self._axes[x], c, gamma, *parts)

    def _reaches(self, here: Any, _: Range, a: Q, b: Q) -> str:
        self._script.spend(effort.CELL * len(self._axes) * cells_across(here.tile, here.region))
        return self._checked("reaches_axiom", self._evidence.name, self._region(here), a, b)

    def _extends(self, before: object, after: object, x: Form, *numbers: Q) -> str:
        model, axis = self._models[before], self._axes[x]
        self._ghost(after, extended(self._script, model, axis, *numbers), self._terms[before] + 1)
        return call("extends_axiom", model, axis, *map(self.name, numbers))

    def _cell(self, here: Any, ghost: object) -> str:
        """The cell that holds the region, whose whole model the ghost is."""
        number: int = here.tile.number
        models = self._evidence.models[number]
        self._ghost(ghost, models[-1], len(models) - 1)
        self._region(here)
        return self._evidence.cells[number]

    def _fits(self, here: Any, _: Range, ghost: object, __: Q) -> str:
        return self._checked("fits_axiom", self._cell(here, ghost), self._region(here))

    def _divides(self, here: Any, _: Range, ghost: object, *numbers: Q) -> str:
        pairs = cells_across(here.tile, here.region) * (1 + self._terms[ghost])
        self._script.spend(effort.TERM * len(self._axes) ** 2 * pairs)
        return self._checked("divides_axiom", self._evidence.name, self._region(here), self._models[ghost], *numbers)

    # Of the activation.

    def _tails(self, *numbers: Q) -> str:
        statement = call("Facts.Tails", *(call("real", self.name(q)) for q in numbers))
        return self._script.prove("tails", call("always", statement), "tails.")

    def _ramp(self, x: Form, total: Form, d: Q, e: Q) -> str:
        script, ramp = self._script, self._step.ramp
        units = listed(call("Unit", *map(script.number, unit)) for unit in ramp.units)
        shape = script.define("ramp", call("Ramp", script.number(ramp.height), script.number(ramp.bias), units))
        lag = ZERO if e == ramp.ripple(self._builder.activation, self._builder.precision) else LAG
        values, rest = list[str](), cast(Any, total)
        while rest.parts:  # each sum is of the one before it and a weighted unit
            (_, rest), (_, last) = rest.parts
            values.insert(0, self.value(last))
        self.names[total] = script.define("form", call("Ramp_of", shape, listed(values)))
        data = shape, script.number(lag), script.number(e)
        follows = script.prove("ripple", call("follows_clamp", *data), f"exact {call('ripple', *data, CHECKED)}.")
        return self._checked("ramp_axiom", *data, follows, self.names[x], listed(values), d)

    # Of a grid.

    @cached_property
    def _families(self) -> Families:
        step: Grid = self._step
        return Families(self._script, step, self._evidence.tiling)

    def _widens(self, before: object, after: object, here: Any, ghost: object, d: Q) -> str:
        rest, cell = self._vertices.get(before, "[]"), self._cell(here, ghost)
        self._vertices[after] = self._script.define("cells", f"({cell}, {self.name(d)}) :: {rest}")
        self.names[after] = call("Vertices", self._vertices[after])
        return call("widens_axiom", rest, cell, self.name(d))

    def _covered(self, ghost: object, threshold: Q, some: object) -> str:
        cases = self._families.covered(threshold)
        return self._checked("covered_axiom", self._vertices[ghost], threshold, self.names[some], cases)

    def _apart(self, ghost: object, threshold: Q, outside: object) -> str:
        bounds: list[Any] = list(members(outside, "or"))
        cases = self._families.apart([(self._axes[bound.form], bound) for bound in bounds])
        return self._checked("apart_axiom", self._vertices[ghost], threshold, self.names[outside], cases)

    # Of a signed network, and of any network's points.

    def _near(self, first: object, second: object, error: Q) -> str:
        if isinstance(first, Form):
            self.names[first] = self.names[second] = signed.sum_of(self._script, first, self._positions)
            return call("signs_axiom", self.names[first])
        neurons = [self._positions[index] for form in self._signed for index in form.weights()]
        data = signed.fit(self._script, self._claim, self._step, neurons, self.names[first])
        return self._checked("fit_axiom", *data, error)

    def _points(self, output: Form, _: Range, delta: Q, at_least: object, at_greatest: object) -> str:
        self.names[at_least] = call("Low_end", self.names[output])
        self.names[at_greatest] = call("High_end", self.names[output])
        return call("points_axiom", self.value(output), self.name(delta), self.last_fact[output])
