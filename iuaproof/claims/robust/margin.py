"""A robust classifier from a function: find its margin on the balls, and approximate it to within less."""

import re
from dataclasses import dataclass

import numpy as np
from msgspec import structs

from ...construct import auto
from ...construct.parameters import OverLimit, Setting, round_down
from ...formats.decimals import to_multiple
from ...kernel.claims.claim import Goal
from ...kernel.claims.robust import Robust
from ...kernel.errors import Rejected, Undecided
from ...kernel.function import Function
from ...kernel.interval import Array, Interval, point
from ...kernel.numbers import Q, exact, show
from ...proofs.rule import ProofStep
from ...proofs.rules.robust import Margin
from ...search.bracket import Bracket, bracket
from ...search.floats import values
from .refutation import Refutation, check_misclassified

_PIECES = 2_000_000  # of all the balls of a class, in one round
_ROUNDS = 24


@dataclass(frozen=True)
class Lead:
    """On every ball the label leads by at least `margin`. It is least on the ball of `point`."""

    margin: Q
    point: int
    refinements: tuple[str, ...]


class NoMargin(Undecided):
    def __init__(self, point: int) -> None:
        super().__init__("f is not shown to keep a margin from the boundary between classes, nor to cross it")
        self.point = point


def _above(lead: Function, balls: Interval, least: float) -> Bracket:
    """Shows the lead to be nearly `least` or more on each ball, or finds smaller values."""
    count = balls.lo.shape[1]
    known = Interval(np.full(count, least), np.full(count, np.inf))
    budget = int(np.clip(_PIECES // (count * len(balls.lo)), 64, 100_000))
    return bracket(lead, balls, np.zeros(balls.lo.shape), lambda _: np.full(count, least / 16), budget, known)


def _refute(claim: Robust, balls: Interval, index: int, near: Array) -> Refutation | None:
    """Try the point itself, then the short decimals around a point of doubles, and then that point."""
    lo, hi = balls.lo[:, index], balls.hi[:, index]
    at = point(near).in_rationals().lo
    short = ([to_multiple(q, Q(1, 10**places), "nearest") for q in at] for places in (1, 2, 3, 6, 12))
    for x in (claim.points[index], *short, at):
        try:
            return check_misclassified(claim, index, tuple(np.clip(np.array(x, object), lo, hi)))
        except Rejected:
            continue
    return None


def find_margin(claim: Robust) -> Lead | Refutation:
    """A margin within an eighth of the best where the search allows, or a point that f gives another class."""
    balls, labels = claim.balls(), np.array(claim.labels)
    members = {label: np.flatnonzero(labels == label) for label in sorted(set(claim.labels))}
    leads = {label: claim.leads([label]) for label in members}
    lowest = point(claim.centres()).in_doubles().lo
    attained, bound = np.zeros(len(labels)), np.zeros(len(labels))
    for label, own in members.items():
        attained[own] = values(leads[label], lowest[:, own])[0]
    refinements = [""] * len(claim.classes)
    for _ in range(_ROUNDS):
        least = float(attained.min())
        if not 0 < least < np.inf:
            break
        for label, own in members.items():
            found = _above(leads[label], balls[:, own], least)
            lower = found.inner.lo < least
            attained[own[lower]], lowest[:, own[lower]] = found.inner.lo[lower], found.lowest[:, lower]
            bound[own], refinements[label] = found.outer.lo, str(found.splits)
        # A further round helps only if this one has found a smaller value.
        settled = attained.min() > least * 15 / 16
        if bound.min() > (0 if settled else max(attained.min(), 0) * 7 / 8):
            margin = round_down(exact(float(bound.min())) * Q(1023, 1024), 8)
            return Lead(margin, int(attained.argmin()), tuple(refinements))
        if settled:
            break
    for index in np.argsort(attained, kind="stable")[:32].tolist():
        if refutation := _refute(claim, balls, index, lowest[:, index]):
            return refutation
    raise NoMargin(int((bound if attained.min() > 0 else attained).argmin()))


def leads_formula(formula: str, classes: int) -> str:
    """`Robust.leads` as text."""
    parts = [part.strip() for part in formula.split(";")]
    definitions, outputs = parts[:-classes], parts[-classes:]
    stem = "f" + "_" * max(map(len, re.findall("_*", formula))) + "_"  # begins no name in the formula
    names = [f"{stem}{i}" for i in range(classes)]
    rivals = (", ".join(names[:i] + names[i + 1 :]) for i in range(classes))
    leads = [f"{name} - {'max' * (classes > 2)}({rest})" for name, rest in zip(names, rivals, strict=True)]
    return "; ".join([*definitions, *(f"{name} = {text}" for name, text in zip(names, outputs, strict=True)), *leads])


def prove(claim: Robust, lead: Lead, setting: Setting) -> list[ProofStep]:
    function, outputs = claim.goal().function, len(claim.goal().graph.outputs)
    formula = function if claim.binary else leads_formula(function, outputs)
    goal = Goal(formula, claim.domain, round_down(lead.margin * Q(63, 64), 8))
    try:
        *steps, last = auto.prove(goal, setting, "auto")
    except OverLimit as error:
        raise Undecided(
            f"the margin is only {show(lead.margin)}, and a network that close to f would have more than "
            f"{setting.max_neurons:,} neurons. Try a smaller radius or domain, a larger `max_neurons`, "
            "or the labelled points without `function`"
        ) from error
    return [*steps, structs.replace(last, goal=goal), Margin(len(steps), outputs, lead.margin, lead.refinements)]
