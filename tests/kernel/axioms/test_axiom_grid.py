"""The axioms of a grid."""

import itertools
import random

import numpy as np
import pytest
from small_proofs import BOXES, GAMMA, MODELS, PLANE, SADDLE, World, box, function, rejects, saddle, started

from iuaproof.kernel import tasks
from iuaproof.kernel.axioms.cells import Cells, Scope
from iuaproof.kernel.axioms.grid import Vertices, heights, maximal_boxes, shape_of
from iuaproof.kernel.evidence import Cell, Cut, Evidence, Tiling
from iuaproof.kernel.facts import Bound, Joined
from iuaproof.kernel.numbers import HALF, ONE, ZERO, Q
from iuaproof.kernel.predicates import APART, COVERED, FITS, WIDENS

SPACINGS = [GAMMA, (Q(3, 16), Q(3, 32))]  # the second grid overhangs the domain, and misses the cuts
FIRST, TAU, SLICES = Q(-9, 4), Q(3, 4), 7


def vertices(spacing):
    """Per axis their coordinates; and for each, its cell and the value of that cell's model."""
    axes = [np.arange(float(lo), float(hi + h), float(h)) for (lo, hi), h in zip(PLANE, spacing, strict=True)]
    x, y = np.meshgrid(np.minimum(axes[0], 3), np.minimum(axes[1], 1), indexing="ij")
    cells = np.where(x < 2, 0, np.where(y < 0, 1, 2))
    planes = [float(m.slopes[0]) * x + float(m.slopes[1]) * y + float(m.offset) for m in MODELS]
    return axes, cells, np.choose(cells, planes)


def grid_world(spacing, seed=0):
    """The grid of x·y, and what each of its ghosts V stands for."""
    proof, inputs, scope = saddle()
    grid, world = Vertices(scope, spacing, FIRST, TAU, SLICES), World(proof, seed=seed)
    (axes, cells, values), facts = vertices(spacing), list(grid.cells())
    x, y = (
        (at > lo[:, None] - float(h)) & (at < hi[:, None] + float(h))
        for at, lo, hi, h in zip(axes, world.lo, world.hi, spacing, strict=True)
    )
    lo, hi = world(scope.within().args[0])
    for number, (widens, _) in enumerate(facts):
        taken = x[:, :, None] & y[:, None, :] & (cells == number)
        lo = np.minimum(lo, np.where(taken, values, np.inf).min(axis=(1, 2)))
        hi = np.maximum(hi, np.where(taken, values, -np.inf).max(axis=(1, 2)))
        _, after, here, model, _ = widens.args
        world.meant |= {after: (lo, hi), here: world.meets(BOXES[number]), model: world.model(number)}
    return grid, world, [fact.args[0] for fact in inputs], facts


def all_maximal(admissible):
    """By trying every box, and every way to make it one longer."""

    def fits(ends):
        inside = all(0 <= a and b < n for (a, b), n in zip(ends, admissible.shape, strict=True))
        return inside and admissible[tuple(slice(a, b + 1) for a, b in ends)].all()

    def longer(ends):
        for i, (a, b) in enumerate(ends):
            yield from ((*ends[:i], side, *ends[i + 1 :]) for side in ((a - 1, b), (a, b + 1)))

    every = itertools.product(*(itertools.combinations_with_replacement(range(n), 2) for n in admissible.shape))
    return [ends for ends in every if fits(ends) and not any(map(fits, longer(ends)))]


@pytest.mark.parametrize("shape", [(1,), (9,), (1, 4), (5, 4), (3, 3, 3), (2, 2, 2, 2)])
def test_maximal_boxes_are_those_of_brute_force(shape):
    rng = np.random.default_rng(0)
    for density in (0, 0.4, 0.6, 0.7, 0.8, 0.9, 1):
        admissible = rng.random(shape) < density
        assert sorted(maximal_boxes(admissible)) == all_maximal(admissible)


