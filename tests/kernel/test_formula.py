import math

import pytest
from formula_values import message, value

from iuaproof.kernel import limits
from iuaproof.kernel.errors import Invalid
from iuaproof.kernel.formula import parse
from iuaproof.kernel.function import Graph
from iuaproof.kernel.numbers import Q


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-x^2", -9), ("2^3^2", 512), ("2^-x", 1 / 8), ("2**x*2", 16), ("x-y-1", 0), ("x/y/2", 0.75), ("x/y*4", 6),
        ("+x - -y", 5), ("x − y × 2 · 3", -9), ("e^x", math.e**3), ("pi*x + π", 4 * math.pi), ("x^y", 9),
        ("x^0.5", 3**0.5), ("x^(-3/2)", 3**-1.5), ("(-2)^3", -8), ("x^0", 1), ("0^0", 1), ("0^2", 0), ("1e-1*x", 0.3),
        (".5*x", 1.5), ("x*x*y*x", 54), ("(2*x)*(3*y)", 36), ("(2*x+1)*(x+y)", 35), ("(x*y)*(x*y)", 36),
        ("2*3*x^1", 18),
        ("min(x,y,5)", 2), ("max(x,y,5)", 5), ("smoothrelu(x, 2)", 3 - math.log(7) / 2), ("t = x*y; u = t+1; u*t", 42),
        ("sum(i*x, i=1..4)", 30), ("prod(x+i, i=-1..1)", 24), ("sum(sum(i*j, j=1..i), i=2..2)", 6),
        ("table(x, 0,0, 2,4, 4,0)", 2), ("table(x, 0,5, 1,7)", 7), ("table(-x, 0,5, 1,7)", 5), ("(x)^(1)", 3),
    ],
)  # fmt: skip
def test_meaning(text, expected):
    assert value(text, x=3, y=2) == pytest.approx([expected], abs=1e-11)


@pytest.mark.parametrize("name", ["E", "N", "S", "I", "gamma", "lambda", "θ", "e", "pi", "sin", "sum", "_a1"])
def test_any_name_in_the_domain_is_a_variable(name):
    assert value(f"2*{name} + sin(0)", **{name: 4}) == pytest.approx([8])


def test_outputs_and_indexed_variables():
    assert value("x[1]; sum(x[i]^2, i=1..2); x[3-1]", x1=2, x2=5) == pytest.approx([2, 29, 5])


def test_decimals_are_exact():
    assert parse("1e17*(0.1+0.2-0.3)+x", ("x",)).same_as(parse("x", ("x",)))


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("x+y", "y+x", True), ("2*(x+y)-y", "y+2*x", True), ("x*y*x", "y*x^2", True), ("(2*x)*y", "2*(y*x)", True),
        ("max(x,y)", "max(y,x)", True), ("x^0.5", "sqrt(x)", True), ("e^x", "exp(x)", True), ("4/2*x", "2*x", True),
        ("x/x", "1", False), ("0*log(x)", "0", False), ("x", "y", False), ("x^2", "x^3", False), ("x+1", "x+2", False),
        ("sin(x)", "cos(x)", False), ("x;y", "y;x", False), ("x;y", "x", False), ("2*x", "3*x", False),
        ("table(x,0,0,1,1)", "table(x,0,0,1,2)", False), ("max(x,y)", "min(x,y)", False),
    ],
)  # fmt: skip
def test_normal_form(a, b, same):
    assert parse(a, ("x", "y")).same_as(parse(b, ("x", "y"))) is same


def test_variables_match_by_position():
    assert parse("a-b", ("a", "b")).same_as(parse("x-y", ("x", "y")))
    assert not parse("x", ("x",)).same_as(parse("x", ("x", "y")))


def test_only_needed_nodes_are_kept():
    assert [node.op for node in parse("t = exp(x); sin(y)", ("x", "y")).nodes] == ["var", "sin"]


