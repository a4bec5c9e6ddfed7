"""The axioms of evidence and of cuts."""

import random

import pytest
from small_proofs import BOXES, GAMMA, MODELS, PLANE, SADDLE, World, box, function, on_input, rejects, saddle, started

from iuaproof.kernel.axioms.cells import Cells, Scope
from iuaproof.kernel.evidence import Cell, Cut, Evidence
from iuaproof.kernel.numbers import HALF, ZERO, Q
from iuaproof.kernel.predicates import CUT, EXTENDS, FITS, HOLDS, REACHES, WITHIN, X


def regions(scope, world, seed):
    """Each region of a random tree of cuts, with its proposition and the fact that made it."""
    rng, fact = random.Random(seed), scope.domain()
    pending = [(PLANE, fact.args[0], 0, HOLDS, fact)]
    world.meant[fact.args[0]] = world.meets(PLANE)
    while pending:
        region, here, depth, *made = pending.pop()
        yield region, here, *made
        if depth < 4:
            axis = rng.randrange(2)
            lo, hi = region[axis]
            at = lo + (hi - lo) * Q(rng.choice([1, 2, 2, 3]), 4)
            fact = scope.cut(here, Cut(axis, at))
            for side, part in zip([(lo, at), (at, hi)], fact.args[4:], strict=True):
                smaller = tuple(side if i == axis else region[i] for i in range(2))
                world.meant[part] = world.meets(smaller)
                pending.append((smaller, part, depth + 1, CUT, fact))


def cell_of(region):
    inside = (all(a <= lo and hi <= b for (lo, hi), (a, b) in zip(region, cell, strict=True)) for cell in BOXES)
    return next((number for number, found in enumerate(inside) if found), None)


@pytest.mark.parametrize("seed", range(4))
def test_every_fact_about_a_region_is_true(seed):
    proof, _, scope = saddle()
    world, fitted = World(proof, seed=seed), 0
    assert world.true(WITHIN, scope.within())
    for region, here, predicate, fact in regions(scope, world, seed):
        assert world.true(predicate, fact)
        assert world.true(REACHES, scope.reaches(here))
        if (number := cell_of(region)) is None:
            with rejects("a half-space leaf needs a region inside one cell"):
                scope.fits(here)
            continue
        fits, fitted = scope.fits(here), fitted + 1
        assert fits.args == (here, scope.within().args[0], scope.model(number)[-1].args[1], MODELS[number].error)
        world.meant[fits.args[2]] = world.model(number)
        assert world.true(FITS, fits)
    assert fitted > 4


def test_brute_force_sees_a_smaller_error_and_a_wider_cut():
    proof, _, scope = saddle()
    world = World(proof)
    cut = scope.cut(scope.domain().args[0], Cut(0, Q(2)))
    x, at, gamma, *propositions = cut.args
    world.meant |= zip(propositions, map(world.meets, [PLANE, BOXES[0], box((2, 3), (-1, 1))]), strict=True)
    assert (at, gamma) == (2, GAMMA[0])
    assert not world.holds(CUT, (x, at, gamma * 2, *propositions))
    here, f, model, error = scope.fits(propositions[1]).args
    world.meant[model] = world.model(0)
    assert not world.holds(FITS, (here, f, model, error * Q(3, 4)))


@pytest.mark.parametrize(("number", "axes"), [(0, [1]), (1, [0, 1]), (2, [0, 1])])
def test_a_model_is_its_offset_and_one_term_for_each_slope_but_0(number, axes):
    proof, inputs, scope = saddle()
    world, (offset, *terms), cell = World(proof), scope.model(number), MODELS[number]
    world.meant[offset.args[0]] = world.model(number, 0)
    assert world.true(WITHIN, offset)
    assert offset.args[1:] == (cell.offset, cell.offset)
    for axis, fact in zip(axes, terms, strict=True):
        assert fact.args[1] not in world.meant
        world.meant[fact.args[1]] = world.model(number, axis + 1)
        assert fact.args[2:] == (inputs[axis].args[0], cell.slopes[axis], *BOXES[number][axis], GAMMA[axis])
        assert world.true(EXTENDS, fact)


