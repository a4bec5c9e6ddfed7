"""The example certificates are those that this release writes, and between them they list the whole library."""

import json

import pytest
from support import ROOT, worst_error

from iuaproof.claims.checking import check
from iuaproof.formats.certificate import decode
from iuaproof.proofs.certificate import obligations
from iuaproof.proofs.lemmas.library import LIBRARY
from iuaproof.proofs.replay import sketch

EXAMPLES = sorted((ROOT / "certificates").glob("*.json"))


def test_their_obligations_are_the_whole_library():
    used = set()
    for path in EXAMPLES:
        certificate = decode(path.read_bytes())
        assert certificate.obligations == obligations(certificate.claim, certificate.proof), path.name
        used |= {obligation.lemma for obligation in certificate.obligations}
    # No rule needs Proposition 2.4 or the gates of Section 2.2 on their own.
    assert used == {lemma.name for lemma in LIBRARY} - {"2.4", "2.2(not)", "2.2(and)", "2.2(or)"}


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_each_is_proved_and_has_its_command(path):
    checked = check(decode(path.read_bytes()))
    assert checked.verdict == "proved", checked.reason
    assert f"-o {path.name}\n" in (path.parent / "README.md").read_text(encoding="utf-8")


def test_they_fit_the_published_schema():
    jsonschema = pytest.importorskip("jsonschema")
    validator = jsonschema.Draft202012Validator(json.loads((ROOT / "docs" / "certificate.schema.json").read_bytes()))
    for path in EXAMPLES:
        validator.validate(json.loads(path.read_bytes()))
    assert not validator.is_valid({"format": 1})


@pytest.mark.parametrize("name", ["sine-relu", "sine-tanh", "wave-shallow", "wave-compact"])
def test_their_networks_meet_definition_3_6(name):
    certificate = decode((ROOT / "certificates" / f"{name}.json").read_bytes())
    assert worst_error(certificate.claim, sketch(certificate), count=50) <= 1
