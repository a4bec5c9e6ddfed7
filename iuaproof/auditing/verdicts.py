"""From a proof that holds or fails to a verdict on the network. Only the kernel says proved or refuted."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from ..confirm.decide import decide, violation
from ..kernel.boxes import Witness
from ..kernel.errors import Failure
from ..kernel.evidence import Tiling, as_interval
from ..kernel.lemma import closure, conditions_of, discharge
from ..kernel.network import Network
from ..kernel.numbers import Box
from ..kernel.rule import Goal
from ..search.defined import single_outputs
from .designs import Choice, GridDesign


@dataclass(frozen=True)
class Outcome:
    verdict: Literal["proved", "refuted", "rejected", "undecided"]
    basis: Literal["check", "parameters", "cover", "witness", "none"]
    note: str
    witness: Witness | None = None


CHECKED = Outcome("proved", "check", "the kernel checked the whole certificate and built its network")


@lru_cache(maxsize=128)
def _prove_evidence(tiling: Tiling, goal: Goal) -> None:
    tiling.prove(goal.graph)


def from_parameters(design: GridDesign, choice: Choice) -> Outcome:
    """The kernel's check, less the list of boxes: the network is the one that lists those which the rule asks for."""
    _prove_evidence(design.layout(choice)[2], design.goal)
    values = design.kernel_values(choice)
    for lemma in closure(design.lemmas()):
        discharge(lemma)
    for condition in conditions_of(design.lemmas()):
        condition.check(values)
    note = "the kernel proved the evidence, the lemmas and the conditions; the network was not built"
    return Outcome("proved", "parameters", note)


def _refuted(witness: Witness) -> Outcome:
    (least, greatest), (lo, hi) = witness.function, witness.network
    if witness.inclusion == "outer":
        how = f"miss f's range by {max(least - lo, hi - greatest):.6g}, which is more than δ"
    else:
        short = max(lo - least, greatest - hi)
        how = f"fall short of f's range by {short:.6g}, which is more than δ: the inner inclusion fails"
    return Outcome("refuted", "witness", f"on the box below the network's bounds {how}", witness)


def searched(goal: Goal, network: Network) -> Outcome:
    """For a network whose proof fails."""
    decision = decide(goal, network)
    if decision.witness:
        return _refuted(decision.witness)
    if decision.covered:
        note = "the kernel checked a cover of every box, in real arithmetic; `check` rejects this proof"
        return Outcome("proved", "cover", note)
    note = (
        f"this proof fails, but no violation was found. The search did not cover every box; its worst error in "
        f"{decision.boxes:,} boxes was {decision.worst:.3g}·δ"
    )
    return Outcome("undecided", "none", note)


def replayed(goal: Goal, network: Network, box: Box) -> Outcome:
    """For one box, with no search."""
    for output, function in enumerate(single_outputs(goal.graph)):
        if witness := violation(function, goal, network, output, box):
            return _refuted(witness)
    note = "this proof fails, but the given box shows no violation"
    with suppress(Failure):
        bounds = network.bounds(as_interval([box]).in_doubles())
        note += "; the network's bounds there are " + ", ".join(
            f"[{lo:.9g}, {hi:.9g}]" for lo, hi in zip(bounds.lo[:, 0], bounds.hi[:, 0], strict=True)
        )
    return Outcome("undecided", "none", note)