@pytest.mark.parametrize(
    ("text", "column", "reason"),
    [
        ("2x", 2, "write a product with '*'"), ("(x)(x)", 4, "operator is missing"), ("sin x", 5, "as in sin(x)"),
        ("x+cos", 3, "as in cos(x)"), ("x+y", 3, "--domain y=0:1"), ("(x", 3, "')' is missing"),
        ("(x)+", 5, "ends too early"),
        ("", 1, "ends too early"), ("x $ 2", 3, "'$' is not expected"),
        ('__import__("os")', 12, "'\"' is not expected"),
        ("x)", 2, "')' is not expected"), ("ln(x)", 1, "did you mean log?"), ("SIN(x)", 1, "did you mean sin?"),
        ("x(2)", 1, "write x*(…)"), ("qqq(x)", 1, "qqq is not a function\n"), ("sin(x,x)", 1, "take 2 arguments"),
        ("max(x)", 1, "take 1 argument\n"), ("smoothrelu(x,0)", 1, "must be positive"),
        ("smoothrelu(x,x)", 1, "rational constant"),
        ("table(x,1,0,1,2)", 1, "knots of a table must increase"), ("table(x,1,0)", 1, "take 3"),
        ("table(x,0,0,1,1,2)", 1, "take 6"),
        ("x=1; x", 1, "already in use"), ("sum(x,x=1..2)", 7, "already in use"), ("sum(x,i=2..1)", 7, "range is empty"),
        ("max(x,i=1..2)", 1, "only sum and prod"), ("x[1/2]", 1, "whole number"),
        ("sum(x,i=1..1e9)", 12, "whole number"),
        ("sum(x,i=1..2)+i", 15, "i has no domain"), ("(" * 500 + "x" + ")" * 500, 402, "nested more than 100"),
    ],
)  # fmt: skip
def test_errors_point_at_the_place(text, column, reason):
    with pytest.raises(Invalid) as error:
        parse(text, ("x",))
    message, shown, caret = str(error.value).split("\n")
    assert message.startswith(f"column {column} ")
    assert reason in message + "\n"
    assert shown[len(caret) - 1 :] == text[column - 1 : column + 29]


def test_control_characters_stay_out_of_messages():
    with pytest.raises(Invalid) as error:
        parse("x+\x1b[2J", ("x",))
    assert "\x1b" not in str(error.value)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("9^9^9^9", r"9\^9\^9 has an exponent beyond"), ("x^10001", "exponent beyond"), ("x^-10001", "exponent beyond"),
        ("(2^9000)^2", r"\^2 has more than 16384 bits"), ("2^9000*2^9000", "constant in the formula has more"),
        ("x" + " " * limits.FORMULA_CHARACTERS, "characters"), ("sum(sum(x,j=1..1e6),i=1..1e6)", "operations"),
    ],
    ids=range(7),
)  # fmt: skip
def test_limits(text, reason):
    with pytest.raises(Invalid, match=reason):
        parse(text, ("x",))


def test_what_is_within_the_limits_is_read():
    assert value("x^10000 + 2^9000/2^8999 + " + "(x+2*" * 100 + "0" + ")" * 100, x=0) == pytest.approx([2])
    assert value("+".join(["x"] * 3000), x=1) == pytest.approx([3000])


def test_a_message_shows_the_text_just_before_the_place():
    assert message("1+" * 50 + "y").split("\n")[1:] == ["  " + "1+" * 20 + "y", " " * 42 + "^"]
    assert "column 1 of the formula: '$' is not expected" in message("$")


def test_every_knot_must_increase():
    assert "must increase" in message("table(x, 0,0, 2,0, 1,0)")


def test_powers_of_zero_are_constants_where_they_are_defined():
    assert parse("0^0; 0^1", ("x",)).same_as(parse("1; 0", ("x",)))
    assert parse("0^-1", ("x",)).nodes[-1].op == "power"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("y = x^2", "give only the right-hand side"),
        ("y = 2x", "an operator is missing"),
        ("t = x; t +", "ends too early"),
        ("np.sin(x)", "leave out 'np.'"),
        ("x.sin(x)", "'.' is not expected"),
        ("(x).y", "'.' is not expected"),
        ("np $", "'$' is not expected"),
    ],
)
def test_habits_from_other_languages_are_named(text, reason):
    assert reason in message(text)


def test_a_copy_never_drops_an_argument():
    graph = Graph()
    x, y = graph.variable(0), graph.variable(1)
    with pytest.raises(ValueError, match="shorter"):
        graph.copy(graph.nodes[graph.sum([(Q(2), x), (Q(3), y)])], [x])


@pytest.mark.parametrize(
    "name",
    ["log10", "log2", "log1p", "asinh", "arcsinh", "erfc", "sign", "cot", "sinc", "exp2", "gelu", "atan2", "cbrt"],
)
def test_a_hint_never_names_another_function(name):
    with pytest.raises(Invalid, match=f"{name} is not a function\n"):
        parse(f"{name}(x)", ("x",))


@pytest.mark.parametrize(("name", "same"), [("arctan", "atan"), ("ArcCos", "acos"), ("LN", "log"), ("Tanh", "tanh")])
def test_a_hint_names_the_same_function(name, same):
    with pytest.raises(Invalid, match=f"did you mean {same}[?]"):
        parse(f"{name}(x)", ("x",))
