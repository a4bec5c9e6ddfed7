"""`export --smtlib`."""

import re

import pytest
import z3
from export_support import cvc5
from support import proved

import iuaproof
from iuaproof.formats.smtlib import script
from iuaproof.kernel.lemma import Lemma
from iuaproof.kernel.numbers import Q
from iuaproof.kernel.terms import variables
from iuaproof.proofs.lemmas.library import LIBRARY
from iuaproof.proofs.notation import absolute, forms, function, maximum, minimum, propositions

COVERINGS = [("nl-ext", "none"), ("nl-cov", "true")]  # as docs/export.md says
x, y = variables("x y")
(X,) = forms("X")
p, q = propositions("p q")


def answer(lemma):
    return cvc5(script(lemma).replace("(set-info :status unsat)", ""))


@pytest.mark.parametrize("lemma", LIBRARY, ids=lambda lemma: lemma.name)
def test_z3_and_cvc5_prove_every_lemma(lemma):
    solver = z3.Solver()
    solver.from_string(script(lemma))
    assert solver.check() == z3.unsat
    assert cvc5(script(lemma), options=COVERINGS if lemma.name == "clamp(stretch)" else ()) == "unsat"


def test_no_script_is_unsatisfiable_without_its_goal():
    for lemma in LIBRARY:
        solver = z3.Solver()
        solver.add(*list(z3.parse_smt2_string(script(lemma)))[:-1])
        assert solver.check() == z3.sat, lemma.name


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (minimum(x, y) <= x, minimum(x, y) >= x),
        (maximum(x, y) >= y, maximum(x, y) <= y),
        (absolute(x) >= -x, absolute(x) > 0),
        (X.lo <= X.hi, X.lo < X.hi),
        ((X * -2 + 1).hi <= 1 - 2 * X.lo, (X * -2 + 1).hi <= 1 - 2 * X.hi),
        ((p & q).implies(p), (p | q).implies(p)),
        ((x > 0).implies(x * Q(-1, 3) < 0), (x > 0).implies(x * Q(1, 3) < 0)),
        ((x - y / 4).equals(x + y * Q(-1, 4)), (x - y).equals(y - x)),
        ((x >= 0) | (x < 0), (x >= 0) & (x < 1)),
    ],
)
def test_operators_keep_their_meaning(true, false):
    assert [answer(Lemma("1", "", shows=claim)) for claim in (true, false)] == ["unsat", "sat"]


def test_names_stay_apart():
    for a, b in (("θ", "theta"), ("x′", "x″"), ("abs", "and"), ("a|b", "a)b")):
        first, second = variables(f"{a} {b}")
        assert answer(Lemma("1", "", shows=first.equals(second))) == "sat"
    assert answer(Lemma("1", "", shows=function("x")(x).equals(x))) == "sat"


def test_text_stays_in_comments():
    lemma = Lemma("1\n(assert false)", "a\r(assert false)\u2028(assert false)\x0b" * 9, shows=x > 0)
    assert answer(lemma) == "sat"
    assert all(line.startswith(";") for line in script(lemma).splitlines() if "false" in line)


@pytest.mark.parametrize("construction", ["paper", "shallow", "compact"])
def test_every_obligation_of_a_certificate_is_written(construction, tmp_path):
    result = proved("x^2", "x=0:1", "0.3", construction=construction)
    written = iuaproof.export(result, smtlib=tmp_path / "lemmas")
    files = sorted((tmp_path / "lemmas").iterdir())
    assert written.obligations == len(files) == len(result.certificate.obligations)
    assert all(re.fullmatch(r"[\w.-]+\.smt2", path.name, re.ASCII) for path in files)
    listed = {obligation.lemma for obligation in result.certificate.obligations}
    assert {path.read_text("utf-8") for path in files} == {script(lemma) for lemma in LIBRARY if lemma.name in listed}


@pytest.mark.parametrize(("clauses", "queries"), [([[1, 2], [-1, 2], [-2]], 1), ([[1, 2], [-1, 2]], 0)])
def test_a_reduction_adds_the_query_that_it_rests_on(clauses, queries, tmp_path):
    assert iuaproof.export(iuaproof.reduce(clauses, confirm=False), smtlib=tmp_path)
    assert [cvc5(path.read_text()) for path in tmp_path.glob("step-*")] == ["unsat"] * queries
