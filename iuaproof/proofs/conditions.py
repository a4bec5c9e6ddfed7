"""Conditions at particular values, in exact arithmetic. The kernel has sympy check them; these say by how much."""

from collections.abc import Iterable, Mapping
from functools import cache

from ..kernel.lemma import Condition, Lemma, closure
from ..kernel.numbers import Q
from ..kernel.terms import value_of


def conditions_of(lemmas: Iterable[Lemma]) -> list[Condition]:
    """With those of the lemmas that they use."""
    return list(dict.fromkeys(condition for lemma in closure(lemmas) for condition in lemma.requires))


@cache
def parameters_of(condition: Condition) -> frozenset[str]:
    return frozenset(variable.name for variable in condition.inequality.variables)


def sides(condition: Condition, values: Mapping[str, Q]) -> tuple[Q, Q]:
    left, right = condition.inequality.args
    return value_of(left, values), value_of(right, values)


def margin_of(condition: Condition, values: Mapping[str, Q]) -> Q:
    """How far the sides may close in before the condition fails; negative if they have crossed."""
    left, right = sides(condition, values)
    return right - left if condition.inequality.op in ("<", "<=") else left - right


def allows(condition: Condition, margin: Q) -> bool:
    return margin > 0 if condition.inequality.op in ("<", ">") else margin >= 0


def holds(condition: Condition, values: Mapping[str, Q]) -> bool:
    return allows(condition, margin_of(condition, values))
