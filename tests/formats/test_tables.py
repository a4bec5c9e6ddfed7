import itertools

import numpy as np
import pytest
from formula_values import points_in, sides, values
from scipy.interpolate import RegularGridInterpolator
from support import data_file, proved, worst_error

import iuaproof
from iuaproof.claims.problem import read_source
from iuaproof.formats.tables import lookup as tables
from iuaproof.formats.tables.read import read_csv
from iuaproof.kernel.errors import Invalid
from iuaproof.kernel.numbers import Q

CLEAN = "speed,power\n0,1.5\n2,-0.25\n1000,3\n"


@pytest.fixture
def save(tmp_path):
    def save(text):
        path = tmp_path / "t.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return save


@pytest.fixture
def read(save):
    return lambda text, domain=None, **selection: read_source(save(text), domain, **selection)


@pytest.mark.parametrize("shape", [(2,), (9,), (2, 2), (6, 3), (3, 6), (4, 2, 3), (2, 5, 3)])
def test_the_formula_is_the_multilinear_interpolant(read, shape):
    rng = np.random.default_rng(sum(shape))
    knots = [np.sort(rng.choice(200, n, replace=False) - 100) / 8 for n in shape]
    entries = rng.integers(-2, 3, shape) / 4  # few values, so that some slices are equal or constant
    rows = [[*point, value] for point, value in zip(itertools.product(*knots), entries.flat, strict=True)]
    formula, axes = read("".join(",".join(map(str, row)) + "\n" for row in rng.permutation(rows + rows[:2])))
    assert [(a.name, float(a.lo), float(a.hi)) for a in axes] == [
        (f"x{j + 1}", k[0], k[-1]) for j, k in enumerate(knots)
    ]
    points = np.hstack([points_in(axes), np.array(rows)[:, :-1].T])
    expected = RegularGridInterpolator(knots, entries)(points.T)
    np.testing.assert_allclose(values(formula, axes, points)[0], expected, atol=1e-12)


@pytest.mark.parametrize(
    "text",
    [
        *(CLEAN.replace("\n", "\r\n").encode(encoding) for encoding in ("utf-8-sig", "utf-16")),
        ("Größe\n" + CLEAN).encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        *(CLEAN.replace(",", delimiter) for delimiter in (";", "\t", "|", "   ", " , ", ",\t")),
        "sep=;\nspeed;power\n0;1,5\n2;-0,25\n1.000;3\n",
        'speed,power\n0,"1,5"\n2,"-0,25"\n1000,3\n',
        '"speed","power"\n"0","1.5"\n"2","−0.25"\n"1,000","+3"\n',
        "speed,power\n0.,15E-1\n2,-.25\n1d3,3.000",
        "Test rig 4\nOperator,Ann\nRuns,3\nRe,5,Mach,0\n\n" + CLEAN + "\nSource: our lab\n",
        ",,,\n,speed,power,\n,0,1.5,\n,,,\n,2,-0.25,\n,1000,3,\n,,,\n",
        '# an "odd, "quote\n# speed,power\n# measured\n0,1.5 # first\n# 1,9\n2,-0.25\n1000,3\n',
        "speed (m/s, input),power (kW, output)\n1000,3\n0,1.5\n2,-0.25\n2.0,-0.250\n",
        "speed,power\n[m/s],[kW]\n0,1.5\n2,-0.25\nspeed,power\n1000,3\n",
        "speed,power\nm/s,-\n-----,-----\n0,1.5\n2,-0.25\n1000,3\n",
        "speed,power,remarks\n0,1.5,idle\n2,-0.25\n1000,3,checked\n",
        ",speed,power\n0,0,1.5\n1,2,-0.25\n2,1000,3\n",
    ],
)
def test_as_people_save_it(read, text):
    formula, axes = read(text)
    assert (formula, sides(axes)) == ("table(speed, 0,1.5, 2,-0.25, 1000,3)", "speed=0:1000")


WIDE = "Wind Speed [m/s],note,Power [kW],Cp [-],2θ\n3,low,40,0.2,1\n4,NA,170,0.4,2\n"


