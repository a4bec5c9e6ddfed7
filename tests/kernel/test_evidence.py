import numpy as np
import pytest

from iuaproof.kernel import evidence, limits, tasks
from iuaproof.kernel.errors import LostWork, Rejected, Undecided
from iuaproof.kernel.evaluation import DEFINED
from iuaproof.kernel.evidence import Cell, Cut, Evidence, Tiling, as_interval, batches, function_range, refine, settle
from iuaproof.kernel.formula import parse
from iuaproof.kernel.function import Function, Graph, Node
from iuaproof.kernel.interval import Interval
from iuaproof.kernel.numbers import Q

HAIR = Q(1, 10**9)


def box(*ends):
    return tuple((Q(lo), Q(hi)) for lo, hi in zip(ends[::2], ends[1::2], strict=True))


def cell(*numbers):
    return Cell(tuple(map(Q, numbers[:-2])), Q(numbers[-2]), Q(numbers[-1]))


def prove(formula, domain, tree, refinement, widening=0):
    tiling = Tiling(Evidence((Q(widening),) * len(domain), tree, refinement), domain)
    tiling.prove(parse(formula, ("x", "y")[: len(domain)]))
    return tiling


# x² is within 1/8 of x − 1/8 on [0, 1], and of 3x − 17/8 on [1, 2].
FIRST, SECOND = cell(1, "-1/8", Q(1, 8) + HAIR), cell(3, "-17/8", Q(1, 8) + HAIR)
PARABOLA = [Cut(0, Q(1)), FIRST, SECOND]


def test_tight_evidence_is_accepted():
    assert prove("x^2", box(0, 2), PARABOLA, "..").root.range == (Q(-1, 4) - HAIR, 4 + HAIR)


@pytest.mark.parametrize(
    ("tree", "refinement", "reason"),
    [
        ([Cut(0, Q(1)), cell(1, "-1/8", Q(1, 8) - HAIR), SECOND], "..", r"cell 0 \(x=0:1\): f is not shown to be"),
        ([Cut(0, Q(1)), FIRST, cell(3, Q(-17, 8) + 2 * HAIR, SECOND.error)], "0...", r"cell 1 \(x=1:2\)"),
        ([Cut(0, Q(1)), FIRST, cell(3, Q(-17, 8) - 2 * HAIR, SECOND.error)], "..", "cell 1"),
        ([Cut(0, Q(1)), SECOND, FIRST], "..", "cell 0"),
        ([cell(0, 2, -3)], ".", "cell 0"),
        ([Cut(0, Q(1)), FIRST], ".", "do not cover the domain"),
        ([], "", "do not cover the domain"),
        ([*PARABOLA, FIRST], "...", "goes on after its cells cover"),
        ([Cut(0, Q(2)), FIRST, SECOND], "..", "not strictly inside"),
        ([Cut(0, Q(0)), FIRST, SECOND], "..", "not strictly inside"),
        ([Cut(1, Q(1)), FIRST, SECOND], "..", "axis 1, which does not exist"),
        ([Cut(-1, Q(1)), FIRST, SECOND], "..", "axis -1, which does not exist"),
        ([Cut(0, Q(1)), FIRST, cell(3, 0, "-17/8", 1)], "..", "cell 1 needs one slope"),
        (PARABOLA, "", "ends before"), (PARABOLA, ".", "ends before"), (PARABOLA, ".0.", "ends before"),
        (PARABOLA, "...", "refinement goes on after"), (PARABOLA, ".1..", "axis that does not exist"),
        (PARABOLA, "./..", "axis that does not exist"), (PARABOLA, ".\ud800..", "axis that does not exist"),
    ],
)  # fmt: skip
def test_false_or_malformed_evidence_is_rejected(tree, refinement, reason):
    with pytest.raises(Rejected, match=reason):
        prove("x^2", box(0, 2), tree, refinement)


def test_a_model_must_hold_on_the_widened_cell_but_not_outside_the_domain():
    with pytest.raises(Rejected, match="cell 0"):
        prove("x^2", box(0, 2), PARABOLA, "..", "1/100")
    assert prove("x^2", box(0, 1), [FIRST], ".", 5).root.range == (Q(-1, 4) - HAIR, 1 + HAIR)
    with pytest.raises(Rejected, match="widening is negative"):
        prove("x^2", box(0, 2), PARABOLA, "..", "-1/100")
    with pytest.raises(Rejected, match="one widening for each variable"):
        Tiling(Evidence((), PARABOLA, ".."), box(0, 2))