def test_the_search_for_boxes_counts_its_work():
    def spent(admissible):
        counts = []
        token = tasks.meter.set(lambda operations, on: counts.append(operations))
        list(maximal_boxes(admissible))
        tasks.meter.reset(token)
        return counts

    assert spent(np.arange(16) % 8 < 4) == [1002, 400]
    assert spent(np.ones((2, 8), bool)) == [1002, 1002, 3003, 200]


@pytest.mark.parametrize("spacing", SPACINGS)
def test_a_height_counts_the_thresholds_that_a_vertex_reaches(spacing):
    _, _, values = vertices(spacing)
    expected = sum(values >= float(FIRST + k * TAU) for k in range(SLICES))
    assert (expected.min(), expected.max()) == (0, SLICES)
    np.testing.assert_array_equal(heights(Tiling(SADDLE, PLANE), spacing, FIRST, TAU, SLICES), expected)


def test_a_flat_side_has_one_vertex():
    assert shape_of(box((1, 1), (0, 1), (0, 1)), (ONE, HALF, Q(2, 5))) == (1, 3, 4)


@pytest.mark.parametrize("spacing", SPACINGS)
def test_each_cell_widens_the_values_of_the_vertices(spacing):
    _, world, _, facts = grid_world(spacing)
    values = facts[0][1].args[1]
    for cell, (widens, fits) in zip(MODELS, facts, strict=True):
        assert world.true(WIDENS, widens)
        assert world.true(FITS, fits)
        assert (widens.args[0], *widens.args[2:4]) == (values, fits.args[0], fits.args[2])
        assert widens.args[4] == abs(cell.slopes[0]) * spacing[0] + abs(cell.slopes[1]) * spacing[1]
        assert not world.holds(WIDENS, (*widens.args[:4], ZERO))
        values = widens.args[1]


def inside(forms, spacing, ends, room=ZERO):
    """The proposition that B lies in a grid box, widened by a share of the spacing."""
    bounds = []
    for x, (start, _), h, (a, b) in zip(forms, PLANE, spacing, ends, strict=True):
        bounds += [Bound("lo", x, start + (a - room) * h), Bound("hi", x, start + (b + room) * h)]
    return Joined("and", *bounds)


@pytest.mark.parametrize(("spacing", "room"), [(SPACINGS[0], ZERO), (SPACINGS[1], HALF)])
def test_a_cover_is_true_and_needs_every_maximal_box(spacing, room):
    grid, world, forms, facts = grid_world(spacing)
    _, _, values = vertices(spacing)
    for k in range(SLICES):
        needed = list(maximal_boxes(values >= float(FIRST + k * TAU)))
        listed = [inside(forms, spacing, ends, room) for ends in needed]
        fact = grid.cover(k, some := Joined("or", *listed))
        assert fact.args == (facts[-1][0].args[1], FIRST + k * TAU, some)
        assert world.true(COVERED, fact)
        for i, ends in enumerate(needed):
            with rejects(f"slice {k} leaves out the admissible box {list(ends)}"):
                grid.cover(k, Joined("or", *listed[:i], *listed[i + 1 :]))
    assert not world.holds(COVERED, (fact.args[0], FIRST, some))


@pytest.mark.parametrize("spacing", SPACINGS)
def test_apart_is_true_at_the_highest_threshold_that_the_box_reaches(spacing):
    grid, world, forms, facts = grid_world(spacing)
    (axes, _, values), rng, seen = vertices(spacing), random.Random(0), set()
    for _ in range(150):
        bounds, broken = [], [np.ones(len(at), bool) for at in axes]
        for axis, end in rng.choices(list(itertools.product(range(2), ["lo", "hi"])), k=rng.randint(0, 4)):
            number = PLANE[axis][0] + spacing[axis] * Q(rng.randint(-2, 2 * len(axes[axis])), 2)
            bounds.append(Bound(end, forms[axis], number))
            broken[axis] &= axes[axis] < float(number) if end == "lo" else axes[axis] > float(number)
        outside, reached = Joined("or", *bounds), values[np.ix_(*broken)]
        if reached.size == 0 or reached.min() < float(FIRST):
            seen.add(reason := "has a vertex below every threshold" if reached.size else "is not a box of the grid")
            with rejects(reason):
                grid.apart(outside)
            continue
        highest = max(FIRST + k * TAU for k in range(SLICES) if float(FIRST + k * TAU) <= reached.min())
        fact = grid.apart(outside)
        assert fact.args == (facts[-1][0].args[1], highest, outside)
        assert world.true(APART, fact)
        seen.add(highest)
    assert len(seen) >= 7


