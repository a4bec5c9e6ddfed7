"""The rules for robust classifiers, on certificates edited by hand."""

import copy
import functools

import pytest
from msgspec import structs
from support import assert_rejected, check_document, document_of, proved

import iuaproof
from iuaproof.claims.robust.refutation import check_conflict, check_misclassified
from iuaproof.kernel.errors import Rejected
from iuaproof.kernel.numbers import Q
from iuaproof.proofs.rules import robust

HAIR = Q(1, 10**30)


@pytest.fixture
def results():
    return _results()


@functools.cache
def _results():
    options = {"precision": "exact", "confirm": False}
    return {
        # One face for each class, between 1 and 3 on the first axis.
        "regions": iuaproof.robust([[0, 0], [4, 0]], ["a", "b"], 1, **options),
        "binary": iuaproof.robust([[0.2], [0.9]], [0, 1], 0.1, function="x1", domain="x1=0:1", **options),
        "several": iuaproof.robust([[0.1], [0.9]], [0, 1], 0.1, function="1-x1; x1; 0", domain="x1=0:1", **options),
    }


def edited(result, changes):
    """`changes` maps dotted paths to values. `step` is the last step."""
    document = document_of(result)
    for path, value in changes.items():
        *parents, last = (
            int(key) if key.lstrip("-").isdigit() else key for key in path.replace("step", "proof.-1").split(".")
        )
        place = document
        for key in parents:
            place = place[key]
        place[last] = str(value) if isinstance(value, Q) else copy.deepcopy(value)
    return document


FLAT = {f"step.outputs.{i}.{key}": value for i in (0, 1) for key, value in (("slopes", ["0", "0"]), ("offset", "0"))}
ROOM = Q(1, 2) - Q(1, 4096)  # that θ leaves for λ + η


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("regions", {}),
        ("regions", {"claim.radius": "0"}),
        ("regions", {"claim.points.0.0": "-1"}),  # its ball is clipped
        ("regions", {"claim.radius": "2", "claim.points": [["-1", "0"], ["5", "0"]]}),
        ("regions", {"step.fan_in": 2, "step.outputs.0.regions": [[[0, "1", "3"], [0, "1", "2"], [1, "1", "2"]]] * 3}),
        ("regions", {"step.fan_in": 1536}),
        ("regions", {"claim.labels": [0, 0], "step.outputs.0.regions": [[]], "step.outputs.1.regions": []}),
        ("regions", FLAT | {"step.outputs.1.offset": HAIR - ROOM}),
        ("binary", {}),
        ("binary", {"step.margin": "0.1999"}),
        ("several", {}),
    ],
)
def test_accepted(results, name, changes):
    result = check_document(edited(results[name], changes))
    assert result.verdict == "proved", result.reason


@pytest.mark.parametrize(
    ("name", "changes", "reason"),
    [
        ("regions", {"claim.radius": -HAIR}, "the radius is negative"),
        ("regions", {"claim.radius": 1 + HAIR}, "class 0 is not decided on the ball of point 0"),
        ("regions", {"claim.points": [], "claim.labels": []}, "a claim needs points"),
        ("regions", {"claim.points.1": ["4"]}, "one coordinate for each variable"),
        ("regions", {"claim.points.1.1": 1 + HAIR}, "point 1 is outside the domain"),
        ("regions", {"claim.points.0.0": -1 - HAIR}, "point 0 is outside the domain"),
        ("regions", {"claim.features": ["x1"]}, "one feature"),
        ("regions", {"claim.classes": ["a", "a"]}, "names none twice"),
        ("regions", {"claim.classes": ["a", "b", "c"]}, "each class needs one output"),
        ("regions", {"claim.labels": [0]}, "one label"),
        ("regions", {"claim.labels": [0, 2]}, "not one of the classes"),
        ("regions", {"claim.labels": [0, -1]}, "not one of the classes"),
        ("regions", {"claim.labels": [1, 0]}, "class 0 is not decided on the ball of point 0"),
        ("regions", {"claim.function": "x1"}, "say nothing about the claim's function"),
        ("regions", {"step.outputs.0.regions.0.0.1": 1 - HAIR}, "class 0 is not decided on the ball of point 0"),
        ("regions", {"step.outputs.1.regions.0.0.1": 3 + HAIR}, "class 1 is not decided on the ball of point 1"),
        ("regions", {"step.outputs.0.regions.0.0.2": 3 + HAIR}, "class 0 is not decided on the ball of point 1"),
        ("regions", {"step.outputs.1.regions.0.0.2": 1 - HAIR}, "class 1 is not decided on the ball of point 0"),
        (
            "regions",
            {"step.outputs.0.regions.0": [[0, "1", "3"], [1, "0", "2"]]},
            "class 0 is not decided on the ball of point 0",
        ),
        ("regions", {"step.outputs.0.regions": [[[0, "1", "3"]], []]}, "class 0 is not decided on the ball of point 1"),
        ("regions", {"step.outputs.1.regions": []}, "class 1 is not decided on the ball of point 1"),
        ("regions", {"step.outputs.0.regions.0.0": [0, "2", "2"]}, "no thickness"),
        ("regions", {"step.outputs.0.regions.0.0.0": 2}, "axis that does not exist"),
        ("regions", {"step.outputs.0.regions.0.0.0": -2}, "axis that does not exist"),
        ("regions", {"step.outputs.0.slopes": ["0"]}, "one slope for each variable"),
        ("regions", {"step.fan_in": 1}, "at least 2 signals"),
        ("regions", {"step.fan_in": 1537}, "θ suits the number of signals"),
        ("regions", {"step.eta": -HAIR}, "η is not negative"),
        ("regions", FLAT | {"step.eta": ROOM}, "the tie-break cannot overturn"),
        ("regions", FLAT | {"step.outputs.1.offset": -ROOM}, "the tie-break cannot overturn"),
        ("regions", FLAT | {"step.outputs.0.slopes.0": ROOM / 5}, "the tie-break cannot overturn"),
        ("regions", {"step.switch.mu": "1"}, "μ is steep enough"),
        ("binary", {"step.margin": "0.2001"}, "ball of point 0, its label is not shown to lead by 0.2001"),
        ("binary", {"claim.points.1.0": "0.7"}, "ball of point 1, its label is not shown to lead"),
        ("binary", {"claim.labels": [1, 1], "step.refinements": ["", ".."]}, "ball of point 0"),
        ("binary", {"claim.radius": "0.2"}, "not shown to lead"),
        ("binary", {"step.margin": "0"}, "δ is below the margin"),
        ("binary", {"step.margin": "0.1999", "proof.0.goal.delta": "0.1999"}, "δ is below the margin"),
        ("binary", {"step.refinements": ["."]}, "each class needs one refinement"),
        ("binary", {"step.refinements.1": ""}, "the refinement ends"),
        ("binary", {"step.approximation": 1}, "not an earlier step"),
        ("binary", {"step.approximation": -1}, "not an earlier step"),
        ("binary", {"claim.function": "x1+0.001"}, "another function"),
        ("binary", {"claim.function": None}, "no function"),
        ("binary", {"claim.domain.0.hi": "2"}, "may leave the step's domain"),
        ("binary", {"claim.classes": ["a"], "claim.labels": [0, 0]}, "needs two classes"),
        ("binary", {"claim.classes": ["a", "b", "c"], "step.refinements": ["."] * 3}, "the function has 2 classes"),
        ("several", {"claim.function": "1-x1; x1; 0.1"}, "another function"),
        ("several", {"claim.labels": [0, 2], "step.refinements": [".", "", "."]}, "ball of point 1"),
        ("several", {"step.outputs": 2}, "another number of outputs"),
    ],
)
def test_rejected(results, name, changes, reason):
    assert_rejected(edited(results[name], changes), reason)


