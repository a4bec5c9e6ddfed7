"""`robust` as a user meets it. The kernel's rules are in test_robust_kernel.py."""

import csv
import itertools
import json
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from support import ACTIVATIONS, ROOT, data_file, propagate

import iuaproof
from iuaproof.claims.robust.confirm import confirm
from iuaproof.cli import run
from iuaproof.confirm.confirmation import Disagreement
from iuaproof.kernel.numbers import HALF, Q

POINTS = "x,y,side\n0,0,left\n0,2,left\n1,1,left\n3,0,right\n3,2,right\n2,1,right\n1.5,3,top\n"
DISC = [[0.1, 0.2], [-0.3, 0.1], [0.9, 0.8], [-0.8, 0.9]], ["in", "in", "out", "out"]


def file_of(tmp_path, text):
    path = tmp_path / "points.csv"
    path.write_bytes(text.encode())
    return path


def floats(rows):
    return np.array([[float(q) for q in row] for row in rows]).T


def assert_robust(result):
    """The claim, by the tests' own interval propagation."""
    assert result.verdict == "proved", result.reason
    claim = result.claim
    x, r, (floor, ceiling) = floats(claim.points), float(claim.radius), floats((a.lo, a.hi) for a in claim.domain)
    ball = np.maximum(x - r, floor[:, None]), np.minimum(x + r, ceiling[:, None])
    lo, hi = propagate(result.network, claim.activation, *ball)
    high = np.array(claim.labels) == (np.arange(len(lo)) if len(lo) > 1 else np.array([1]))[:, None]
    threshold = 0 if claim.function and len(lo) > 1 else 0.5
    assert np.where(high, lo > threshold, hi < threshold).all()


