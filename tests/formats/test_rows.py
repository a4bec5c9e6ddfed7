"""No row of a table vanishes: it is read, or it is an error that names its line, and what is left out is listed."""

import random
import re
import unicodedata

import pytest

import iuaproof
from iuaproof.formats.sources import read_function
from iuaproof.formats.tables.points import read_points
from iuaproof.formats.text import read_text
from iuaproof.kernel.claims.claim import Axis
from iuaproof.kernel.errors import Invalid
from iuaproof.kernel.numbers import Q


@pytest.fixture
def save(tmp_path):
    def save(text, encoding="utf-8"):
        """` / ` separates lines."""
        path = tmp_path / "t.csv"
        path.unlink(missing_ok=True)  # overwriting would wait for the disk
        path.write_bytes(text.replace(" / ", "\n").encode(encoding))
        return path

    return save


@pytest.fixture
def table(save):
    return lambda text, domain=None, **selection: read_function(save(text), domain, **selection)


@pytest.fixture
def points(save):
    return lambda text: read_points(save(text), "c", None)


@pytest.mark.parametrize("dash", "–—‒‐‑－")
def test_a_dash_is_a_minus_sign(table, points, dash):
    source = table("x,y / –2,–4 / –1,–1 / 0,0 / 1,1e–1 / 2,4".replace("–", dash))
    assert source.formula == "table(x, -2,-4, -1,-1, 0,0, 1,0.1, 2,4)"
    assert points(f"x,c / {dash}2,a / 1,b").coordinates == ((Q(-2),), (Q(1),))


DAMAGED = ["0%,0%", "1/4,3/8", "(2),(4)", "-inf,inf", "$1,$2", "½,¾", "<1,>2", "3 kW,4 kW", "#REF!,#REF!", "１,２"]


@pytest.mark.parametrize("row", [*DAMAGED, "ca. 3,ca. 4", "O.5,O.25", "0%,none at all"])
def test_a_damaged_first_row_does_not_become_the_header(table, save, row):
    with pytest.raises(Invalid, match="line 2, column 'x'"):
        table(f"x,y / {row} / 0,0 / 1,1 / 2,4")
    with pytest.raises(Invalid, match="line 2, column 'x'"):
        read_points(save(f"x,y,c / {row},a / 0,0,a / 1,1,b / 2,4,b"), 3, None)


@pytest.mark.parametrize("row", DAMAGED)
def test_nor_does_it_in_a_file_without_a_header(table, row):
    with pytest.raises(Invalid, match="line 1"):
        table(f"{row} / 0,0 / 1,1 / 2,4")


@pytest.mark.parametrize("row", ["3;9", "3\t9", "3 9", "3|9", "3;abc", "3 kW;9 kW", "3%", '"3,9"'])
def test_a_row_with_another_separator_is_no_note(table, row):
    with pytest.raises(Invalid, match="line 5"):
        table(f"x,y / 0,0 / 1,1 / 2,4 / {row}")
    with pytest.raises(Invalid, match="line 2"):
        table(f"x,y / {row} / 0,0 / 1,1 / 2,4")


@pytest.mark.parametrize(
    "text",
    [
        "x,y,c / 0,0,a / 1,1,b / 3;9;a",
        "c,x,y / a,0,0 / b,1,1 / a;3;9 / b,2,2",
        "x,y,c / 0,0,a / 1,1,b / 3;9,5;a",
        'x,y,c / 0,0,a / 1,1,"b / 2,4,a / 3,9,b"',
    ],
)
def test_points_that_cannot_be_read_are_not_missing(points, text):
    with pytest.raises(Invalid, match="line 4"):
        points(text)


def test_a_stray_quotation_mark_swallows_no_row(table):
    with pytest.raises(Invalid, match="line 3: this may be a row, but it is inside a quotation from line 2"):
        table('x,y,note / 0,0,"a / 1,5,b" / 2,4,c')
    assert table('x,"y / [kW]" / 0,0 / 1,1').formula == "table(x, 0,0, 1,1)"


@pytest.mark.parametrize("units", ["rpm,Nm", "1/min,N m", "rpm,Nm / set,measured"])
def test_the_names_asked_for_tell_the_header_from_units(table, units):
    text = f"Operator,Ann / speed,torque / {units} / 0,1 / 1000,5"
    for options in ({"inputs": "speed"}, {"output": "Torque"}, {"domain": (Axis("speed", Q(0), Q(9)),)}):
        source = table(text, **options)
        assert source.formula == "table(speed, 0,1, 1000,5)"
        assert source.skipped == (1, *range(3, 4 + units.count(" / ")))


@pytest.mark.parametrize("header", ["2θ,counts", "Sensor 1,gain", "x1,x2"])
def test_a_name_may_hold_digits(table, header):
    assert table(f"Operator,Ann / {header} / 0,1 / 2,3").skipped == (1,)


@pytest.mark.parametrize("separator", "\t| ")
def test_a_thousand_or_a_decimal(table, separator):
    def read(text):
        return table(text.replace("_", separator)).formula

    with pytest.raises(Invalid, match=r"line 3, column 'x': '1\.000' may be 1\.000 or 1000"):
        read("x_y / 500_1 / 1.000_2 / 2.000_3")
    assert read("x_y / 1.000_1 / 2.125_2") == "table(x, 1,1, 2.125,2)"
    assert read("x_y / 500_1,5 / 1.000_2") == "table(x, 500,1.5, 1000,2)"
    assert table("x,y / 0,0 / 1.125,2").formula == "table(x, 0,0, 1.125,2)"