@pytest.mark.parametrize(
    ("module", "limit", "enough", "reason"),
    [
        (robust, "POINTS", 2, "at most 1 points"),
        (robust, "COORDINATES", 4, "over 3 coordinates"),
        (robust, "CLASSES", 2, "at most 1 classes"),
        (robust, "COMPARISONS", 8, "too many faces"),
    ],
)
def test_limits(results, monkeypatch, module, limit, enough, reason):
    monkeypatch.setattr(module, limit, enough)
    assert check_document(document_of(results["regions"]))
    monkeypatch.setattr(module, limit, enough - 1)
    assert_rejected(document_of(results["regions"]), reason)


def test_float32_must_tell_the_sides_of_a_face_apart():
    document = document_of(iuaproof.robust([[0], [4]], [0, 1], 1, confirm=False))
    document["proof"][0]["outputs"][0]["regions"] = [[[0, "2", "2.0000001"]]]
    assert_rejected(document, "float32 may move a neuron's argument")


def test_proofs_do_not_pass_for_other_kinds_of_claim(results):
    approximation = document_of(proved("x1", "x1=0:1", 0.1, precision="exact", construction="compact"))
    assert_rejected(document_of(results["regions"]) | {"claim": approximation["claim"]}, "not about robustness")
    approximation["proof"][-1]["goal"] = document_of(results["binary"])["proof"][0]["goal"]
    assert_rejected(
        approximation | {"claim": document_of(results["binary"])["claim"]}, "an approximation, and the claim is not"
    )


def test_a_margin_cites_an_approximation(results):
    document = document_of(results["binary"])
    document["proof"].append(document["proof"][-1] | {"approximation": len(document["proof"]) - 1})
    assert_rejected(document, "not about an approximation")


def test_conflict(results):
    claim = structs.replace(results["regions"].claim, radius=Q(2))
    assert check_conflict(claim, 0, 1).box == ((2, 2), (-1, 1))
    for changed, pair, reason in (
        (structs.replace(claim, radius=2 - HAIR), (0, 1), "do not meet"),
        (structs.replace(claim, labels=(1, 1)), (0, 1), "the same label"),
        (claim, (0, -1), "does not exist"),
        (claim, (2, 0), "does not exist"),
    ):
        with pytest.raises(Rejected, match=reason):
            check_conflict(changed, *pair)


def test_misclassified(results):
    claim, half = structs.replace(results["binary"].claim, radius=Q(1, 2)), Q(1, 2)
    several = structs.replace(results["several"].claim, radius=Q(1, 2))
    assert check_misclassified(claim, 0, (half,)).function == ((0.5, 0.5),)
    assert check_misclassified(claim, 1, (Q(2, 5),)).box == ((Q(2, 5), Q(2, 5)),)
    assert check_misclassified(claim, 0, (Q(7, 10),)).points == (0,)
    assert check_misclassified(several, 1, (half,)).points == (1,)
    for changed, index, at, reason in (
        (claim, 1, (half,), "not shown to give"),
        (claim, 0, (half - HAIR,), "not shown to give"),
        (several, 1, (half + HAIR,), "not shown to give"),
        (structs.replace(claim, function="1+sqrt(x1-1)"), 0, (half,), "not shown to give"),
        (claim, 0, (Q(7, 10) + HAIR,), "not in the point's ball"),
        (claim, 1, (Q(2, 5) - HAIR,), "not in the point's ball"),
        (claim, 0, (half, half), "one coordinate for each variable"),
    ):
        with pytest.raises(Rejected, match=reason):
            check_misclassified(changed, index, at)