def exported_classes(result, tmp_path, x):
    onnxruntime = pytest.importorskip("onnxruntime")
    assert iuaproof.export(result, out=tmp_path / "net.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "net.onnx")
    (scores,) = session.run(None, {session.get_inputs()[0].name: np.array(x, np.float32)})
    return [result.classes[i] for i in scores.argmax(axis=1)]


def test_iris(tmp_path):
    path = data_file("tables/iris.csv")
    result = iuaproof.robust(path, "species", "0.09")
    assert_robust(result)
    assert (result.certificate.precision, result.confirm.coverage, result.half_gap) == ("float32", "all", Q(1, 10))
    rows = list(csv.reader(path.read_text().splitlines()))[1:]
    assert exported_classes(result, tmp_path, [row[:4] for row in rows]) == [row[4] for row in rows]

    refuted = iuaproof.robust(path, "species", "0.1").json()
    first, second = (rows[line - 2] for line in refuted["witness"]["rows"])
    assert refuted["verdict"] == "refuted" and first[4] != second[4]
    assert max(abs(Fraction(a) - Fraction(b)) for a, b in zip(first[:4], second[:4], strict=True)) == Fraction(1, 5)

    petals = iuaproof.robust(path, "species", 0, features="petal_length,petal_width")
    assert (petals.verdict, petals.half_gap) == ("refuted", 0) and "no radius works" in str(petals)


def test_penguins(tmp_path):
    path = data_file("tables/penguins.csv")
    result = iuaproof.robust(path, "species", "0.64")
    assert_robust(result)
    assert (result.missing, result.half_gap) == ((5, 273), Q(13, 20))
    assert result.json()["unused"] == {"island": "not numeric", "sex": "not numeric"}
    rows = [row for row in csv.DictReader(path.read_text().splitlines()) if row["body_mass_g"] != "NA"]
    x = [[row[name] for name in result.claim.features] for row in rows]
    assert exported_classes(result, tmp_path, x) == [row["species"] for row in rows]


@pytest.mark.parametrize("seed", range(21))
def test_exactly_the_radii_below_half_the_gap_are_proved(seed):
    rng = np.random.default_rng(seed)
    x = np.unique(rng.integers(-40, 40, (rng.integers(5, 40), rng.integers(1, 6))), axis=0)
    labels = rng.permutation(np.arange(len(x)) % rng.integers(2, 5))
    gap = min(
        int(abs(x[i] - x[j]).max()) for i, j in itertools.combinations(range(len(x)), 2) if labels[i] != labels[j]
    )
    options = {"activation": ACTIVATIONS[seed % 7], "precision": "exact" if seed % 3 == 0 else "float32"}
    assert_robust(iuaproof.robust(x / 10, labels, Fraction(gap * 99, 2000), **options))
    refuted = iuaproof.robust(x / 10, labels, Fraction(gap, 20))
    assert (refuted.verdict, refuted.half_gap) == ("refuted", Q(gap, 20))
    assert all(lo <= hi for lo, hi in refuted.witness.box)


def test_a_gap_that_doubles_cannot_see_is_exact():
    x = [["0"], ["1.00000000000000000002"], ["5"], ["6.00000000000000000001"]]
    result = iuaproof.robust(x, [0, 1, 0, 1], "0.500000000000000000004")
    assert (result.verdict, result.certificate.precision) == ("proved", "exact")
    assert result.half_gap == Q(10**20 + 1, 2 * 10**20)
    narrow = iuaproof.robust(x, [0, 1, 0, 1], "0.5", precision="float32")
    assert narrow.verdict == "undecided" and "float32" in narrow.reason


def test_wide_unions_are_grouped_and_stay_in_float32():
    result = iuaproof.robust(np.arange(300)[:, None], np.arange(300) % 2, 0.25, confirm=False)
    assert_robust(result)
    assert result.certificate.precision == "float32"
    assert max(np.diff(layer.starts).max() for layer in result.network.layers) <= 128
    assert result.neurons < 299 + 300 + 10  # one plane for each gap, and one unit for each region
    options = {"max_neurons": result.neurons - 1}
    assert (
        f"{result.neurons} neurons"
        in iuaproof.robust(np.arange(300)[:, None], np.arange(300) % 2, 0.25, **options).reason
    )


def test_points_away_from_the_balls_get_a_sensible_class():
    rng = np.random.default_rng(0)
    labels = rng.integers(4, size=400)
    x = (rng.normal(size=(4, 16))[labels] + rng.normal(size=(400, 16))).round(3)
    result = iuaproof.robust(x[:200], labels[:200], 0.3, confirm=False)
    scores, _ = propagate(result.network, "sigmoid", x[200:].T, x[200:].T)
    assert (scores.argmax(axis=0) == labels[200:]).mean() > 0.85


def test_no_row_is_dropped_in_silence(tmp_path):
    text = "# title\nc,x\nodd\na,0\n#b,1\n-,-\n\nb,2\nb\nnew\n"
    result = iuaproof.robust(file_of(tmp_path, text), "c", 0, confirm=False)
    assert (result.data.lines, result.missing, result.json()["skipped"]) == ((4, 8), (9,), [1, 3, 5, 6, 10])
    assert "lines 1, 3, 5, 6, 10" in " ".join(str(result).split())


def test_what_is_left_out_is_reported(tmp_path):
    text = "Id,width (mm),colour,h,kind\n1,1,red,1,a\n2,NA,red,2,a\n3,5,,1,None\n4,7,blue,1,\n5,2,blue,,a\n"
    for radius, verdict in ((1, "proved"), (2, "refuted")):
        result = iuaproof.robust(file_of(tmp_path, text), "kind", radius)
        found = result.json()
        assert (found["verdict"], found["missing"], found["classes"]) == (verdict, [3, 5, 6], ["a", "None"])
        assert found["features"] == ["width (mm)", "h"]
        assert found["unused"] == {"Id": "row numbers", "colour": "not numeric"}
        assert "3 rows with missing values: lines 3, 5, 6" in str(result)
    assert iuaproof.robust(file_of(tmp_path, "x,y,c\n,,a\n0,0,a\n1,1,b\n,,b\n"), "c", 0).missing == (2, 5)
    assert iuaproof.robust([[0], [np.nan], [1], [2]], ["a", "a", "b", None], 0).missing == (1, 3)


def test_a_spreadsheets_file_gives_the_same_claim(tmp_path):
    clean = iuaproof.robust(file_of(tmp_path, POINTS), "side", 0.4).claim
    saved = "\ufeffMy points\r\n\r\n" + POINTS.replace(",", ";").replace(".", ",").replace("\n", "\r\n")
    assert iuaproof.robust(file_of(tmp_path, saved), "SIDE", 0.4).claim == clean


def test_numeric_labels_are_ordered_by_value():
    assert iuaproof.robust([[0], [1], [2], [3]], ["10", "2", "2.0", "-1"], 0).classes == ("-1", "2", "10")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (POINTS, {"label": "kind"}, "no column 'kind'"),
        (POINTS, {"label": None}, "need labels"),
        (POINTS, {"radius": "-1"}, "not negative"),
        (POINTS, {"radius": "pi"}, "a decimal or a fraction"),
        (POINTS, {"radius": None}, "radius is missing"),
        (POINTS, {"features": "x,side"}, "both the label and a feature"),
        (POINTS, {"features": "x,x"}, "chosen twice"),
        (POINTS, {"classes": "left,right"}, "line 8: the label 'top' is not among"),
        (POINTS, {"classes": "left,right,top,top"}, "twice"),
        (POINTS, {"domain": "x=0:2,y=0:3"}, "line 5: 3 is outside the domain"),
        (POINTS, {"domain": "x=0:3,y=0:3", "features": "y,x"}, "different places"),
        (POINTS, {"domain": "x=0:3", "features": "x,y"}, "one column for each"),
        (POINTS, {"function": "x"}, "tells 2 classes apart"),
        (POINTS, {"function": "log(x);y;0"}, "undefined"),
        (POINTS.replace("3,2", "3,2x"), {}, "line 6, column 'y': '2x' is not a number"),
        (POINTS.replace("3,2", "3,2e101"), {}, "beyond ±1e100"),
        ("x,side\n1,a\n2,a\n", {}, "from 2 to 1,000 classes"),
        ("x,side\n1,NA\n2,NA\n", {}, "every row"),
    ],
)
def test_bad_input(tmp_path, text, options, message):
    with pytest.raises(iuaproof.Invalid, match=message):
        iuaproof.robust(file_of(tmp_path, text), **{"label": "side", "radius": 0.1} | options)


