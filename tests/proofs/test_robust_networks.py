"""The networks that the rules for robust classifiers build."""

import itertools

import pytest
from by_hand import IDEAL, accepted, assert_values, certificate, domain, parameters, rejection
from msgspec.structs import replace

from iuaproof.kernel.claims.claim import Goal
from iuaproof.kernel.claims.robust import Robust
from iuaproof.kernel.errors import Rejected
from iuaproof.kernel.evidence import Cell
from iuaproof.kernel.numbers import HALF, ONE, ZERO, Q
from iuaproof.proofs.replay import sketch
from iuaproof.proofs.rules.affine import Affine
from iuaproof.proofs.rules.robust import Face, Margin, Output, Regions
from iuaproof.proofs.sizes import depth_of, neurons_of

# A chequerboard. Each point has its own region, whose faces are between the balls.
POINTS = [(Q(3 * i), Q(3 * j)) for i, j in itertools.product(range(3), range(2))]
LABELS = tuple(int(x + y) % 2 for x, y in POINTS)
CLAIM = Robust(None, domain(x=(-1, 7), y=(-1, 4)), ONE, "relu", ("x", "y"), ("a", "b"), LABELS, tuple(POINTS))


def regions(label):
    own = (point for point, its in zip(POINTS, LABELS, strict=True) if its == label)
    return tuple(tuple(Face(j, p[j] + s, p[j] + 2 * s) for j in (0, 1) for s in (1, -1)) for p in own)


FLAT = (ZERO, ZERO)
STEP = Regions(IDEAL, 4, ZERO, (Output(regions(0), FLAT, ZERO), Output(regions(1), FLAT, ZERO)))


@pytest.mark.parametrize(("fan_in", "depth"), [(2, 5), (3, 4), (4, 3)])
def test_an_output_is_the_signal_of_its_regions_plus_the_tie_break(fan_in, depth):
    tilted = Output(regions(1), (Q(1, 100), Q(-1, 50)), Q(1, 10))
    checked = accepted(CLAIM, replace(STEP, fan_in=fan_in, outputs=(STEP.outputs[0], tilted)))
    corners = [(x + a, y + b) for x, y in POINTS for a in (-1, 1) for b in (-1, 1)]
    labels = [label for label in LABELS for _ in range(4)]
    second = [label + x / 100 - y / 50 + Q(1, 10) for (x, y), label in zip(corners, labels, strict=True)]
    assert_values(checked.network, corners, [[1 - label for label in labels], second])
    assert parameters(checked).values["λ"] == Q(19, 100)
    assert depth_of(checked.network) == 2 * depth  # with no union wider than allowed


def test_a_face_is_decided_on_both_of_its_sides_and_needs_one_step():
    outputs = tuple(Output(((face,),), FLAT, ZERO) for face in (Face(1, ONE, Q(3)), Face(0, Q(3), ONE)))
    network = sketch(certificate(CLAIM, replace(STEP, outputs=outputs)))
    assert_values(network, [(1, 1), (1.5, 1.5), (3, 3)], [[1, HALF, 0], [0, HALF, 1]])
    assert neurons_of(network) == 4


@pytest.mark.parametrize(
    ("face", "reason"), [(Face(2, ZERO, ONE), "axis that does not exist"), (Face(0, ONE, ONE), "no thickness")]
)
def test_every_face_is_checked_even_when_building(face, reason):
    step = replace(STEP, outputs=(STEP.outputs[0], Output((*regions(1), (face,)), FLAT, ZERO)))
    assert reason in rejection(CLAIM, step)
    with pytest.raises(Rejected, match=reason):
        sketch(certificate(CLAIM, step))


E = Q(1, 100)
LINE = Robust("x", domain(x=(0, 1)), Q(1, 8), "relu", ("x",), ("a", "b"), (1, 0, 1), ((ONE,), (ZERO,), (Q(3, 4),)))
MODEL = Affine(Goal("x", LINE.domain, E), ZERO, Cell((ONE,), ZERO, E), ".")


def test_a_margin_keeps_the_network_that_it_cites():
    checked = accepted(LINE, MODEL, Margin(0, 1, Q(1, 10), (".", "..")))
    assert_values(checked.network, [(0,), (0.75,)], [[0, 0.75]])


def test_the_margin_must_hold_on_every_piece_of_every_ball():
    reason = rejection(LINE, MODEL, Margin(0, 1, Q(1, 7), (".", "0...")))
    assert "on the ball of point 2, its label is not shown to lead" in reason


def test_an_input_is_never_dropped_in_silence():
    wider = replace(CLAIM, domain=domain(x=(-1, 7), y=(-1, 4), z=(0, 1)))
    with pytest.raises(Rejected, match="an output needs one slope for each variable"):
        sketch(certificate(wider, STEP))
