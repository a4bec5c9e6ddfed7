"""Propositions about the box B, as lemmas make them while a proof runs. Axioms and claims read them.

Each axiom may add propositions of its own, such as "B meets this region". Two are the same only if identical.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from .numbers import Q


@dataclass(eq=False, slots=True)
class Bound:
    """form.lo ≥ number, or form.hi ≤ number. If it holds for B, it holds for every box inside B."""

    end: Literal["lo", "hi"]
    form: object
    number: Q


class Joined:
    """A conjunction or a disjunction. With no parts, the first is true and the second false."""

    def __init__(self, op: Literal["and", "or"], *parts: object) -> None:
        self.op, self.parts = op, parts


def members(proposition: object, op: Literal["and", "or"]) -> Iterator[object]:
    """The propositions of which it is the conjunction or the disjunction, which may be itself alone."""
    pending = [proposition]
    while pending:
        top = pending.pop()
        if isinstance(top, Joined) and top.op == op:
            pending += top.parts
        else:
            yield top
