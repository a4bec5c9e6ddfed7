"""Steps that have been found, and their listing as a proof."""

from dataclasses import dataclass

from msgspec.structs import replace

from ..kernel.claims.claim import Goal
from ..kernel.evidence import Tiling
from ..kernel.numbers import ZERO, Q, Side
from ..proofs.rule import ProofStep
from ..proofs.rules.affine import Affine
from ..proofs.rules.compose import Compose, Part
from ..proofs.rules.grid import Grid
from ..proofs.rules.monotone import Monotone
from ..proofs.rules.tree import Tree
from .monotone import Fit

ROOM = Q(101, 100)  # over the builder's own bounds, which it computes in doubles


@dataclass(frozen=True, eq=False)
class Built:
    """A step whose citations are not numbered yet, and what a step that cites it must know."""

    step: Affine | Grid | Tree | Monotone | Compose
    goal: Goal
    neurons: int
    range: Side = (ZERO, ZERO)  # as the kernel will find it
    size: Q = ZERO  # at least the builder's bound on the output
    outer: "Built | None" = None
    inner: tuple["Built | None", ...] = ()  # None for a bare variable


class Proof:
    """Lists built steps, each once and after those that it cites."""

    def __init__(self) -> None:
        self.steps: list[ProofStep] = []
        self._numbers: dict[Built, int] = {}

    def cite(self, built: Built) -> int:
        if built not in self._numbers:
            step = built.step
            if isinstance(step, Compose) and built.outer:
                pairs = zip(built.inner, step.inner, strict=True)
                inner = [Part(self.cite(b), part.variables) if b else part for b, part in pairs]
                step = replace(step, inner=inner, outer=self.cite(built.outer))
            self._numbers[built] = len(self.steps)
            self.steps.append(replace(step, goal=built.goal))
        return self._numbers[built]


def built_by(fit: Fit, tight: bool = False) -> Built:
    """`tight` is as for `Fit.step`."""
    step = fit.step(tight)
    *neurons, output = step.rows
    sizes = [*fit.sizes, *(row.size for row in neurons)]
    size = sum((abs(weight) * sizes[source] for source, weight in output.terms), abs(output.bias) + output.allowed)
    return Built(step, fit.goal, len(neurons), Tiling(step.range, fit.goal.box).root.range, size * ROOM)
