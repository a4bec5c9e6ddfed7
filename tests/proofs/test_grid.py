"""The grid rule on a certificate written by hand."""

import itertools

import numpy as np
import pytest
from by_hand import IDEAL, accepted, assert_values, bounds_on_f, certificate, claim, parameters, rejection
from msgspec.structs import replace
from support import worst_error

from iuaproof.kernel.axioms import grid
from iuaproof.kernel.axioms.grid import heights, shape_of
from iuaproof.kernel.errors import Rejected
from iuaproof.kernel.evidence import Cell, Cut, Evidence, Tiling
from iuaproof.kernel.numbers import HALF, ONE, ZERO, Q
from iuaproof.proofs import quotas
from iuaproof.proofs.replay import sketch
from iuaproof.proofs.rules.grid import Grid, modulus, require_affordable
from iuaproof.proofs.rules.slices import Levels
from iuaproof.proofs.sizes import neurons_of

# At the vertex (i, j), f is 3 + i − j. Slice k starts at 1 + k and has its threshold at 3/2 + k.
E = Q(1, 100)
CLAIM = claim("2*x - y/2 + 1/2", 4, x=(1, 2), y=(-1, 1))
STEP = Grid(
    goal=None,
    construction="shallow",
    switch=IDEAL,
    levels=Levels(ONE, ONE, ZERO),
    spacing=(HALF, Q(2)),
    evidence=Evidence((HALF, Q(2)), [Cell((Q(2), -HALF), HALF, E)], "."),
    boxes=[((0, 2), (0, 1)), ((0, 2), (0, 0)), ((1, 2), (0, 1)), ((1, 2), (0, 0)), ((2, 2), (0, 1)), ((2, 2), (0, 0))],
    slices=[[0], [1, 2], [3, 4], [5]],
)


def test_the_network_takes_the_values_of_the_vertices():
    checked = accepted(CLAIM, STEP)
    vertices = list(itertools.product(range(3), range(2)))
    assert_values(checked.network, [(1 + i / 2, 2 * j - 1) for i, j in vertices], [[3 + i - j for i, j in vertices]])
    assert worst_error(CLAIM, checked.network, count=40) <= 1 / 4


def test_the_lemmas_get_the_measured_values():
    measured = parameters(accepted(CLAIM, STEP))
    wanted = {"m": 2, "G": 2, "K": 4, "ω": 2 + E, "o": HALF, "f_min": 2 - E, "f_max": 5 + E}
    assert {name: measured.values[name] for name in wanted} == wanted
    assert bounds_on_f(CLAIM, STEP) == [(2 - E, 5 + E)]
    assert measured.notes == {"ω": "cell 0"}


def test_a_constant_needs_no_slice():
    evidence = replace(STEP.evidence, tree=[Cell((ZERO, ZERO), ONE, E)])
    checked = accepted(replace(CLAIM, function="1"), replace(STEP, evidence=evidence, boxes=[], slices=[]))
    assert (parameters(checked).values["G"], neurons_of(checked.network)) == (0, 0)


def test_a_step_may_state_its_own_goal():
    other = claim("x", 1, x=(1, 2), y=(-1, 0))
    network = sketch(certificate(other, replace(STEP, goal=CLAIM.goal())))
    assert_values(network, [(1, -1), (2, -1)], [[3, 5]])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"slices": [[0], [1, 6]]}, "a box that does not exist"),
        ({"slices": [[0], [1, 2, 0]]}, "slice 1 lists the box [(0, 2), (0, 1)], which has a vertex below"),
        ({"slices": [[0], [1]]}, "slice 1 leaves out the admissible box [(1, 2), (0, 1)]"),
        ({"boxes": [STEP.boxes[0], STEP.boxes[1], ((1, 2),)], "slices": [[0], [1, 2]]}, "wrong number of sides"),
        ({"boxes": [((0, 2), (0, 2))], "slices": [[0]]}, "is not a box of the grid"),
        ({"spacing": (HALF, ZERO)}, "positive spacing"),
    ],
)
def test_rejected(change, reason):
    assert reason in rejection(CLAIM, replace(STEP, **change))


def test_building_checks_the_spacing():
    with pytest.raises(Rejected, match="positive spacing"):
        sketch(certificate(CLAIM, replace(STEP, spacing=(HALF, ZERO))))


