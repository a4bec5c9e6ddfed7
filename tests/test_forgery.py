import pytest
from forgery import applied, judge, mutants, originals, outcomes

from iuaproof.kernel.lemma import Condition
from iuaproof.proofs import replay


def test_the_originals_are_true_and_use_every_rule():
    assert {judge(document) for document in originals().values()} == {"still true"}
    rules = {step["rule"] for document in originals().values() for step in document["proof"]}
    assert rules == {"grid", "tree", "monotone", "affine", "compose", "vector", "margin", "regions", "extent", "gap"}


def test_no_mutant_is_falsely_accepted():
    found = list(outcomes(mutants(1000)))
    assert [x for x in found if x[0] not in ("rejected", "undecided", "still true")] == []
    assert {"rejected", "still true"} <= {outcome for outcome, _, _ in found}


@pytest.mark.parametrize(
    ("name", "path", "new"),
    [
        ("compact", ("claim", "delta"), "1/10"),
        ("range", ("claim", "bounds", 0, 1), "1/3"),
        ("robust", ("proof", 0, "outputs", 0, "offset"), "5"),
        ("example-6.6", ("proof", 0, "switch", "mu"), "1/1000"),
    ],
)
def test_the_evaluator_would_notice(name, path, new, monkeypatch):
    """With no condition checked, by the replay or by the kernel."""
    monkeypatch.setattr(replay, "_explain", lambda *_: None)
    monkeypatch.setattr(Condition, "check", lambda *_: None)
    assert judge(applied(applied(originals()[name], path, new), ("precision",), "exact")) == "false"