def test_a_refinement_makes_a_true_bound_provable():
    tree = [cell(0, 0, "3/10", "31/100")]
    with pytest.raises(Rejected, match="cell 0"):
        prove("x*(1-x)+y*(1-y)", box(0, 1, 0, 1), tree, ".")
    prove("x*(1-x)+y*(1-y)", box(0, 1, 0, 1), tree, "0" + "1" * 2 + "0" * 4 + "1" * 8 + "." * 16)


def test_a_spike_between_samples_is_not_missed():
    with pytest.raises(Rejected, match="cell 0"):
        prove("exp(-(10000*(x-0.3))^2)", box(0, 1), [cell(0, 0, "1/2")], "0" * 255 + "." * 256)


@pytest.mark.parametrize(
    ("formula", "label"),
    [
        ("0*log(x)", r"log\(x\)"),
        ("x/x", "x/x"),
        ("0*sqrt(x-1e-30)", r"sqrt\(x-1e-30\)"),
        ("sin(1/(x-0.75))", "1/.x-0.75."),
    ],
)
def test_f_must_be_defined(formula, label):
    with pytest.raises(Rejected, match=f"^{label} is not shown to be defined on x=0:1: its argument z needs z"):
        prove(formula, box(0, 1), [cell(0, 0, 100)], "0..")


def test_the_edge_of_a_domain_is_decided_exactly():
    prove("sqrt(x-0.1)+sqrt(0.3-x)", box("1/10", "3/10"), [cell(0, 0, 1)], "0..")
    for lo, hi in ((Q(1, 10) - Q(1, 10**40), Q(3, 10)), (Q(1, 10), Q(3, 10) + Q(1, 10**40))):
        with pytest.raises(Rejected, match="not shown to be defined"):
            prove("sqrt(x-0.1)+sqrt(0.3-x)", box(lo, hi), [cell(0, 0, 1)], "0..")


def test_overflow_and_nan_do_not_pass():
    for formula in ("exp(x)", "exp(x)-exp(x+1e-9)", "exp(x)*(x-800)"):
        with pytest.raises(Rejected, match="cell 0"):
            prove(formula, box(800, 801), [cell(0, 0, Q(10) ** 400)], ".")
    for ends in ((0, Q(10) ** 400), (-(Q(10) ** 400), 0)):
        with pytest.raises(Rejected, match="domain is too large"):
            prove("0", box(*ends), [cell(0, 0, 1)], ".")


def test_evidence_is_for_one_output():
    with pytest.raises(Rejected, match="one output"):
        prove("x;x", box(0, 1), [cell(1, 0, 1)], ".")


def test_pieces_come_level_by_level(monkeypatch):
    boxes = as_interval([box(0, 4, 0, 2), box(4, 8, 0, 2)]).in_doubles()
    pieces, owner = refine(boxes, "0.1...")
    assert owner.tolist() == [1, 0, 0, 0]
    assert pieces.lo.T.tolist() == [[4, 0], [2, 0], [0, 0], [0, 1]]
    assert pieces.hi.T.tolist() == [[8, 2], [4, 2], [2, 1], [2, 2]]
    monkeypatch.setattr(limits, "SUB_CELLS", 12)
    refine(boxes, "0.1...")
    with pytest.raises(Rejected, match="too many pieces"):
        refine(boxes, "0.11....")


@pytest.mark.parametrize("count", [1, 4096, 4097, 10_000])
def test_batches_miss_no_box(count):
    runs = batches(parse("x", ("x",)), count)
    assert np.concatenate([np.arange(count)[run] for run in runs]).tolist() == list(range(count))


def test_ranges_follow_a_region_across_cells():
    tree = [Cut(0, Q(2)), Cut(0, Q(1)), cell(1, 0, 0), cell(-1, 10, 1), cell(0, 20, 2)]
    tiling = Tiling(Evidence((Q(1, 4),), tree, ""), box(0, 3))

    def on(*ends):
        return tiling.range(box(*ends), tiling.root.enclosing(box(*ends)))

    for _ in range(2):  # the second time, from memory
        assert on(0, 3) == (0, 22)
        assert on(0, 1) == (0, Q(5, 4))
        assert on(1, "3/2") == (Q(29, 4), Q(41, 4))
        assert on("1/2", "3/2") == (Q(1, 4), Q(41, 4))
        assert on("3/2", "5/2") == (Q(27, 4), 22)
        assert on("1/2", "5/2") == (Q(1, 4), 22)
    assert [tile.box for tile in tiling.leaves] == [box(0, 1), box(1, 2), box(2, 3)]


