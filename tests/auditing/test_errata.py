import json
from dataclasses import replace

import pytest

import iuaproof
from iuaproof.auditing import errata
from iuaproof.cli import run
from iuaproof.kernel.lemma import Lemma
from iuaproof.kernel.terms import variables
from iuaproof.proofs.lemmas.library import LIBRARY


@pytest.fixture(scope="module")
def result():
    return iuaproof.lemmas(errata=True)


def test_every_example_is_reproduced_and_every_repair_proved(result):
    assert [each.erratum.name for each in result.errata if not each] == []
    assert result.verdict == "proved" and len(result.tables()) == len(errata.errata())
    assert max(map(len, str(result).splitlines())) < 80


@pytest.mark.parametrize(
    ("name", "text"), [("cover", "N(1) = 0,"), ("ball", "[0, 0.98]"), ("scale", "1.00005"), ("sum", "[-1, 8]")]
)
def test_computed_values(result, name, text):
    assert text in next(each.computed for each in result.errata if each.erratum.name == name)


def test_an_example_that_does_not_show_and_a_false_repair_are_not_proved(monkeypatch):
    first, (a,) = errata.errata()[0], variables("a")
    for changes, verdict, reason in (
        ({"compute": lambda: (False, "")}, "undecided", "is not reproduced"),
        ({"lemmas": [Lemma("false", "", a > 0)]}, "rejected", "countermodel"),
    ):
        monkeypatch.setattr(errata, "errata", lambda changes=changes: [replace(first, **changes)])
        found = iuaproof.lemmas(errata=True)
        assert found.verdict == verdict and reason in found.reason


def test_one_erratum_by_name(capsys):
    assert run(["lemmas", "--errata", "Strict", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["lemmas"][0]["name"] == "B.1(strict)"
    assert run(["lemmas", "--errata", "typo"]) == 2
    assert "the names are cover" in capsys.readouterr().err


def test_lemmas_are_one_object_each_in_the_paper_s_order(capsys):
    assert run(["lemmas", "--json"]) == 0
    names = [json.loads(line)["name"] for line in capsys.readouterr().out.splitlines()]
    assert sorted(names) == sorted(lemma.name for lemma in LIBRARY)
    wanted = ["2.4", "3.7", "4.8(1)", "4.8(2)", "4.8(3)", "4.10(1)", "B.2(1)", "B.2(3)", "B.10(total)", "split(plane)"]
    assert [name for name in names if name in wanted] == wanted


def test_lemmas_and_errata_as_documents(tmp_path):
    iuaproof.lemmas("4.8", out=tmp_path / "lemmas.md")
    iuaproof.lemmas("scale", errata=True, out=tmp_path / "errata.md")
    assert "indicator of a side" in (tmp_path / "lemmas.md").read_text()
    assert "0.7614" in (tmp_path / "errata.md").read_text()
    with pytest.raises(iuaproof.Invalid, match="`out` takes"):
        iuaproof.lemmas(out=tmp_path / "lemmas.txt")
