"""A claim about labelled points, on its own."""

import numpy as np
import pytest
from by_hand import domain
from msgspec.structs import replace

from iuaproof.claims.robust.refutation import check_conflict, check_misclassified
from iuaproof.kernel.claims.robust import Robust
from iuaproof.kernel.errors import Rejected
from iuaproof.kernel.evaluation import evaluate
from iuaproof.kernel.interval import point
from iuaproof.kernel.numbers import HALF, ONE, ZERO, Q

POINTS = ((ZERO, Q(4)), (Q(3), ONE))
CLAIM = Robust(None, domain(x=(0, 4), y=(0, 4)), ONE, "relu", ("x", "y"), ("a", "b"), (0, 1), POINTS)
BINARY = replace(CLAIM, function="x")
SEVERAL = replace(CLAIM, function="x; y; 2", classes=("a", "b", "c"))


def test_balls_are_clipped_to_the_domain():
    balls = CLAIM.balls()
    assert (balls.lo.tolist(), balls.hi.tolist()) == ([[0, 2], [3, 0]], [[1, 4], [4, 2]])


def test_only_the_leads_of_several_outputs_are_compared_with_zero():
    found = [(claim.binary, claim.threshold) for claim in (CLAIM, BINARY, SEVERAL)]
    assert found == [(False, HALF), (True, HALF), (False, 0)]


@pytest.mark.parametrize(("claim", "leads"), [(BINARY, [Q(-9, 2), Q(9, 2)]), (SEVERAL, [2, -2, -3])])
def test_a_lead_is_an_output_less_its_best_rival(claim, leads):
    found = evaluate(claim.leads(range(len(leads))), point(np.array([[Q(5)], [Q(3)]])))
    assert found.values.lo[:, 0].tolist() == leads


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"points": (POINTS[0], (Q(5), ONE))}, "point 1 is outside the domain"),
        ({"points": (POINTS[0], (ONE, -ONE))}, "point 1 is outside the domain"),
        ({"points": (POINTS[0], (ONE,))}, "one coordinate for each variable"),
        ({"points": (), "labels": ()}, "a claim needs points"),
        ({"labels": (0, 2)}, "not one of the classes"),
        ({"labels": (-1, 0)}, "not one of the classes"),
    ],
)
def test_malformed_claims(change, reason):
    with pytest.raises(Rejected, match=reason):
        replace(CLAIM, **change).centres()


def test_one_point_is_enough():
    assert replace(CLAIM, points=POINTS[:1], labels=(0,)).centres().tolist() == [[0], [4]]


def test_balls_must_meet_on_every_axis():
    with pytest.raises(Rejected, match="do not meet"):
        check_conflict(replace(CLAIM, points=((ZERO, ONE), (Q(3), ONE))), 0, 1)


def test_a_witness_must_be_in_the_ball_on_every_axis():
    with pytest.raises(Rejected, match="not in the point's ball"):
        check_misclassified(BINARY, 0, (ONE, ZERO))


def test_a_refutation_encloses_the_outputs():
    ((lo, hi),) = check_misclassified(replace(CLAIM, function="sqrt(2*x)"), 0, (ONE, Q(4))).function
    assert lo < 2**0.5 < hi


def test_a_lead_that_may_be_positive_refutes_nothing():
    """The lead of class 0 is 10^−40, which no enclosure of these square roots can show."""
    claim = replace(CLAIM, function="1/2 - 1e-40 + sqrt(2*x) - sqrt(8*x)/2")
    with pytest.raises(Rejected, match="not shown to give"):
        check_misclassified(claim, 0, (ONE, Q(4)))