def test_choosing_columns(read):
    for inputs, output in [("Wind Speed [m/s]", "Power [kW]"), ("wind speed", "POWER"), ("Wind_Speed", "3")]:
        assert read(WIDE, inputs=inputs, output=output)[0] == "table(Wind_Speed, 3,40, 4,170)"
    assert read(WIDE, inputs="2θ", output="cp,power")[0] == "table(_2θ, 1,0.2, 2,0.4); table(_2θ, 1,40, 2,170)"
    assert read(CLEAN, output="speed")[0] == "table(power, -0.25,2, 1.5,0, 3,1000)"
    assert read("y (output),x (input),z\n5,0,1\n6,1,1\n")[0] == "table(x, 0,5, 1,6)"


GRID = "a,b,v\n0,0,1\n0,1,2\n0,3,0\n1,0,3\n1,1,5\n1,3,4\n"


def test_order_of_inputs_and_domain(read):
    formula, axes = read(GRID, inputs="b,a")
    assert (formula, sides(axes)) == (read(GRID)[0], "b=0:3,a=0:1")
    assert sides(read(GRID, "b=1:2")[1]) == "a=0:1,b=1:2"
    for domain in ("b=1:3.001", "b=-0.001:3"):
        with pytest.raises(Invalid, match="leaves the table, which covers b=0:3"):
            read(GRID, domain)


def test_a_matrix_and_a_flat_input(read):
    assert read("a\\b,0,1,3\n0,1,2,0\n1,3,5,4\n") == read(GRID)
    formula, axes = read("a,b,v\n7,0,1\n7,1,2\n")
    assert (formula, sides(axes)) == ("table(b, 0,1, 1,2)", "a=7:7,b=0:1")


@pytest.mark.parametrize(
    ("text", "options", "reason"),
    [
        (GRID.replace("1,1,5\n", ""), {}, "no row for a = 1, b = 1; its 2 × 3 grid lacks 1 point"),
        (GRID + "0,1.0,2.5\n", {}, "lines 3 and 8 contradict each other: at a = 0, b = 1 they give 2 and 2.5"),
        (CLEAN.replace("1.5", "NA"), {}, "line 2, column 'power': 'NA' is not a number"),
        (CLEAN.replace("1.5", ""), {}, "line 2, column 'power': the cell is empty"),
        (CLEAN.replace("0,1.5", "NA,NA"), {}, "line 2, column 'speed'"),
        (CLEAN.replace("2,-0.25", "two,three"), {}, "line 3, column 'speed': 'two' is not a number"),
        (CLEAN.replace("2,-0.25", "#REF!,4"), {}, "line 3, column 'speed'"),
        (CLEAN + "Total,4.25\n", {}, "line 5, column 'speed'"),
        (CLEAN.replace("1.5", "inf"), {}, "'inf' is not a number"),
        (CLEAN.replace("1.5", "1e999999"), {}, "line 2, column 'power': the exponent"),
        (CLEAN.replace("1.5", "1,5"), {}, "line 2: the row has 3 cells, but the header has 2"),
        (CLEAN.replace("1.5", '"1.5'), {}, "line 2: a quotation mark is never closed"),
        ("x;y\n1;1,234\n2;5\n", {}, "line 2, column 'y': '1,234' may be 1234 or 1.234"),
        ("x;y\n1;1.234\n2;5\n", {}, "may be 1.234 or 1234"),
        (",0,1,3\n0,1,2,0\n1,3,5,4\n", {}, "If the table is a matrix"),
        ("", {}, "no rows of numbers"),
        ("x,y\n", {}, "no rows of numbers"),
        ("x,y\n1,\n2,\n", {}, "line 2, column 'y': the cell is empty"),
        ("x,y\n1,2\n", {}, "only one point"),
        ("x\n1\n2\n", {}, "choose among its columns"),
        (b"PK\3\4\0\0\x81\x8d\xff", {}, "not a text file"),
        ("x,y,z\n0,1,5 kW\n1,2,6 kW\n", {}, "column 'z': '5 kW' is not a number"),
        (WIDE, {"inputs": "1"}, "choose among its columns with `inputs` and `output`: 'Wind Speed"),
        (WIDE, {"inputs": "1", "output": "torque"}, "no column 'torque': its columns are"),
        (WIDE, {"inputs": "1,2,3,4"}, "from 1 to 3 inputs, not 4"),
        (CLEAN, {"inputs": "speed", "output": "1"}, "chosen twice"),
        ("x,v,v\n0,1,2\n1,2,3\n", {"inputs": "x", "output": "v"}, "names columns 2 and 3"),
    ],
)
def test_refusals(read, text, options, reason):
    with pytest.raises(Invalid, match=reason):
        read(text, **options)