@pytest.mark.parametrize(
    "executor",
    [lambda work, items: map(work, items[:-1]), lambda work, items: [None] * len(items)],
    ids=["short", "empty"],
)
def test_lost_work_is_an_error(executor):
    token = tasks.executor.set(executor)
    try:
        with pytest.raises(LostWork, match="checking cells"):
            prove("x^2", box(0, 2), PARABOLA, "..")
    finally:
        tasks.executor.reset(token)


def test_each_axis_is_checked():
    with pytest.raises(Rejected, match="widening is negative"):
        Tiling(Evidence((Q(1), -HAIR), [cell(0, 0, 0, 1)], "."), box(0, 1, 0, 1))
    for ends in ((0, Q(10) ** 400), (-(Q(10) ** 400), 0)):
        with pytest.raises(Rejected, match="domain is too large"):
            prove("0", box(0, 1, *ends), [cell(0, 0, 0, 1)], ".")
    with pytest.raises(ValueError, match="zip"):
        cell(1, 0, 0).range(box(0, 1, 0, 1))


def test_the_range_of_a_tile_is_the_hull_of_its_parts_in_either_order():
    narrow, wide = cell(0, 5, 1), cell(0, 5, 3)
    for parts in ((narrow, wide), (wide, narrow)):
        assert Tiling(Evidence((Q(0),), [Cut(0, Q(1)), *parts], ""), box(0, 2)).root.range == (2, 8)


def test_a_fault_in_the_last_batch_is_found():
    tree, refinement = [cell(0, 0, 1 - Q(1, 10**5))], "0" * (2**13 - 1) + "." * 2**13
    assert len(batches(parse("x", ("x",)), 2**13)) > 1
    with pytest.raises(Rejected, match="cell 0"):
        prove("x", box(0, 1), tree, refinement)


@pytest.mark.parametrize(("nodes", "variables"), [(1, 1), (10**4, 1), (1000, 1000), (3000, 1000)])
def test_a_batch_fits_in_memory_and_is_never_empty(nodes, variables):
    run = batches(Function(("x",) * variables, (Node("pi"),) * nodes, (0,)), 10**5)[0]
    doubles_per_box = (nodes + variables) * (variables + 5)
    assert 1 <= run.stop <= limits.BAND_ENTRIES / doubles_per_box


def test_a_doubt_is_settled_on_the_part_of_the_piece_inside_its_box():
    def defined(formula, piece, within):
        return settle(parse(formula, ("x",)), as_interval([piece]).in_doubles(), as_interval([within]))[0] == DEFINED

    assert defined("sqrt(x-1)+sqrt(2-x)", box(1, 2), box(0, 3))
    assert defined("sqrt(x-1)+sqrt(2-x)", box(0, 3), box(1, 2))
    # Rounding may put a piece wholly outside; it then stands for the nearest edge.
    assert defined("sqrt(x-2)+sqrt(2-x)", box(3, 4), box(1, 2))
    assert not defined("sqrt(x-3)", box(3, 4), box(1, 2))
    assert not defined("sqrt(-x)", box(-1, 0), box(1, 2))


def test_only_the_pieces_at_the_edge_need_settling():
    prove("sqrt(x-0.1)", box("1/10", 1), [cell(0, 0, 1)], "0..")


@pytest.mark.parametrize(
    ("formula", "domain", "model"),
    [
        ("x", box(0, 1), cell(Q(10) ** 400, 0, 1)),
        # Both claims are false, by a term whose factor rounds to 0.
        ("0", box(0, 10**300), cell(Q(10) ** -400, 0, Q(10) ** -200)),
        ("1e200*relu(-sin(1e-400*x))", box(-(10**200), 0), cell(0, 0, "1/2")),
    ],
)
def test_a_factor_that_doubles_cannot_hold_proves_nothing(formula, domain, model):
    with pytest.raises(Undecided, match="beyond the range of double precision"):
        prove(formula, domain, [model], ".")


def test_the_limit_on_the_size_of_a_function(monkeypatch):
    function = parse("x*y", ("x", "y"))
    monkeypatch.setattr(limits, "BAND_ENTRIES", 35)
    assert batches(function, 2) == [slice(0, 1), slice(1, 2)]
    monkeypatch.setattr(limits, "BAND_ENTRIES", 34)
    with pytest.raises(Undecided, match="pass the limit of 34"):
        batches(function, 2)


