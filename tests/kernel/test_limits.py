"""Limits on what is read, each lowered so that both sides of it are quick to reach."""

import pytest
from formula_values import message, value

from iuaproof.kernel import limits
from iuaproof.kernel.errors import Invalid
from iuaproof.kernel.formula import parse
from iuaproof.kernel.function import Graph
from iuaproof.kernel.numbers import Q


@pytest.fixture(autouse=True)
def _nothing_read_under_other_limits():
    parse.cache_clear()


def test_labels_are_the_text_as_written_and_do_not_tell_nodes_apart():
    def label(text):
        return parse(text, ("x",)).nodes[-1].label

    fits = "log(x" + "+x" * 27 + ")"
    assert (label(f"1*{fits}"), label(f"1*{fits[:-1]}+x)")) == (fits, fits[:-1] + "+…")
    assert parse("log(x)", ("x",)) == parse("log( x )", ("x",))


def test_the_number_of_characters_is_limited_at_its_boundary(monkeypatch):
    monkeypatch.setattr(limits, "FORMULA_CHARACTERS", 9)
    assert value("x + 12345", x=1) == pytest.approx([12346])
    assert "more than 9 characters" in message("x + 123456")


@pytest.mark.parametrize("prefix", ["", "t = "])
def test_nesting_is_limited_at_its_boundary(prefix, monkeypatch):
    monkeypatch.setattr(limits, "NESTING", 2)
    suffix = "; t" * bool(prefix)
    assert value(prefix + "-" * 8 + "x" + suffix, x=3) == [3]
    assert "nested more than 2 deep" in message(prefix + "-" * 9 + "x" + suffix)


def test_a_series_counts_as_nesting(monkeypatch):
    monkeypatch.setattr(limits, "NESTING", 1)

    def nested(depth):
        return "sum(" * depth + "x" + "".join(f", i{n}=1..1)" for n in range(depth))

    assert value(nested(4), x=3) == [3]
    assert "nested more than 1 deep" in message(nested(5))


def test_reading_is_limited_even_where_it_makes_no_node(monkeypatch):
    monkeypatch.setattr(limits, "FORMULA_STEPS", 10)
    assert value("(" * 8 + "x" + ")" * 8, x=3) == [3]  # the variable, and nine parts to read
    assert "more than 10 operations" in message("(" * 9 + "x" + ")" * 9)


def test_a_long_range_is_refused_before_its_terms_are_read():
    assert "operations" in message("sum(unknown, i=-999999..999999)")
    assert value("sum(x, i=999999..1000000)", x=3) == pytest.approx([6])


@pytest.mark.parametrize(
    ("work", "steps"),
    [(lambda graph, x, y: graph.node("max", [x, y]), 3), (lambda graph, x, y: graph.sum([(Q(2), x), (Q(3), y)]), 5)],
)
def test_a_graph_counts_each_node_argument_and_term(work, steps, monkeypatch):
    def run(limit):
        monkeypatch.setattr(limits, "FORMULA_STEPS", limit)
        graph = Graph()
        return work(graph, graph.variable(0), graph.variable(1))

    assert run(2 + steps) == 2
    with pytest.raises(Invalid, match="operations"):
        run(1 + steps)


def test_constants_and_exponents_are_limited_at_their_boundary(monkeypatch):
    monkeypatch.setattr(limits, "NUMBER_BITS", 8)
    monkeypatch.setattr(limits, "POWER", 9)
    assert value("255; x^9; 2^7", x=2) == pytest.approx([255, 512, 128])
    assert "a constant in the formula has more than 8 bits" in message("256")
    assert "a constant in the formula has more than 8 bits" in message("2^8")  # computed, and only then too long
    assert "2^9 has more than 8 bits" in message("2^9")
    assert "x^10 has an exponent beyond ±9" in message("x^10")


@pytest.mark.parametrize(
    ("before", "after", "callers"),
    [("(", ")", 400), ("-", "", 400), ("1^", "", 400), ("sum(1, i=1..", ")", 50), ("sum(1, i=", "..1)", 50)],
)
def test_the_deepest_formula_leaves_room_on_the_stack(before, after, callers):
    def beneath(calls):
        if calls:
            return beneath(calls - 1)
        return value(before * 400 + "1" + after * 400, x=0), message(before * 401 + "1" + after * 401)

    found, refusal = beneath(callers)
    assert found == [1]
    assert refusal.endswith("it is nested more than 100 deep")
