"""Domains, contexts, and what a new kind of claim or rule must supply."""

import pytest
from by_hand import certificate, claim, domain
from iuaproof.kernel.rule import Theorem

from iuaproof.kernel import limits
from iuaproof.kernel.claims.claim import Claim, box_of
from iuaproof.kernel.claims.range import RangeClaim
from iuaproof.kernel.errors import Invalid, Rejected
from iuaproof.kernel.numbers import ONE
from iuaproof.proofs.replay import sketch
from iuaproof.proofs.rule import Context, ProofStep


def test_a_side_may_be_a_point_but_not_empty():
    assert box_of(domain(x=(1, 1), y=(-2, 3))) == ((1, 1), (-2, 3))
    with pytest.raises(Invalid, match=r"x=2:1 is empty; did you mean x=1:2\?"):
        box_of(domain(x=(2, 1)))


def test_the_number_of_variables_is_limited_at_its_boundary(monkeypatch):
    monkeypatch.setattr(limits, "VARIABLES", 2)
    assert len(box_of(domain(x=(0, 1), y=(0, 1)))) == 2
    with pytest.raises(Invalid, match="from 1 to 2 variables"):
        box_of(domain(x=(0, 1), y=(0, 1), z=(0, 1)))


@pytest.mark.parametrize(
    "call",
    [
        lambda: Claim().network(),
        lambda: Claim().conclude(Theorem()),
        lambda: ProofStep().lemmas(),
        lambda: ProofStep().prove(None),
        lambda: ProofStep().build(None, None, []),
    ],
)
def test_a_missing_method_does_not_pass_in_silence(call):
    with pytest.raises(NotImplementedError):
        call()


def test_a_claim_with_no_network_has_no_activation_and_builds_nothing():
    about = RangeClaim("x", domain(x=(0, 1)), ONE, ())
    with pytest.raises(Rejected, match="this kind of claim has no network"):
        _ = Context(about, False).activation
    with pytest.raises(Rejected, match="this kind of certificate has no network"):
        sketch(certificate(about))


def test_a_step_sees_only_what_came_before_it():
    about, steps, theorems = claim("x", 1, x=(0, 1)), (ProofStep(), ProofStep()), (Theorem(), Theorem())
    context = Context(about, True, steps, theorems)
    assert context.cite(1) == (steps[1], Context(about, True, steps[:1], theorems[:1]))
    assert context.theorem(0) is theorems[0]
    for index in (-1, 2):
        with pytest.raises(Rejected, match=f"step {index} is cited, but is not an earlier step"):
            context.theorem(index)


def test_only_an_approximation_concludes_an_approximation():
    with pytest.raises(Rejected, match="the last step is not about an approximation"):
        claim("x", 1, x=(0, 1)).conclude(Theorem())
