"""Runs the examples of the manual, page by page."""

import ast
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from functools import cache

import pytest
from support import ROOT

from iuaproof.cli import run
from iuaproof.formats.certificate import schema
from iuaproof.kernel import predicates
from iuaproof.kernel.terms import Predicate
from iuaproof.proofs.text import text as term_text

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), ROOT / "certificates" / "README.md"]


def blocks(page):
    return re.findall(r"^```(sh|python|text)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def exit_code(line):
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words = list(lexer)
    if words[0] == "iuaproof" and not {"|", ">", "<", "&&", ";"} & set(words) and not re.search(r"\S\*\.|\$", line):
        return run(words[1:])  # in this process, to save starting one
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    return subprocess.run(["bash", "-c", line], env=os.environ | {"PATH": path}, check=False).returncode


def wording(output):
    """Without its layout and its numbers, which other libraries may lead the search to change."""
    return " ".join(re.sub(r"-?\d[\d./]*(e[-+]\d+)?", "0", output).split())


@pytest.mark.parametrize("page", [p for p in PAGES if dict(blocks(p)).keys() - {"text"}], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, capfd):
    """A `text` block shows output of the block before it, with `...` for what is left out."""
    shutil.copytree(ROOT / "certificates", tmp_path / "certificates")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for language, text in blocks(page):
        printed = wording(capfd.readouterr().out)
        if language == "text":
            assert [part for part in text.split("...") if wording(part) not in printed] == []
            continue
        if language == "python":
            exec(text, names)
            continue
        for line in filter(str.strip, text.replace("\\\n", " ").splitlines()):
            if line.startswith("gcc ") and not shutil.which("gcc"):
                pytest.skip("gcc is not installed")
            expected = re.search(r"# exit (\d+)$", line)
            assert line.startswith("#") or exit_code(line) == (int(expected[1]) if expected else 0), line


@cache
def anchors(page):
    text = page.read_text(encoding="utf-8")
    headings = (re.sub(r"[^\w -]", "", heading.lower()) for heading in re.findall(r"^#+ (.*)", text, re.M))
    return {heading.replace(" ", "-") for heading in headings} | set(re.findall(r'<a id="(.*?)"', text))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```|`[^`\n]*`|\$[^$]*\$", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    links = [link for link in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text) if "://" not in link[0]]
    targets = [(page.parent / (path or page.name), anchor) for path, anchor in links]
    assert [path for path, _ in targets if not path.exists()] == []
    assert [(path.name, anchor) for path, anchor in targets if anchor and anchor not in anchors(path)] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:-1] if f"docs/{page.name}" not in readme] == []


def trusted(heading):
    """The rows of the table under a heading of docs/trust.md."""
    section = (ROOT / "docs" / "trust.md").read_text(encoding="utf-8").split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return [[cell.strip(" `") for cell in row.split("|")] for row in re.findall(r"^\|(.*)\|$", section, re.M)[2:]]


def test_the_predicates_are_listed_with_their_formulas():
    own = [each for each in vars(predicates).values() if isinstance(each, Predicate)]
    rows = [[f"{p.name}({', '.join(x.name for x in p.variables)})", term_text(p.formula)] for p in own]
    assert trusted("The predicates") == rows


def axioms(node, name=""):
    """Each function or method that calls `_axiom`, under that name or as `axiom`, with the predicate that it gives."""
    if isinstance(node, ast.ClassDef | ast.FunctionDef):
        name = f"{name}.{node.name}".lstrip(".")
    if isinstance(node, ast.Call) and re.search(r"\b_?axiom$", ast.unparse(node.func)):
        yield name, getattr(predicates, node.args[1].id).name
    for child in ast.iter_child_nodes(node):
        yield from axioms(child, name)


def test_the_axioms_are_listed_with_their_predicates():
    sources = [ast.parse(path.read_bytes()) for path in (ROOT / "iuaproof" / "kernel").rglob("*.py")]
    listed = {(name, fact) for name, facts, _ in trusted("The axioms") for fact in facts.split(", ")}
    assert listed == {("meaning", ""), *(found for source in sources for found in axioms(source))}


def test_the_schema_is_current():
    def meaning(part):
        """Versions of msgspec indent descriptions and order alternatives differently."""
        part |= {"description": part["description"].split()} if "description" in part else {}
        return part | ({"anyOf": sorted(part["anyOf"], key=repr)} if "anyOf" in part else {})

    published = (ROOT / "docs" / "certificate.schema.json").read_bytes()
    assert json.loads(published, object_hook=meaning) == json.loads(schema(), object_hook=meaning)