def test_the_models_of_two_cells_or_two_scopes_differ():
    proof, inputs, scope = saddle()
    other = Scope(Cells(proof, function("x*y", "xy"), PLANE, SADDLE), inputs)
    assert len({each.model(number)[0].args[0] for each in (scope, other) for number in range(3)}) == 6


def test_the_ranges_are_those_of_the_models():
    _, _, scope = saddle()
    assert scope.within().args[1:] == (Q(-207, 64), Q(207, 64))
    below = scope.cut(scope.domain().args[0], Cut(0, Q(2))).args[4]
    assert scope.reaches(below).args[2:] == (Q(-3, 2) - MODELS[0].error, Q(3, 2) + MODELS[0].error)


def test_a_scope_may_be_on_other_forms_than_the_inputs():
    proof, (x,) = started((0, 1))
    forms = [on_input(proof, WITHIN(X * 2 + 1, 1, 3), x), on_input(proof, WITHIN(HALF - X, -HALF, HALF), x)]
    scope = Scope(Cells(proof, function("x*y", "xy"), PLANE, SADDLE), forms)
    assert World(proof).true(WITHIN, scope.within())
    assert scope.cut(scope.domain().args[0], Cut(1, HALF)).args[:3] == (forms[1].args[0], HALF, GAMMA[1])


def test_false_evidence_is_rejected_but_not_by_a_sketch():
    evidence = Evidence((ZERO, ZERO), [Cell((ZERO, ZERO), ZERO, Q(2))], ".")
    with rejects("f is not shown to be within 2 of the cell's model"):
        Cells(started(*PLANE)[0], function("x*y", "xy"), PLANE, evidence)
    assert Cells(started(*PLANE, checking=False)[0], function("x*y", "xy"), PLANE, evidence).tiling.domain == PLANE
    with rejects("the function has another number of variables"):
        Cells(started(*PLANE)[0], function("x"), PLANE, SADDLE)


@pytest.mark.parametrize(
    ("sides", "reason"),
    [
        ([(1, 3)], "the step has another number of inputs"),
        ([(1, 3), (-1, 1), (0, 0)], "the step has another number of inputs"),
        ([(Q(99, 100), 3), (-1, 1)], "an input may leave the step's domain"),
        ([(1, 3), (-1, Q(101, 100))], "an input may leave the step's domain"),
    ],
)
def test_a_scope_needs_one_input_inside_each_side(sides, reason):
    proof, inputs = started(*sides)
    with rejects(reason):
        Scope(Cells(proof, function("x*y", "xy"), PLANE, SADDLE), inputs)


def test_a_scope_needs_facts_of_its_own_proof():
    proof, inputs, scope = saddle()
    cells = Cells(proof, function("x*y", "xy"), PLANE, SADDLE)
    for facts in (started(*PLANE)[1], [inputs[0], scope.domain()]):
        with rejects("the fact is not Within of this proof"):
            Scope(cells, facts)


def test_a_region_belongs_to_its_scope():
    (_, inputs, scope), foreign = saddle(), saddle()[2].domain().args[0]
    for here in (foreign, inputs[0].args[0], True):
        for axiom in (scope.reaches, scope.fits, lambda here: scope.cut(here, Cut(0, Q(2)))):
            with rejects("the proposition is not about a region of these cells"):
                axiom(here)


@pytest.mark.parametrize(
    ("cut", "reason"),
    [
        (Cut(0, Q(3)), "the cut at 3 is not strictly inside its cell"),
        (Cut(1, Q(-1)), "the cut at -1 is not strictly inside its cell"),
        (Cut(2, ZERO), "a cut names axis 2, which does not exist"),
        (Cut(-1, ZERO), "a cut names axis -1, which does not exist"),
    ],
)
def test_a_cut_must_pass_through_its_region(cut, reason):
    _, _, scope = saddle()
    with rejects(reason):
        scope.cut(scope.domain().args[0], cut)