def test_the_limit_on_the_depth_of_a_refinement(monkeypatch):
    monkeypatch.setattr(limits, "REFINEMENT_DEPTH", 3)
    unit = as_interval([box(0, 1)]).in_doubles()
    assert len(refine(unit, "00...")[1]) == 3
    with pytest.raises(Rejected, match="too deep"):
        refine(unit, "00.0...")


def test_a_pole_that_only_rationals_can_avoid_has_no_enclosure():
    # f reaches 1e30. In doubles its divisor may be 0, and the stand-in for that must not pass for its value.
    with pytest.raises(Rejected, match="not shown to be defined"):
        prove("1/(x-0.1+1e-30)", box("1/10", 1), [cell(0, 0, 100)], ".")


def test_a_whole_tile_inside_a_region_counts():
    tree = [Cut(0, Q(1)), cell(0, 0, 0), Cut(0, Q(2)), cell(0, 5, 9), cell(0, 1, 0)]
    tiling = Tiling(Evidence((Q(0),), tree, ""), box(0, 3))
    assert tiling.range(box("1/2", "5/2"), tiling.root) == (-4, 14)


def test_a_tile_is_divided_by_the_cut_that_is_asked_for():
    root = Tiling(Evidence((Q(0),), PARABOLA, ""), box(0, 2)).root
    first, second = root.children
    assert root.divide(root.box, Cut(0, Q(1))) == [(box(0, 1), first), (box(1, 2), second)]
    assert root.divide(root.box, Cut(0, Q(1, 2))) == [(box(0, "1/2"), first), (box("1/2", 2), root)]


def test_the_range_of_f_is_one_row_and_needs_a_side_for_each_variable():
    found = function_range(parse("x", ("x",)), box(0, 1), "0..")
    assert found.lo.shape == found.hi.shape == (1,)
    with pytest.raises(Rejected, match="another number of variables"):
        function_range(parse("x", ("x",)), box(0, 1, 0, 1), ".")


def test_a_batch_has_room_for_every_knot_of_a_table(monkeypatch):
    function = parse(f"table(x, {', '.join(f'{i},0' for i in range(100))})", ("x",))
    monkeypatch.setattr(limits, "BAND_ENTRIES", 1018)  # 18 for the two operations on a box, and 100 knots on ten more
    assert batches(function, 12) == [slice(0, 11), slice(11, 22)]


def metered(work, *args):
    counts = []
    token = tasks.meter.set(lambda operations, on: counts.append((operations, on)))
    try:
        work(*args)
    finally:
        tasks.meter.reset(token)
    return counts


def test_a_long_walk_down_the_tree_is_counted():
    tree = [entry for at in range(1, 40) for entry in (Cut(0, Q(at)), cell(0, 0, 0))] + [cell(0, 0, 0)]
    root = Tiling(Evidence((Q(0),), tree, ""), box(0, 40)).root
    assert metered(root.enclosing, box(31, 32)) == []
    assert metered(root.enclosing, box(32, 33)) == [(100 * 33, "the cells that its slices cross")]


def test_the_cells_that_a_region_crosses_are_counted_once():
    tiling = Tiling(Evidence((Q(0),) * 2, [Cut(0, Q(1)), *[cell(0, 0, 0, 0)] * 2], ""), box(0, 2, 0, 1))
    region = box("1/2", "3/2", 0, 1)
    assert metered(tiling.range, region, tiling.root) == [(800 * 2 * 3, "the cells that its slices cross")]
    assert metered(tiling.range, region, tiling.root) == []


def test_exact_arithmetic_is_counted_by_piece_batch_and_operation(monkeypatch):
    function = parse("sqrt(x-0.1)+sqrt(0.3-x)", ("x",))  # six operations with six arguments
    monkeypatch.setattr(limits, "BAND_ENTRIES", 42)  # a batch for each piece
    assert metered(function_range, function, box("1/10", "3/10"), "000....") == [
        ((2 + 20 * 2) * 1000 * 12, "2 cells on which only exact arithmetic can show that f is defined")
    ]


def test_reading_a_formula_is_counted():
    assert metered(Graph().spend, 3) == [(600, "its formulas")]


@pytest.mark.parametrize("ends", [(-1.0, 0.0), (0.0, 1.0)])
def test_an_enclosure_must_lie_strictly_within_the_error(ends, monkeypatch):
    def prove_with(lo, hi):
        monkeypatch.setattr(evidence, "enclose", lambda *_: Interval(np.array([lo]), np.array([hi])))
        prove("0", box(0, 1), [cell(0, 0, 1)], ".")

    prove_with(*np.nextafter(ends, 0))
    with pytest.raises(Rejected, match="f is not shown to be within 1 of"):
        prove_with(*ends)
