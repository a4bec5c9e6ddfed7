"""A certificate's own names must not change what a pinned formula means."""

import pytest
import sympy
from support import proved

import iuaproof


def check(result, **pins):
    return iuaproof.check(result, confirm=False, **pins)


@pytest.mark.parametrize(
    ("formula", "name"),
    [("e^x", "e"), ("pi*x", "pi"), ("x + π", "π"), ("t = e*x; t + 1", "e"), ("exp -x", "exp"), ("sin +x", "sin")],
)
def test_a_variable_under_a_known_name_must_be_named_in_the_domain(formula, name):
    domain = f"x=0:1,{name}=1:1"
    result = proved(formula, domain, "0.1")
    found = check(result, function=formula)
    assert found.verdict == "rejected" and f"takes {name} for a variable" in found.reason
    assert "for the domain" in check(result, function=formula, domain="x=0:1").reason
    assert check(result, function=formula, domain=domain)


def test_a_name_that_the_formula_does_not_read_changes_nothing():
    assert check(proved("exp(x)", "x=0:1,e=1:1,exp=1:1", "0.1"), function="exp(x)")


def test_an_expression_says_itself_what_is_a_variable():
    x, e = sympy.symbols("x e")
    result = proved("e*x + pi", "x=0:1,e=1:1,pi=3:3", "0.1")
    assert check(result, function=e * x + sympy.Symbol("pi"))
    for function in (sympy.E * x + sympy.Symbol("pi"), e * x + sympy.pi):
        assert "another function" in check(result, function=function).reason


@pytest.mark.parametrize("formula", ["t = 2; t*x", "sum(x, t=1..2)", "u = y; u*x"])
def test_a_certificate_s_name_does_not_make_the_pin_invalid(formula):
    assert "another function" in check(proved("t*x", "x=0:1,t=1:1", "0.1"), function=formula).reason


def test_the_claim_says_when_a_constant_s_name_is_a_variable():
    assert "e is a variable here" in str(proved("e^x", "x=0:1,e=1:1", "0.1"))
