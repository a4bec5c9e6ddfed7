"""Small changes to Python source, one at a time."""

import ast
import copy
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

PAIRS = [
    (ast.Lt, ast.LtE), (ast.Gt, ast.GtE), (ast.Eq, ast.NotEq), (ast.In, ast.NotIn), (ast.Is, ast.IsNot),
    (ast.Add, ast.Sub), (ast.Mult, ast.Div), (ast.And, ast.Or), (ast.BitAnd, ast.BitOr),
    ("lo", "hi"), ("min", "max"), ("minimum", "maximum"), ("all", "any"), ("floor", "ceil"), ("above", "below"),
]  # fmt: skip
OTHER = {a: b for pair in PAIRS for a, b in (pair, pair[::-1])}


def changed(node, **fields):
    new = copy.copy(node)
    vars(new).update(fields)
    return new


def variants(node):
    match node:
        case ast.Compare():
            for i, op in enumerate(node.ops):
                yield changed(node, ops=[*node.ops[:i], OTHER[type(op)](), *node.ops[i + 1 :]])
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign() if type(node.op) in OTHER:
            yield changed(node, op=OTHER[type(node.op)]())
        case ast.UnaryOp():
            yield node.operand
        case ast.Constant(value=bool()):
            yield changed(node, value=not node.value)
        case ast.Constant(value=0 | 1):
            yield changed(node, value=1 - node.value)
        case ast.Attribute(attr="lo" | "hi", ctx=ast.Load()):
            yield changed(node, attr=OTHER[node.attr])
        case ast.Expr(value=ast.Call()) | ast.Raise():
            yield ast.Pass()
        case ast.Call(func=ast.Name(id=name)) if name in OTHER:
            yield changed(node, func=changed(node.func, id=OTHER[name]))
        case ast.Call(func=ast.Attribute(attr=name)) if name in OTHER:
            yield changed(node, func=changed(node.func, attr=OTHER[name]))


def places(node, scope=(), function=None):
    """(node, enclosing names, outermost function) for all code but annotations, decorators and messages."""
    if isinstance(node, ast.JoinedStr) or (
        isinstance(node, ast.AnnAssign) and "TypeAlias" in ast.unparse(node.annotation)
    ):
        return
    yield node, scope, function
    for field, value in ast.iter_fields(node):
        is_body = field == "body" and isinstance(node, ast.FunctionDef | ast.ClassDef)
        if field in ("annotation", "returns", "decorator_list") or (isinstance(node, ast.ClassDef) and not is_body):
            continue
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST):
                inner = function or (node if is_body and isinstance(node, ast.FunctionDef) else None)
                yield from places(child, (*scope, node.name) if is_body else scope, inner)


@dataclass
class Mutant:
    path: Path
    name: str  # it does not change when lines move
    tree: ast.Module
    old: ast.AST
    new: ast.AST
    function: ast.FunctionDef | None

    def code(self):
        """The mutated module. It edits the shared tree, so call it in a process of its own."""
        old, new = self.old, self.new

        class Swap(ast.NodeTransformer):
            def visit(self, node):
                return ast.copy_location(new, old) if node is old else self.generic_visit(node)

        return compile(ast.fix_missing_locations(Swap().visit(self.tree)), str(self.path), "exec")


def mutants(path, label):
    tree, seen = ast.parse(path.read_text(encoding="utf-8")), Counter()
    for node, scope, function in places(tree):
        for new in variants(node):
            before, after = (" ".join(ast.unparse(x).split())[:70] for x in (node, new))
            name = f"{label} {'.'.join(scope) or '-'}: {before} → {after}"
            seen[name] += 1
            yield Mutant(path, f"{name} #{seen[name]}", tree, node, new, function)
