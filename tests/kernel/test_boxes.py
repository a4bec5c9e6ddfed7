"""The rule that turns a cover into `proved`."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from lines import HAIR, UNIT, f, line

from iuaproof.confirm.families import LOWER, UPPER, sweep
from iuaproof.kernel import boxes, tasks
from iuaproof.kernel.activation import activation_function
from iuaproof.kernel.boxes import Cover, all_families, check_cover, innermost, outermost
from iuaproof.kernel.errors import LostWork, Rejected
from iuaproof.kernel.evaluation import rigorously
from iuaproof.kernel.evidence import refine
from iuaproof.kernel.formula import parse
from iuaproof.kernel.interval import Interval
from iuaproof.kernel.network import Layer, Network
from iuaproof.kernel.numbers import Q

NOT_WITHIN = "not shown to be within δ"


def anchors(*sides):
    lo, hi = np.array(sides, float).T
    return Interval(lo[None], hi[None])


WHOLE = Cover(".", ".", anchors((0, 1)), anchors((0, 1)))
# Both ends halved, in the order (low, low), (low, high), (high, low), (high, high). The third is the point 1/2.
QUARTERS = Cover(
    ".",
    "011....",
    anchors((0, 0.5), (0.5, 0.5), (0.5, 0.5), (0.5, 1)),
    anchors((0, 0.5), (0.5, 0.5), (0.5, 0.5), (0.5, 1)),
)


@pytest.mark.parametrize(("cover", "least"), [(WHOLE, Q(1)), (QUARTERS, Q(1, 2))])
@pytest.mark.parametrize("bias", [0.25, -0.25])
def test_a_cover_proves_its_delta_and_no_less(cover, least, bias):
    least += Q(1, 4)
    check_cover(f("x"), UNIT, least + HAIR, line(bias=bias), 0, cover)
    with pytest.raises(Rejected, match=NOT_WITHIN):
        check_cover(f("x"), UNIT, least - HAIR, line(bias=bias), 0, cover)


def test_each_bound_may_have_its_own_cover():
    def check(bias, lower, upper):
        check_cover(f("x"), UNIT, Q(4, 5), line(bias=bias), 0, lower, upper)

    check(0.25, WHOLE, QUARTERS)
    check(-0.25, QUARTERS, WHOLE)
    for arguments in ((0.25, QUARTERS, WHOLE), (-0.25, WHOLE, QUARTERS)):
        with pytest.raises(Rejected, match=NOT_WITHIN):
            check(*arguments)


@pytest.mark.parametrize("which", ["low_anchors", "high_anchors"])
@pytest.mark.parametrize("anchor", [(1e-300, 1), (0, 1 - 1e-16), (0.5, 0.5), (np.nan, 1), (0, np.nan)])
def test_an_anchor_must_meet_every_member(which, anchor):
    with pytest.raises(Rejected, match=NOT_WITHIN):
        check_cover(f("x"), UNIT, Q(100), line(), 0, WHOLE._replace(**{which: anchors(anchor)}))


def test_an_anchor_must_not_be_empty():
    # The family of a ≤ 1/4 and b ≥ 1/2 has room for the reversed anchor.
    refinement = "011.0...."
    inner = innermost(refine(all_families(UNIT), refinement)[0])
    good = Interval(np.minimum(inner.lo, inner.hi), np.maximum(inner.lo, inner.hi))
    check_cover(f("x"), UNIT, Q(100), line(), 0, Cover(".", refinement, good, good))
    reversed_ = Interval(inner.hi, inner.lo)
    assert (reversed_.lo > reversed_.hi).any()
    with pytest.raises(Rejected, match=NOT_WITHIN):
        check_cover(f("x"), UNIT, Q(100), line(), 0, Cover(".", refinement, reversed_, good))


def test_an_anchor_on_a_pole_shows_nothing():
    check_cover(f("1/(x+1)"), UNIT, Q(100), line(), 0, WHOLE)
    with pytest.raises(Rejected, match=NOT_WITHIN):
        check_cover(f("1/(x+1)"), UNIT, Q(100), line(), 0, WHOLE._replace(low_anchors=anchors((-2, 1))))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"cover": QUARTERS._replace(families="011...")}, "ends before"),
        ({"cover": WHOLE._replace(families="..")}, "goes on after"),
        ({"cover": WHOLE._replace(families="")}, "ends before"),
        ({"cover": WHOLE._replace(families="2..")}, "axis that does not exist"),
        ({"cover": QUARTERS._replace(low_anchors=anchors((0, 1)))}, "needs its anchors"),
        ({"cover": QUARTERS._replace(high_anchors=anchors((0, 1)))}, "needs its anchors"),
        ({"function": f("x + 0*sqrt(x - 0.001)")}, "not shown to be defined"),
        ({"function": f("x; x")}, "function has another shape"),
        ({"function": parse("x", ("x", "y"))}, "function has another shape"),
        ({"output": 1}, "network has another shape"),
        ({"output": -1}, "network has another shape"),
        ({"domain": UNIT * 2}, "network has another shape"),
        ({"domain": ((Q(1), Q(0)),)}, "domain is empty"),
        ({"cover": WHOLE._replace(low_anchors=Interval(np.zeros((1, 2)), np.ones((1, 1))))}, "needs its anchors"),
        ({"cover": WHOLE._replace(low_anchors=Interval(np.zeros((1, 1)), np.ones((1, 2))))}, "needs its anchors"),
    ],
)
def test_a_malformed_cover_is_rejected(change, reason):
    given = {"function": f("x"), "domain": UNIT, "delta": Q(100), "network": line(), "output": 0, "cover": WHOLE}
    with pytest.raises(Rejected, match=reason):
        check_cover(**given | change)


def test_a_point_domain_is_checked():
    domain, cover = ((Q(1), Q(1)),), Cover(".", ".", anchors((1, 1)), anchors((1, 1)))
    check_cover(f("x"), domain, HAIR, line(), 0, cover)
    with pytest.raises(Rejected, match=NOT_WITHIN):
        check_cover(f("2*x"), domain, Q(1, 2), line(), 0, cover)


def test_a_lost_task_is_no_proof():
    token = tasks.executor.set(lambda work, items: map(work, items[:1]))
    try:
        with pytest.raises(LostWork, match="lost part of its work"):
            check_cover(f("x"), UNIT, Q(100), line(), 0, WHOLE)
    finally:
        tasks.executor.reset(token)


def test_every_box_is_in_a_family_and_meets_its_anchor():
    domain, function, rng = UNIT * 2, parse("x*y", ("x", "y")), np.random.default_rng(0)
    mean = Network(2, (Layer(np.array([0, 2]), np.arange(2), np.full(2, 0.5), np.array([-0.25]), None),), (2,))
    cover = sweep(function, domain, Q(1, 3), mean, 0, 50_000).cover
    check_cover(function, domain, Q(1, 3), mean, 0, cover)
    families = refine(all_families(domain), cover.families)[0]
    assert (outermost(families).lo > outermost(families).hi).any()
    for ends in np.sort(rng.integers(0, 33, (200, 2, 2)) / 32, axis=1):
        member = ((families.lo <= ends.reshape(4, 1)) & (ends.reshape(4, 1) <= families.hi)).all(axis=0)
        assert member.any()
        for anchor in (cover.low_anchors[:, member], cover.high_anchors[:, member]):
            assert ((anchor.lo <= ends[1, :, None]) & (anchor.hi >= ends[0, :, None])).all()


def test_a_steep_network_is_covered():
    # 2^20·(tanh(x) − tanh(x)) through two units: the table's error is magnified as much.
    hidden = Layer(np.arange(3), np.zeros(2, int), np.ones(2), np.zeros(2), activation_function("tanh"))
    total = Layer(np.array([0, 2]), np.array([1, 2]), np.array([1.0, -1.0]) * 2**20, np.zeros(1), None)
    network = Network(1, (hidden, total), (3,))
    for at in (0.75, 8.0):
        domain = ((Q(*at.as_integer_ratio()),) * 2,)
        covers = [sweep(f("0"), domain, Q(1, 10**5), network, 0, 10, (sign,)).cover for sign in (LOWER, UPPER)]
        assert all(covers)
        check_cover(f("0"), domain, Q(1, 10**5), network, 0, *covers)


def test_every_axis_is_checked():
    function, square = parse("x", ("x", "y")), UNIT * 2
    network, whole = replace(line(bias=9.0), inputs=2, outputs=(2,)), Interval(np.zeros((2, 1)), np.ones((2, 1)))
    check_cover(function, square, Q(100), network, 0, Cover(".", ".", whole, whole))
    with pytest.raises(Rejected, match=NOT_WITHIN):
        short = Interval(whole.lo, np.array([[1], [0.5]]))
        check_cover(function, square, Q(100), network, 0, Cover(".", ".", whole, short))
    with pytest.raises(Rejected, match="domain is empty"):
        check_cover(function, (*UNIT, (Q(1), Q(0))), Q(100), network, 0, Cover(".", ".", whole, whole))


def test_the_range_of_f_is_the_hull_over_all_pieces():
    found = boxes.function_range(f("x"), UNIT, "000....")
    assert (found.lo.item(), found.hi.item()) == pytest.approx((0, 1))


@pytest.mark.parametrize(("width", "count"), [(1, 2), (2**17, 6), (2**19, 8)])
def test_families_are_split_into_tasks_as_the_network_grows(width, count, monkeypatch):
    monkeypatch.setattr(boxes, "function_range", lambda *_: None)

    def executor(work, items):
        sizes.extend(families.lo.shape[1] for _, families, _ in items)
        return [np.ones(1, bool)] * len(items)

    sizes, token = [], tasks.executor.set(executor)
    wide = Layer(np.zeros(width + 1, int), np.zeros(0, int), np.zeros(0), np.zeros(width), None)
    try:
        check_cover(f("x"), UNIT, Q(1), Network(1, (wide,), (1,)), 0, QUARTERS)
    finally:
        tasks.executor.reset(token)
    assert (len(sizes), sum(sizes)) == (count, 8)


# Of both signs: the first and last doubles of an entry of the table, some inside one, and some at every scale.
EDGES = np.array(
    [1, np.nextafter(1 + 2.0**-12, 0), 1 + 2.0**-13, np.nextafter(1, 0), 0, 5e-324, 1e-9, 0.3, 7, 30, 1e200]
)
ARGUMENTS = np.array([EDGES, -EDGES])


@pytest.mark.parametrize("width", [np.inf, 2.0**-24, 0])
@pytest.mark.parametrize("name", ["tanh", "sigmoid", "softplus", "relu", "relu(x) + 1", "relu(2*x)"])
def test_the_table_holds_the_activation_and_is_as_narrow_as_asked(name, width):
    t = activation_function(name)
    boxes._table.cache_clear()
    precise = rigorously(t, ARGUMENTS)
    for _ in range(2):  # the second time, from memory
        found = boxes._tabulated(width, t, ARGUMENTS)
        assert (found.lo <= precise.lo).all()
        assert (found.hi >= precise.hi).all()
        entry = 2.0**-10 * np.abs(ARGUMENTS) + 1e-14  # an entry is 2^-12 of its argument, and no slope is above 2
        assert (found.hi - found.lo <= np.maximum(np.minimum(width, entry), precise.hi - precise.lo)).all()


def test_arb_is_asked_only_for_new_entries_and_for_those_that_are_too_wide(monkeypatch):
    def counted(activation, z):
        asked.append(z.tolist())
        return rigorously(activation, z)

    asked, t, z = [], activation_function("tanh"), np.array([1.0, 1 + 2.0**-20, -30.0])
    boxes._table.cache_clear()
    monkeypatch.setattr(boxes, "rigorously", counted)
    for width in (np.inf, np.inf, 2.0**-24):
        boxes._tabulated(width, t, z)
    boxes._tabulated(0, activation_function("relu"), z)
    assert asked == [[[1, -30], [1 + 2.0**-12, -30 - 2.0**-8]], [1, 1 + 2.0**-20]]


@pytest.mark.parametrize("upper", [False, True])
def test_a_bound_may_meet_its_limit_and_is_tried_with_ever_narrower_tables(upper):
    def holds(bound):
        def bounds(outer, activate):
            widths.append(activate.args[0])
            return Interval(bound[None], bound[None])

        task = upper, all_families(UNIT), anchors((0, 1))
        return boxes._holds(f("x"), SimpleNamespace(bounds=bounds), 0, Q(1, 2), task)[0]

    widths = []
    limit = (anchors((0, 1))[0] + Q(1, 2)).lo if upper else (anchors((0, 1))[0] - Q(1, 2)).hi
    assert holds(limit) and widths == [np.inf]
    assert not holds(np.nextafter(limit, 9 if upper else -9)) and widths[1:] == [np.inf, 2.0**-24, 0]


def test_an_entry_as_wide_as_asked_is_kept():
    t, z = activation_function("tanh"), np.array([0.3])
    entry = boxes._tabulated(np.inf, t, z)
    width = (entry.hi - entry.lo)[0]
    assert boxes._tabulated(width, t, z) == entry
    assert boxes._tabulated(np.nextafter(width, 0), t, z) == rigorously(t, z) != entry
