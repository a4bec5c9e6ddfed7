"""Which lemma rests on which, and which belong together."""

from collections.abc import Mapping, Sequence

from ..kernel.lemma import Lemma, closure
from ..kernel.predicates import WITHIN


def lemma_id(lemma: Lemma) -> str:
    """Its number in the paper, or the name of its family: "4.8" for "4.8(2)"."""
    return lemma.name.partition("(")[0]


def _used(lemma: Lemma) -> list[Lemma]:
    return [instance.lemma for instance in lemma.uses]


def followed(lemmas: Sequence[Lemma], origins: Mapping[str, set[str]]) -> dict[Lemma, list[Lemma]]:
    """The lemmas that a check applied, and those that they use; each with the lemmas whose facts it took, or uses.

    `origins` is the kernel's record. Nodes of a tree feed each other, so there may be circles.
    """
    applied = [lemma for lemma in lemmas if origins.get(lemma.name)]
    suppliers = {lemma: [x for x in applied if x is not lemma and x.name in origins[lemma.name]] for lemma in applied}
    return {lemma: list(dict.fromkeys(_used(lemma) + suppliers.get(lemma, []))) for lemma in closure(applied)}


def possible(lemmas: Sequence[Lemma]) -> dict[Lemma, list[Lemma]]:
    """The same without a check: each lemma with those whose conclusion is of a kind that it takes.

    Bounds Within(X, a, b) are left out, since they come mostly from axioms.
    """

    def suppliers(lemma: Lemma) -> list[Lemma]:
        taken = [t.predicate for t in lemma.given if t.predicate and t.predicate is not WITHIN]
        return [x for x in lemmas if x is not lemma and any(x.shows.predicate is kind for kind in taken)]

    return {lemma: list(dict.fromkeys(_used(lemma) + suppliers(lemma))) for lemma in lemmas}


def without_circles(parents: Mapping[Lemma, Sequence[Lemma]]) -> dict[Lemma, list[Lemma]]:
    """The graph less the links that close a circle. The search starts at the last lemma, which is the conclusion."""
    kept: dict[Lemma, list[Lemma]] = {}

    def visit(lemma: Lemma, path: frozenset[Lemma]) -> None:
        if lemma not in kept:
            kept[lemma] = [parent for parent in parents[lemma] if parent in parents and parent not in path]
            for parent in kept[lemma]:
                visit(parent, path | {parent})

    for lemma in reversed(list(parents)):
        visit(lemma, frozenset([lemma]))
    return {lemma: kept[lemma] for lemma in parents}