def test_limit_on_size(read, monkeypatch):
    monkeypatch.setattr(tables, "MAX_VALUES", 3)
    assert read(CLEAN)
    with pytest.raises(Invalid, match="more than the limit of 3 values"):
        read(CLEAN + "5,5\n")


def test_limit_on_lines(read):
    with pytest.raises(Invalid, match="more than the limit of 120,000 lines"):
        read("1,2\n" * 120_001)


def test_rows_above_a_repeated_header_are_kept(read):
    text = "x,y,z\n0,5\nx,y,z\n1,6,0\n2,8,0\n"
    assert read(text, inputs="x", output="y")[0] == "table(x, 0,5, 1,6, 2,8)"


@pytest.mark.parametrize(("top", "name"), [("x\n", "x"), ("Title\n\nx\n", "x"), ("# x\n", "x"), ("", "")])
def test_a_sheet_of_one_column(save, top, name):
    sheet = read_csv(save(top + "NA\n1\n2\n"))
    assert (sheet.names, [row.cells for row in sheet.rows]) == ((name,), [("NA",), ("1",), ("2",)])
    assert [row.line for row in sheet.skipped] == [1] * ("Title" in top)


def test_a_sheet_with_text_and_gaps(save):
    sheet = read_csv(save('kind,site,mass\nA,"x, y",NA\nB,z,0.1\n\nA,z,2\n'))
    assert sheet.names == ("kind", "site", "mass")
    assert sheet.rows == ((2, ("A", "x, y", "NA")), (3, ("B", "z", "0.1")), (5, ("A", "z", "2")))
    assert [sheet.is_numeric(j) for j in range(3)] == [False, False, True]
    assert sheet.number(sheet.rows[1], sheet.column("Mass")) == Q(1, 10)


def test_a_certified_table_is_pinned_to_its_file(save):
    result = proved(save(GRID), delta="10%", inputs="b,a")
    scipy = RegularGridInterpolator([[0, 1], [0, 1, 3]], np.array([[1.0, 2, 0], [3, 5, 4]]))
    assert worst_error(result.certificate.claim, result.network, [lambda b, a: scipy((a, b))], count=30) <= 1
    assert iuaproof.check(result, function=save(GRID), confirm=False).verdict == "proved"
    changed = save(GRID.replace("1,1,5", "1,1,5.001"))
    assert "another function" in iuaproof.check(result, function=changed, confirm=False).reason


@pytest.mark.parametrize(
    ("name", "options", "domain", "skipped", "columns"),
    [
        ("nmc_LGM50_ocp_Chen2020", {}, "sto=248797280909757/1000000000000000:1", 0, (0, 1)),
        ("NREL_Reference_5MW_126", {"inputs": "wind speed", "output": "cp"}, "Wind_Speed=3:25", 1, (0, 2)),
        ("xf-n0012-il-500000-n5", {"inputs": "alpha", "output": "cl"}, "Alpha=-71/4:71/4", 11, (0, 1)),
        ("electric_motor_1800Nm_6000rpm", {}, "rotations_per_minute=0:6000,torque_unscaled=0:1800", 4, (0, 1, 2)),
    ],
)
def test_public_tables(name, options, domain, skipped, columns):
    path = data_file(f"tables/{name}.csv")
    formula, axes = read_source(path, None, **options)
    rows = np.loadtxt(path, delimiter=",", skiprows=skipped, usecols=columns).T
    assert sides(axes) == domain
    np.testing.assert_allclose(values(formula, axes, rows[:-1])[0], rows[-1], atol=1e-12)