def test_the_grid_covers_the_domain_with_the_fewest_vertices():
    assert shape_of(((ONE, Q(3)), (ONE, Q(7, 2)), (Q(5), Q(5))), (ONE, ONE, ONE)) == (3, 4, 1)


def flat(*sides):
    m = len(sides)
    return Tiling(Evidence((ONE,) * m, [Cell((ZERO,) * m, ZERO, ZERO)], ""), sides), (ONE,) * m


def test_the_limits_of_a_grid(monkeypatch):
    monkeypatch.setattr(quotas, "GRID_VERTICES", 6)
    point, fits = (ZERO, ZERO), (ZERO, Q(5))
    require_affordable(*flat(fits, *[point] * 31), ZERO, ONE)
    assert heights(*flat(fits, *[point] * 31), ZERO, ONE, 3).ravel().tolist() == [1] * 6
    for sides in ([(ZERO, Q(6))], [point] * 33):
        with pytest.raises(Rejected, match="too many vertices"):
            require_affordable(*flat(*sides), ZERO, ONE)


def test_a_vertex_belongs_to_the_cell_that_holds_it():
    tree = [Cut(0, Q(5, 2)), Cell((ZERO,), ONE, ZERO), Cut(0, Q(11, 4)), Cell((ZERO,), Q(2), ZERO)]
    tiling = Tiling(Evidence((ONE,), [*tree, Cell((Q(4),), Q(-10), ZERO)], ""), ((ONE, Q(4)),))
    assert heights(tiling, (ONE,), ONE, HALF, 20).tolist() == [1, 1, 3, 11]
    assert heights(tiling, (ONE,), Q(5), HALF, 20).tolist() == [0, 0, 0, 3]
    assert modulus(tiling, (ONE,)) == (4, 2)


def test_boxes_that_end_inside_the_grid():
    """The mirror image, where f is 5 − i − j."""
    about = replace(CLAIM, function="13/2 - 2*x - y/2")
    evidence = replace(STEP.evidence, tree=[Cell((Q(-2), -HALF), Q(13, 2), E)])
    boxes = [((2 - b, 2 - a), side) for (a, b), side in STEP.boxes]
    network = accepted(about, replace(STEP, evidence=evidence, boxes=boxes)).network
    vertices = list(itertools.product(range(3), range(2)))
    assert_values(network, [(1 + i / 2, 2 * j - 1) for i, j in vertices], [[5 - i - j for i, j in vertices]])


def test_long_numbers_count_against_the_number_of_vertices(monkeypatch):
    def found(first=ZERO, slope=ZERO):
        cells = [Cut(0, ONE), Cell((ZERO,), ZERO, ZERO), Cell((slope,), ZERO, ZERO)]
        tiling = Tiling(Evidence((ONE,), cells, ""), ((ZERO, Q(3)),))
        require_affordable(tiling, (ONE,), first, ONE)
        return heights(tiling, (ONE,), first, ONE, 1).tolist()

    # There are 4 vertices. The short numbers have 8 bits together, and 2^k has k more than 0.
    monkeypatch.setattr(quotas, "GRID_BITS", 4 * 108)
    assert found(first=Q(2**100)) == [0] * 4
    assert found(slope=Q(2**100)) == [1] * 4
    for long in ("first", "slope"):
        with pytest.raises(Rejected, match="too long for so many vertices"):
            found(**{long: Q(2**101)})


def test_an_axis_is_never_dropped_in_silence():
    with pytest.raises(Rejected, match="another number of inputs"):
        sketch(certificate(claim("x", 1, x=(1, 2)), replace(STEP, goal=CLAIM.goal())))
    with pytest.raises(ValueError, match="shorter"):
        modulus(Tiling(STEP.evidence, CLAIM.goal().box), (HALF,))


def test_the_search_for_maximal_boxes_follows_only_spans_that_cannot_grow(monkeypatch):
    """Or else one box in a large grid would take a time that is quadratic in each side."""
    calls, search = [], grid.maximal_boxes
    monkeypatch.setattr(grid, "maximal_boxes", lambda *args: calls.append(1) or search(*args))
    admissible = np.pad(np.ones((9, 9, 9), bool), 1)
    assert (list(search(admissible)), len(calls)) == ([((1, 9),) * 3], 2)