def line(checking=True):
    """x on [0, 1], with vertices and thresholds at the quarters."""
    proof, inputs = started((0, 1), checking=checking)
    evidence = Evidence((Q(1, 4),), [Cell((ONE,), ZERO, Q(1, 64))], ".")
    scope = Scope(Cells(proof, function("x"), box((0, 1)), evidence), inputs)
    return Vertices(scope, (Q(1, 4),), ZERO, Q(1, 4), 5), inputs[0].args[0], scope


def test_a_side_with_no_bound_runs_to_the_end_of_the_grid():
    grid, x, _ = line()
    assert grid.cover(0, Joined("and")).args[1] == 0
    assert grid.cover(2, Bound("lo", x, HALF)).args[1] == HALF
    assert (
        grid.cover(2, Joined("and", Bound("lo", x, HALF), Bound("lo", x, ZERO), Bound("hi", x, Q(9)))).args[1] == HALF
    )
    with rejects("slice 2 leaves out the admissible box [(2, 4)]"):
        grid.cover(2, Bound("lo", x, Q(51, 100)))
    with rejects("slice 2 leaves out the admissible box [(2, 4)]"):
        grid.cover(2, Joined("and", Bound("lo", x, HALF), Bound("hi", x, Q(99, 100))))


@pytest.mark.parametrize("k", [-1, 5])
def test_a_cover_is_of_one_of_the_slices(k):
    with rejects(f"there is no slice {k}"):
        line()[0].cover(k, Joined("and"))


def test_the_propositions_must_bound_the_sides():
    grid, x, scope = line()
    own = Bound("lo", x, HALF)
    nested = Joined("and", Joined("or", own, own), own)
    for proposition in (Bound("lo", x.shift(ONE), HALF), scope.domain().args[0], nested):
        for axiom in (grid.apart, lambda some: grid.cover(2, some)):
            with rejects("the proposition is not about the sides of the box"):
                axiom(proposition)


@pytest.mark.parametrize(
    ("spacing", "tau", "reason"),
    [
        ((Q(1, 4), Q(1, 7)), TAU, "the evidence is not widened by a whole grid spacing"),
        ((Q(1, 4), ZERO), TAU, "each axis needs a positive spacing"),
        ((Q(1, 4),), TAU, "each axis needs a positive spacing"),
        (GAMMA, ZERO, "τ must be positive"),
    ],
)
def test_a_malformed_grid_is_rejected(spacing, tau, reason):
    with rejects(reason):
        Vertices(saddle()[2], spacing, FIRST, tau, SLICES)


def test_a_sketch_looks_at_no_vertex():
    grid, _, scope = line(checking=False)
    assert list(grid.cells()) == []
    assert grid.cover(1, None).args == (scope.within().args[0], Q(1, 4), None)
    assert grid.apart(None).args == (scope.within().args[0], ONE, None)


def test_a_vertex_with_no_cell_gets_no_height():
    cells = [Cut(0, HALF), *[Cell((ZERO,), ZERO, ZERO)] * 2]
    tiling = Tiling(Evidence((ONE,), cells, ""), ((ZERO, ONE),))
    tiling.cells.pop()
    with rejects("a vertex lies in no cell"):
        heights(tiling, (ONE,), ZERO, ONE, 3)
