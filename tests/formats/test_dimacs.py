import pytest
from support import data_file

from iuaproof import Invalid
from iuaproof.formats.dimacs import read_dimacs
from iuaproof.kernel.clauses import LITERALS, BooleanFormula, solve

CLEAN = "p cnf 4 2\n1 -2 3 0\n-1 2 4 0\n"
EXAMPLE = BooleanFormula("cnf", 4, ((1, -2, 3), (-1, 2, 4)))


@pytest.fixture
def read(tmp_path):
    def read(content, name="f.cnf", form=None):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_dimacs(tmp_path / name, form)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(" ", "\t"),
        CLEAN.upper(),
        CLEAN.strip(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        ("c Gödel 1 2 0\n" + CLEAN).encode("cp1252"),
        CLEAN + "%\n0\n\n",
        "c a\n\n  p  cnf 4  2 \n 1\n-2\nc b\n+3 0 -1 2\n4\n0\nc end",
    ],
)
def test_ways_to_save_one_formula(read, content):
    assert read(content) == (EXAMPLE, [])


@pytest.mark.parametrize(("content", "note"), [(CLEAN + "0\n", "line 4: a 0 after"), (CLEAN[:-3], "does not end in 0")])
def test_what_is_passed_over_is_noted(read, content, note):
    formula, (found,) = read(content)
    assert formula == EXAMPLE
    assert note in found


def test_an_empty_clause_that_the_header_counts_is_kept(read):
    assert read("p cnf 1 2\n1 0\n0\n") == (BooleanFormula("cnf", 1, ((1,), ())), [])
    assert read("p dnf 0 0\n", "f.txt") == (BooleanFormula("dnf", 0, ()), [])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "line 1: a header .* the file has none"),
        ("c only\n1 2 0\n", "line 2: a header .* not '1 2 0'"),
        ("My formula\n" + CLEAN, "line 1: .*comments start with 'c'"),
        ("p wcnf 1 1 9\n", "line 1: a header"),
        ("c\np cnf 4 3\n1 -2 3 0\n-1 2 4 0\n", "line 2: the header gives 3 clauses, but the file has 2"),
        ("p cnf 4 1\n1 -2 3 0\n-1 2 4 0\n", "line 3: clause 2 starts here, but the header on line 1 gives 1"),
        ("p cnf 2 2\n1 0\n0\n2 0\n", "line 4: clause 3 starts here"),
        (CLEAN + "0\n0\n", "line 5: clause 3 starts here"),
        ("p cnf 3 2\n1 -2 3 0\n-1 2 -4 0\n", "line 3: the literal -4 is out of range"),
        ("p cnf 2 1\n1,2,0\n", "line 2: '1,2,0' is not a literal"),
        ("p cnf 2 1\n1 2.0 0\n", "line 2: '2.0' is not a literal"),
        (CLEAN + CLEAN, "line 4: 'p' is not a literal"),
        ("p dnf 1 1\n1 0\n", "line 1: the header says dnf, but the file is given as a cnf"),
        ("p cnf 10001 0\n", "line 1: .* the limit is 10,000"),
        (b"\x1f\x8b\x08\0\0\0\0\0\xff", "not a text file"),
    ],
)
def test_faults_name_their_line(read, content, message):
    with pytest.raises(Invalid, match=message):
        read(content)


def test_too_many_literals(read):
    with pytest.raises(Invalid, match="line 2: the formula has more than 300,000"):
        read("p cnf 1 1\n" + "1 " * LITERALS + "0\n")


def test_the_form_must_agree_with_the_header(read):
    with pytest.raises(Invalid, match="the header says cnf, but the file is given as a dnf"):
        read(CLEAN, "f.txt", "dnf")


@pytest.mark.parametrize(
    ("name", "variables", "clauses", "satisfiable"),
    [
        ("aim-50-1_6-no-1", 50, 80, False),
        ("aim-50-1_6-yes1-1", 50, 80, True),
        ("dubois20", 60, 160, False),
        ("hole6", 42, 133, False),
        ("ii8a1", 66, 186, True),
        ("jnh1", 100, 850, True),
        ("pret60_25", 60, 160, False),
        ("uf20-01", 20, 91, True),
        ("uf50-01", 50, 218, True),
        ("uuf50-01", 50, 218, False),
    ],
)
def test_public_files(name, variables, clauses, satisfiable):
    formula, _ = read_dimacs(data_file(f"dimacs/{name}.cnf"))
    assert (formula.variables, len(formula.clauses)) == (variables, clauses)
    assert all(formula.clauses)
    assert (solve(formula) is not None) == satisfiable
