"""The gates of `compact`, in trees of three strips whose parts have every kind and weight."""

import itertools

import pytest
from by_hand import IDEAL, accepted, assert_values, certificate, claim

from iuaproof.kernel.evidence import Cell, Cut, Evidence
from iuaproof.kernel.numbers import HALF, ONE, ZERO, Q
from iuaproof.proofs.replay import sketch
from iuaproof.proofs.rules.ladders import Ramp
from iuaproof.proofs.rules.slices import Levels
from iuaproof.proofs.rules.tree import Tree
from iuaproof.proofs.sizes import neurons_of

GAMMA = Q(1, 8)
CLAIM = claim("0", 99, x=(0, 2), y=(0, 1))  # so loose that any tree proves it
UNIT = 2  # neurons of one step, with ReLU
RAMP = Ramp(ONE, ZERO, 1, ZERO, ((ONE, ONE, -ONE),), 64)


def joined(first, second, heaviest):
    """One slice with its middle at 0, cut at x = 1. A part is a constant, or (sign, weight) for a half-space leaf."""
    # A flat model at ±(weight − 1), with ρ = 1, is a drive of that weight at its extreme.
    offsets = [ZERO if isinstance(part, str) else Q(part[0] * (part[1] - 1)) for part in (first, second)]
    cells = [Cut(0, ONE), *(Cell((ZERO, ZERO), offset, abs(offset) + 1) for offset in offsets)]
    tokens = [0, *(part if isinstance(part, str) else "fit" for part in (first, second))]
    evidence = Evidence((GAMMA, GAMMA), cells, "..")
    return Tree(None, IDEAL, Levels(-HALF, ONE, ZERO), heaviest, ONE, RAMP, evidence, [Cut(0, ONE)], [tokens])


@pytest.mark.parametrize("heaviest", [4, 8, 9])
def test_a_split_is_a_hazard_free_multiplexer_within_the_heaviest_weight(heaviest):
    """The kernel holds each gate to the weights that its lemma allows."""
    parts = ["on", "off", *itertools.product((1, -1), sorted({2, 4, 5, heaviest, heaviest + 1}))]
    for pair in itertools.product(parts, repeat=2):
        a, b = (HALF if part == "on" or part[0] == 1 else -HALF for part in pair)
        points = [(1 - GAMMA, 0), (1 + GAMMA, 0), (1, 0)][: 2 + (a == b)]
        assert_values(accepted(CLAIM, joined(*pair, heaviest)).network, points, [[a, b, a][: len(points)]])


@pytest.mark.parametrize(
    ("first", "second", "steps"),
    [("on", "on", 1), ("on", "off", 1), ("off", "on", 1), (4, "on", 2), ("off", 4, 2), (5, "on", 3), (8, "off", 3),
     (9, "off", 3), (2, 4, 4), (4, 2, 4), (4, 4, 4), (4, 5, 5), (5, 5, 6)],
)  # fmt: skip
def test_a_split_spends_no_more_neurons_than_it_must(first, second, steps):
    """One for the cut and one for the root; two for a multiplexer; and one for each part heavier than W_max/2."""
    assert neurons(first, second) == UNIT * steps


def neurons(first, second):
    parts = (part if isinstance(part, str) else (1, part) for part in (first, second))
    return neurons_of(sketch(certificate(CLAIM, joined(*parts, 8))))