@pytest.mark.parametrize(
    ("points", "labels", "message"),
    [([1, 2], [0, 1], "shape"), ([[1], [2, 3]], [0, 1], "equal length"), ([[1], [2]], [0], "as many labels")],
)
def test_bad_arrays(points, labels, message):
    with pytest.raises(iuaproof.Invalid, match=message):
        iuaproof.robust(points, labels, 0)


def test_a_binary_function_with_balls_clipped_to_the_domain():
    result = iuaproof.robust(*DISC, 0.2, function="x1^2+x2^2", domain="x1=-1:1,x2=-1:1")
    assert_robust(result)
    assert "7.4" in result.lemmas and 0.16 * 7 / 8 < result.json()["margin"] <= 0.16
    assert iuaproof.check(result, kind="robust", function="x2^2+x1^2", domain="x1=-1:1,x2=-1:1", confirm=False)
    assert "another function" in iuaproof.check(result, kind="robust", function="x1", confirm=False).reason


@pytest.mark.parametrize("function", ["f_0=x1^2+x2^2; 0.6-f_0; x1*x2; sin(-x1)-0.3", "x1; 0.5-x1", "-2; x1"])
def test_a_function_of_several_classes_labels_the_points(function):
    result = iuaproof.robust(DISC[0], None, 0.1, function=function)
    assert_robust(result)
    assert "A.6" in result.lemmas


@pytest.mark.parametrize(
    ("function", "label", "where"),
    [
        ("x1", 1, "at row 0"),
        ("x1", 0, "within the radius"),  # 1/2 itself is class 1
        ("x1; 1-x1", 1, "within the radius"),  # a tie is no class
        ("exp(-(1000*(x1-0.4377))^2)", 0, "within the radius"),
    ],
)
def test_a_function_that_is_not_robust_is_refuted(function, label, where):
    result = iuaproof.robust([[0.4]], [label], 0.1, function=function)
    assert result.verdict == "refuted" and where in result.reason
    ((lo, hi),) = result.json()["witness"]["box"]
    assert lo == hi and abs(Fraction(lo) - Fraction("0.4")) <= Fraction("0.1")


def test_a_function_without_a_margin_is_undecided():
    result = iuaproof.robust([[0.6]], [1], 0.1, function="x1")
    assert result.verdict == "undecided" and "row 0" in result.reason


def test_confirmation_notices_a_wrong_network():
    result = iuaproof.robust(*DISC, 0.1)
    with pytest.raises(Disagreement, match="does not decide"):
        confirm(result.claim, replace(result.network, outputs=result.network.outputs[::-1]), HALF)


@pytest.mark.parametrize("function", [None, "x1^2+x2^2", "0.5; x1^2+x2^2"])
def test_properties_have_the_stated_answers(function):
    result = iuaproof.robust(*DISC, 0.1, function=function, confirm=False)
    found = result.kind.properties(result.network, 6, 0)
    assert [p.witness is None for p in found] == [True, False] * 3
    for p in found:
        box = floats(p.box) if p.witness is None else floats([q, q] for q in p.witness)
        lo, hi = propagate(result.network, "sigmoid", box[0][:, None], box[1][:, None])
        unsafe = any(lo[i, 0] <= float(b) if side == "<=" else hi[i, 0] >= float(b) for i, side, b in p.unsafe)
        assert unsafe == (p.witness is not None)
        assert all(a <= q <= b for q, (a, b) in zip(p.witness or (), p.box, strict=False))


def test_command_line(tmp_path, capsys):
    command, out = ["robust", str(file_of(tmp_path, POINTS)), "--label", "side", "--json"], tmp_path / "out.json"
    assert run([*command, "--radius", "0.5", "-o", str(out)]) == 1
    refuted = json.loads(capsys.readouterr().out)
    assert (refuted["witness"]["rows"], refuted["half_gap"], out.exists()) == ([4, 7], 0.5, False)
    assert run([*command, "--radius", "-1"]) == 2
    assert run([*command, "--radius", "0.4", "-o", str(out)]) == 0
    assert out.read_bytes() == (ROOT / "certificates" / "robust.json").read_bytes()
    assert run(["check", str(out)]) == 0
    ((left, _), (_, right), (_, top)) = iuaproof.bounds(out, "x=0.6:1.4,y=0.6:1.4").bounds
    assert left > 0.5 > max(right, top)
