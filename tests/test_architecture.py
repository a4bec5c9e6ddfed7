"""Imports point one way, and the kernel keeps its rules."""

import ast
from importlib.util import resolve_name

import pytest
from support import ROOT

PACKAGE = ROOT / "iuaproof"
SOURCES = sorted(PACKAGE.rglob("*.py"))
BELOW_API = {"kernel", "search", "construct", "confirm", "formats"}
MAY_IMPORT = {
    "kernel": set(),
    "search": {"kernel"},
    "formats": {"kernel"},
    "parallel": {"kernel"},
    "confirm": {"kernel", "search"},
    "construct": {"kernel", "search", "formats"},
    "auditing": BELOW_API,
    "reporting": BELOW_API | {"api"},  # for the results that it lays out
    "api": BELOW_API | {"auditing", "reporting"},
    "cli": {"api", "kernel"},
}


def nodes(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def imports(path):
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    for node in nodes(path):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports_point_one_way(folder):
    files = [path for path in SOURCES if path.relative_to(PACKAGE).parts[0].removesuffix(".py") == folder]
    assert files
    for path in files:
        ours = [[*name.split("."), ""][1] for name in imports(path) if name.split(".")[0] == "iuaproof"]
        checked = ours if folder == "kernel" else [name for name in ours if name in MAY_IMPORT]
        assert set(checked) <= MAY_IMPORT[folder] | {folder}, path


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
