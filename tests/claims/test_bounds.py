"""`bounds` gives an enclosure of f, on one box or on many."""

import json

import numpy as np
import pytest
from support import ACTIVATIONS, proved

import iuaproof
from iuaproof.cli import run
from iuaproof.confirm import precise
from iuaproof.kernel.interval import Interval
from iuaproof.search import floats


def test_the_enclosure_comes_first_and_contains_f(tmp_path, capsys):
    proved("-sin(x)", "x=0:1", "0.01").save(path := tmp_path / "c.json")
    assert run(["bounds", str(path), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    ((lo, hi),), ((own_lo, own_hi),) = found["enclosure"], found["bounds"]
    assert -np.sin(1) - 0.02 <= lo <= -np.sin(1) and 0 <= hi <= 0.02
    assert (lo, hi) == pytest.approx((own_lo - 0.01, own_hi + 0.01))
    assert (found["delta"], found["deltas"]) == (0.01, [0.01])
    run(["bounds", str(path)])
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert lines[1][:2] == ["enclosure", f"[{lo},"] and ["δ", "0.01"] in lines


def test_each_output_has_its_enclosure_and_its_delta():
    result = proved("x^2; x*y", "x=0:1,y=0:1", "0.1")
    assert (result.delta, result.deltas, result.json()["deltas"]) == (0.1, [0.1, 0.1], [0.1, 0.1])
    boxes = np.sort(np.random.default_rng(0).random((200, 2, 2)))
    found = iuaproof.bounds(result, boxes=boxes)
    exact = np.stack([boxes[:, 0] ** 2, boxes[:, 0] * boxes[:, 1]], axis=1)
    assert (found.enclosure[..., 0] <= exact[..., 0]).all() and (found.enclosure[..., 1] >= exact[..., 1]).all()
    assert np.abs(found.enclosure - exact).max() <= 0.2
    assert found.deltas == [0.1, 0.1]
    assert iuaproof.bounds(result, boxes=boxes[:0]).enclosure.shape == (0, 2, 2)


def test_a_classifier_has_no_enclosure(tmp_path):
    (points := tmp_path / "points.csv").write_text("x,label\n0,a\n1,b\n")
    found = iuaproof.bounds(iuaproof.robust(points, label="label", radius="0.1"))
    assert found and (found.enclosure, found.delta) == (None, None)
    assert list(found.json()) == ["verdict", "bounds"]


@pytest.mark.parametrize("box", ["x=0.3,y=0:1", "y=0:1, x = 3/10 ", ["x=0.3", "y=0:1"], {"x": 0.3}, {"x": "0.3"}])
def test_a_lone_value_is_a_side_of_zero_width(box):
    result = proved("x*y", "x=0:1,y=0:1", "0.2")
    assert iuaproof.bounds(result, box).box == iuaproof.bounds(result, "x=0.3:0.3").box


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_many_boxes_are_rigorous_whatever_numpy_s_functions_give(activation, monkeypatch):
    result = proved("x^2", "x=0:1", "0.1", activation=activation)
    boxes = np.sort(np.random.default_rng(1).random((20, 1, 2)))
    spans = precise.network_on(result.network, Interval(boxes[..., 0].T, boxes[..., 1].T).in_rationals())
    expected = [precise.ends(span) for (span,) in spans]
    for name in ("_sigmoid", "values"):
        monkeypatch.setattr(floats, name, lambda *_: pytest.fail("arithmetic with no guarantee"))
    found = iuaproof.bounds(result, boxes=boxes).bounds[:, 0].tolist()
    for (lo, hi), (least, most) in zip(found, expected, strict=True):
        assert least - 1e-8 < lo <= least and most <= hi < most + 1e-8


def test_no_box_leaves_the_domain_by_rounding():
    result = proved("x^2", "x=0.1:0.3", "0.01")
    assert iuaproof.bounds(result, boxes=[[[0.1, 0.3]]])
    for side in ([np.nextafter(0.1, 0), 0.2], [0.2, np.nextafter(0.3, 1)], [0.2, np.nan], [0.2, 0.15]):
        with pytest.raises(iuaproof.Invalid, match="box 1 is empty or leaves the certified domain"):
            iuaproof.bounds(result, boxes=[[[0.1, 0.3]], [side]])


def test_an_end_of_the_domain_may_be_given_as_it_prints():
    result = proved("x^2", "x=0.3:1.1", "0.05")  # the nearest doubles are outside, at both ends
    many, one = iuaproof.bounds(result, boxes=[[[0.3, 1.1]]]), iuaproof.bounds(result)
    np.testing.assert_allclose(many.enclosure[0], one.enclosure, atol=1e-9)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"boxes": [[[0, 1]], [[0]]]}, "array of real numbers"),
        ({"boxes": [[[0, 1j]]]}, "array of real numbers"),
        ({"boxes": [[0, 1]]}, r"shape \(n, 1, 2\)"),
        ({"boxes": [[[0, 1]]], "box": "x=0:1"}, "not both"),
        ({"box": "x=2"}, "leaves the certified domain"),
    ],
)
def test_bad_boxes_are_named(arguments, message):
    with pytest.raises(iuaproof.Invalid, match=message):
        iuaproof.bounds(proved("x^2", "x=0:1", "0.1"), **arguments)
