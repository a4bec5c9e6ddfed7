"""From a proof that holds or fails to a verdict on the network."""

from contextlib import suppress

from ..claims.checking import Checked, check
from ..confirm.confirmation import Disagreement
from ..confirm.decide import decide, violation
from ..confirm.witness import Witness
from ..construct.design import Choice, Design
from ..construct.grid import GridDesign
from ..kernel.check import Verdict, check_parameters
from ..kernel.claims.claim import Goal
from ..kernel.errors import Failure
from ..kernel.evidence import as_interval
from ..kernel.network import Network
from ..kernel.numbers import Box
from ..search.defined import single_outputs
from .results import AuditResult

CHECKED = AuditResult(
    verdict="proved", basis="check", note="the kernel checked the whole certificate and built its network"
)


def inconclusive(reason: str) -> AuditResult:
    return AuditResult(verdict="undecided", reason=reason)


def _if_proved(checked: Checked | Verdict, proved: AuditResult) -> AuditResult:
    if checked.verdict == "proved":
        return proved
    return inconclusive(f"the conditions hold, but the check did not pass: {checked.reason}")


def from_parameters(design: GridDesign, choice: Choice) -> AuditResult:
    """The kernel's check of the evidence, the lemmas and their conditions, without the list of boxes."""
    tiling = design.lattice(choice).tiling
    checked = check_parameters(design.lemmas, design.values(choice), tiling, design.goal.graph)
    note = (
        "the kernel proved the evidence, the lemmas, and the conditions at values that untrusted code measured; "
        "the network was not built, so this is weaker than a check"
    )
    return _if_proved(checked, AuditResult(verdict="proved", basis="parameters", note=note))


def settle(design: Design, choice: Choice, most: int) -> tuple[AuditResult, Network | None]:
    """For parameters whose conditions hold. The network is built if it has at most `most` neurons."""
    if step := design.step(choice, most):
        checked = check(design.certificate(choice, step))
        return _if_proved(checked, CHECKED), checked.network
    if isinstance(design, GridDesign):
        return from_parameters(design, choice), None
    return inconclusive(f"the conditions hold, but the network has over {most:,} neurons"), None


def _refuted(witness: Witness) -> AuditResult:
    (least, greatest), (lo, hi) = witness.function, witness.network
    if witness.inclusion == "outer":
        how = f"miss f's range by {max(least - lo, hi - greatest):.6g}, which is more than δ"
    else:
        short = max(lo - least, greatest - hi)
        how = f"fall short of f's range by {short:.6g}, which is more than δ: the inner inclusion fails"
    reason = f"on the box below the network's bounds {how}"
    return AuditResult(verdict="refuted", reason=reason, basis="witness", witness=witness)


def _searched(goal: Goal, network: Network) -> AuditResult:
    """For a network whose proof fails."""
    decision = decide(goal, network)
    if decision.witness:
        return _refuted(decision.witness)
    if decision.covered:
        note = "the kernel checked a cover of every box, in real arithmetic; a check rejects this proof"
        reason = "this proof fails, but the claim holds by search"
        return AuditResult(verdict="proved", reason=reason, basis="cover", note=note)
    return inconclusive(
        f"this proof fails, but no violation was found. The search did not cover every box; its worst error in "
        f"{decision.boxes:,} boxes was {decision.worst:.3g}·δ"
    )


def _replayed(goal: Goal, network: Network, box: Box) -> AuditResult:
    """For one box, with no search."""
    for output, function in enumerate(single_outputs(goal.graph)):
        if witness := violation(function, goal, network, output, box):
            return _refuted(witness)
    note = "this proof fails, but the given box shows no violation"
    with suppress(Failure):
        bounds = network.bounds(as_interval([box]).in_doubles())
        ends = zip(bounds.lo[:, 0], bounds.hi[:, 0], strict=True)
        note += "; the network's bounds there are " + ", ".join(f"[{lo:.9g}, {hi:.9g}]" for lo, hi in ends)
    return inconclusive(note)


def on_network(goal: Goal, network: Network, holds: bool, box: Box | None) -> AuditResult:
    """`holds` says whether the kernel has checked its proof. A given box is tested in place of a search."""
    if box is None:
        return CHECKED if holds else _searched(goal, network)
    outcome = _replayed(goal, network, box)
    if holds and outcome.witness:
        raise Disagreement(f"a proved network violates its claim on {box}")
    return CHECKED if holds else outcome