def test_labels_are_one_class_only_if_they_are_the_same(points):
    assert points("x,c / 0,1.1 / 1,1.10 / 2,1 / 3,+1.0").labels == ("1.1", "1.10", "1", "1")
    assert points("x,c / 0,0.000e+00 / 1,1.000e+00").labels == ("0", "1")


def test_a_label_in_two_normal_forms_is_one_class(points):
    assert points(f"x,c / 0,café / 1,{unicodedata.normalize('NFD', 'café')}").labels == ("café", "café")


@pytest.mark.parametrize(("a", "b"), [("1", "01"), ("10", "1e1"), ("1", "1.000")])
def test_labels_that_may_be_one_number_or_two_codes(points, a, b):
    with pytest.raises(Invalid, match=r"lines 2 and 3: the labels .* may be one class or two"):
        points(f"x,c / 0,{a} / 1,{b}")


def test_a_comment_does_not_choose_the_encoding(table):
    assert table("# encoding: windows-1252 / θ,y / 0,0 / 1,1").formula == "table(θ, 0,0, 1,1)"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["°C;°C2\n0;1\n", "é;é2\n0;1\n", "# encoding: windows-1252\n€,y\n0,0\n", "x,y\n", ""])
def test_short_texts_are_decoded(save, text, encoding):
    assert read_text(save(text, encoding), 1000) == text


def test_every_line_left_out_is_listed(table):
    text = '"Rig / four" / Runs,3 /  / # a / x,y / [m],[s] / --,-- / 0,0 / ,, / # 1,9 / x,y / 2,4 / 2 rows in all'
    assert table(text).skipped == (1, 2, 3, 5, 7, 8, 11, 12, 14)
    assert table("# title / # x,y / 0,0 / 1,1").skipped == (1,)
    assert table("Map / a\\b,0,1 / 0,1,2 / 1,3,5").skipped == (1,)
    assert table("x,y / 0,0 / 1,1").skipped == ()
    assert read_function("x", None).skipped is None


SPELLINGS = ["{}%", "({})", "{}/7", "${}", "{} kW", "~{}", "{}*", "[{}]", "{}..", "'{}'", "inf", "#DIV/0!"]


@pytest.mark.parametrize("seed", range(4))
def test_no_line_with_data_is_lost(save, seed):
    """Either each row is read and each other line is listed, or an error names a damaged line."""
    rng, outcomes = random.Random(seed), set()
    for _ in range(150):
        separator, count = rng.choice(",;\t|"), rng.randint(5, 8)
        rows = [separator.join([str(i), str(i * i), "ab"[i % 2]]) for i in range(count)]
        damaged = rng.sample([0, 1, count - 1], rng.randint(0, 2))
        for i in damaged:
            spelling, other = rng.choice(SPELLINGS), rng.choice(" ,;\t|".replace(separator, ""))
            cells = [spelling.format(i), rng.choice([spelling, "{}"]).format(i * i), "a"]
            rows[i] = rng.choice([separator.join(cells), rows[i].replace(separator, other)])
        titles = rng.sample(["Rig 4", "# note", f"Operator{separator}Ann", f"Run{separator}3"], rng.randint(0, 3))
        units = rng.sample([f"[m]{separator}[s]", "# measured"], rng.randint(0, 2))
        notes = rng.sample(["Source: our lab", "// 1,2"], rng.randint(0, 2))
        top = [*titles, separator.join("xyc"), *units] if rng.random() < 0.7 else []
        lines = [*top, *rows, *notes]
        data = range(len(top) + 1, len(top) + count + 1)
        try:
            found = read_points(save("\n".join(lines)), 3, [1, 2])
        except Invalid as error:
            named = re.search(r"line (\d+)", str(error))
            assert named and int(named[1]) in [data[i] for i in damaged], (lines, error)
            outcomes.add("error")
            continue
        header = [len(titles) + 1] if top else []
        assert found.lines == tuple(data), lines
        assert found.coordinates == tuple((Q(i), Q(i * i)) for i in range(count)), lines
        assert sorted([*header, *found.lines, *found.skipped]) == list(range(1, len(lines) + 1)), lines
        outcomes.add("read")
    assert outcomes == {"read", "error"}


@pytest.mark.parametrize("command", ["certify", "range", "audit", "check", "verify"])
def test_every_command_that_reads_a_table_reports_the_lines_left_out(command, tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("A title\nx,y\n0,0\n# 1,5\n1,1\n2,4\n")
    proof = iuaproof.certify(path, delta=1, activation="relu", confirm=False)
    iuaproof.export(proof, tmp_path / "net.onnx")
    result = {
        "certify": lambda: iuaproof.certify(path, delta="1e-4", max_neurons=5),  # also where there is no proof
        "range": lambda: iuaproof.range(path, delta=1),
        "audit": lambda: iuaproof.audit(path, delta=3),
        "check": lambda: iuaproof.check(proof, function=path),
        "verify": lambda: iuaproof.verify(tmp_path / "net.onnx", path, delta=2),
    }[command]()
    assert result.json()["skipped"] == [1, 4]
    assert "lines 1, 4 of the table" in str(result)
    assert "skipped" not in iuaproof.check(proof).json()
