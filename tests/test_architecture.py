"""Imports are those of the table in docs/architecture.md, and the kernel keeps its rules."""

import ast
import re
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from typing import get_args

from support import ROOT

from iuaproof.claims.kinds import KINDS
from iuaproof.cli.commands import program
from iuaproof.proofs.certificate import AnyClaim

PACKAGE = ROOT / "iuaproof"
SOURCES = sorted(PACKAGE.rglob("*.py"))


def nodes(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def imports(path):
    """Wherever they stand: in a function, or under TYPE_CHECKING."""
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    for node in nodes(path):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def file_of(name):
    """The file that an imported name comes from."""
    path = ROOT.joinpath(*name.split("."))
    found = [file for file in (path.with_suffix(".py"), path / "__init__.py") if file in SOURCES]
    return found[0] if found else file_of(name.rpartition(".")[0])


def edges():
    """Importer and imported, each as the parts of its path within the package."""
    for path in SOURCES:
        for name in imports(path):
            if name.split(".")[0] == "iuaproof":
                yield path.relative_to(PACKAGE).parts, file_of(name).relative_to(PACKAGE).parts


def table():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `([\w.]+)/?` \|.*\|(.*)\|$", page.split("## ")[1], re.MULTILINE)
    return {part: set(re.findall(r"\w+", imported)) for part, imported in rows}


def test_the_table_lists_exactly_the_imports():
    found = {path.relative_to(PACKAGE).parts[0]: set() for path in SOURCES}
    for (importer, *_), (imported, *_) in edges():
        if importer != imported:
            found[importer].add(imported.removesuffix(".py"))
    assert found == table()


def test_imports_point_down_the_table():
    parts = [part.removesuffix(".py") for part in table()]
    for position, imported in enumerate(table().values()):
        assert imported <= set(parts[position + 1 :]), parts[position]


def test_the_files_and_folders_within_each_folder_form_no_circle():
    graph = defaultdict(set)
    for importer, imported in edges():
        depth = 1 + next(i for i, (a, b) in enumerate(zip(importer, imported, strict=False)) if a != b)
        graph[importer[:depth]].add(imported[:depth])
    TopologicalSorter(graph).prepare()  # its CycleError names the circle


def test_only_the_package_imports_by_name():
    importing = [path for path in SOURCES if any(re.search("import_module|pkgutil", name) for name in imports(path))]
    assert importing == [PACKAGE / "__init__.py"]


def test_every_claim_has_its_kind():
    assert set(KINDS) == set(get_args(AnyClaim))


def test_no_test_module_imports_another():
    for path in (ROOT / "tests").rglob("*.py"):
        assert not [name for name in imports(path) if name.startswith("test_")], path


def test_a_message_names_no_option_as_only_the_command_line_has_it():
    """The library writes `max_neurons`, and the command line respells that."""
    params = [param for command in program.commands.values() for param in command.params]
    typed = "|".join(option for param in params for option in param.opts if option[0] == "-")
    for path in SOURCES:
        if path.relative_to(PACKAGE).parts[0] not in ("cli", "kernel"):
            raised = [ast.unparse(node) for node in nodes(path) if isinstance(node, ast.Raise)]
            assert not [text for text in raised if re.search(rf"(?<![\w-])({typed})\b", text)], path


def test_certify_and_check_load_no_library_that_they_do_not_use():
    script = "import sys, iuaproof; iuaproof.certify, iuaproof.check; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "numpy" in loaded and not {"matplotlib", "onnx", "scipy", "charset_normalizer"} & set(loaded)


def test_no_text_reaches_an_evaluator():
    for path in SOURCES:
        calls = [node.func for node in nodes(path) if isinstance(node, ast.Call)]
        assert not {getattr(call, "id", "") for call in calls} & {"eval", "exec", "compile", "__import__"}, path
        assert not {getattr(call, "attr", getattr(call, "id", "")) for call in calls} & {"sympify", "parse_expr"}, path
        assert not any(name.startswith("pickle") for name in imports(path)), path


def test_the_kernel_has_no_assert_and_swallows_no_error():
    for path in (PACKAGE / "kernel").rglob("*.py"):
        for node in nodes(path):
            assert not isinstance(node, ast.Assert), path
            if isinstance(node, ast.ExceptHandler):
                assert node.type is not None, path
                assert "Exception" not in ast.unparse(node.type), path
