"""`kernel.check` trusts its callers to keep to the kernel's public names. This reads the source to see that they do.

The types of objects are not known here, so each rule is stricter than it need be.
"""

import ast
import re
from functools import cache
from pathlib import Path

import pytest
from small_proofs import rejects, started

import iuaproof
from iuaproof.kernel.facts import Fact

PACKAGE = Path(iuaproof.__file__).parent
SOURCES = {path.relative_to(PACKAGE).as_posix(): path for path in sorted(PACKAGE.rglob("*.py"))}
# Each gets round a constructor, a frozen class or a name that could be read here.
BACK_DOORS = {"__new__", "__setattr__", "__delattr__", "__dict__", "__class__", "__reduce__", "__reduce_ex__"}
BACK_DOORS |= {"__setstate__", "__wrapped__", "__globals__", "__code__", "setattr", "delattr", "force_setattr"}
# The tracer copies a user's function, and gives its own stand-in Python's operators. Neither is the kernel's object.
# The transcript watches a second replay of a proved certificate. No verdict rests on it: `kernel.check` makes its own
# proof, in which another's facts are void.
ALLOWED = {
    "exporting/rocq/transcript.py": {"subclasses Proof", "names _value"},
    "formats/formulas/from_python.py": {"uses __code__", "uses __dict__", "uses __globals__"},
    "formats/formulas/tracing.py": {"uses setattr"},
}
# What may be extended: parts of a certificate, and failures, which can only stop a proof.
OPEN_CLASSES = {"Data", "Failure", "Invalid", "Rejected", "Undecided"}


def tree_of(name):
    return ast.parse(SOURCES[name].read_text(encoding="utf-8"))


@cache
def kernel_names():
    """Its underscore names, its classes, and the attributes of those."""
    nodes = [node for name in SOURCES if name.startswith("kernel/") for node in ast.walk(tree_of(name))]
    classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
    stored = [node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)]
    defined = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)} | set(map(last, stored))
    attributes = {node.attr for node in stored if isinstance(node, ast.Attribute)}
    for member in (member for each in classes for member in each.body):
        attributes.add(last(member.target) if isinstance(member, ast.AnnAssign) else getattr(member, "name", ""))
    return {name for name in defined if re.match("_[^_]", name)}, {node.name for node in classes}, attributes


def last(node):
    """The last name of `a.b.c`, or of `a.b.c[i]`."""
    if isinstance(node, ast.Subscript):
        return last(node.value)
    return getattr(node, "attr", None) or getattr(node, "id", "")


def first(node):
    return first(node.value) if isinstance(node, ast.Attribute | ast.Subscript) else last(node)


def is_own(node):
    return isinstance(node.value, ast.Name) and node.value.id == "self"


def may_be_the_kernels(node, attributes):
    """Whether it is named like an attribute of a kernel class. A `Trace` is the replay's own."""
    return isinstance(node, ast.Attribute) and node.attr in attributes and last(node.value) not in ("self", "trace")


def breaches(name, tree):
    private, classes, attributes = kernel_names()
    nodes = list(ast.walk(tree))
    imports = [(node.module or "", alias) for node in nodes if isinstance(node, ast.ImportFrom) for alias in node.names]
    imported = {alias.asname or alias.name: alias.name for module, alias in imports if "kernel" in module.split(".")}
    renamed = {alias.asname or alias.name: alias.name for _, alias in imports}
    local = {node.name for node in nodes if isinstance(node, ast.ClassDef)} - set(imported)
    yield from (f"imports {original}" for original in imported.values() if original.startswith("_"))
    yield from (f"uses {original}" for original in renamed.values() if original in BACK_DOORS)
    # setattr(sys, …) replaces a standard stream
    harmless = {
        node.func for node in nodes if isinstance(node, ast.Call) and ast.unparse(node).startswith("setattr(sys,")
    }
    for node in nodes:
        if isinstance(node, ast.Name | ast.Attribute) and last(node) in BACK_DOORS and node not in harmless:
            yield f"uses {last(node)}"
        match node:
            case ast.Attribute(attr=attr) if attr in private and not is_own(node):
                yield f"touches {attr}"
            case ast.Constant(value=str(text)) if text in private | BACK_DOORS:
                yield f"names {text}"
            case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()) if first(
                node
            ) in imported or (name.startswith("proofs/") and may_be_the_kernels(node, attributes)):
                yield f"assigns {ast.unparse(node)}"
            case ast.ClassDef(bases=bases):
                originals = {renamed.get(last(base), last(base)) for base in bases if last(base) not in local}
                yield from (f"subclasses {base}" for base in originals & classes - OPEN_CLASSES)
            case ast.Attribute(attr="set", value=owner) if not name.startswith("execution/"):
                yield from ["sets the executor"] * (renamed.get(last(owner), last(owner)) == "executor")
            case ast.Call(func=called) if last(called) == "vars" and name.startswith("proofs/"):
                yield "uses vars"


def test_a_fact_cannot_be_made_or_changed():
    _, (x,) = started((0, 1))
    for arguments in ((), (x,), tuple(x)):
        with rejects("only an axiom or a lemma makes a fact", TypeError):
            Fact(*arguments)
    assert {type(made) for made in (x + x, x[:3], x * 2)} == {tuple}
    with pytest.raises(AttributeError):
        x.args = ()


def test_no_module_outside_the_kernel_reaches_into_it():
    outside = [name for name in SOURCES if not name.startswith("kernel/")]
    assert "proofs/replay.py" in outside
    assert {name: found for name in outside if (found := set(breaches(name, tree_of(name))))} == ALLOWED


@pytest.mark.parametrize(
    ("source", "breach"),
    [
        ("from ..kernel.facts import _fact as make", "imports _fact"),
        ("from ..kernel import facts\nfacts._fact(items)", "touches _fact"),
        ("proof._axiom('', WITHIN, x, 0, 0)", "touches _axiom"),
        ("self.proof.builder._units.overruns.clear()", "touches _units"),
        ("proof._builder = None", "touches _builder"),
        ("proof.checking = False", "assigns proof.checking"),
        ("self.proof.precision = EXACT", "assigns self.proof.precision"),
        ("cells.tiling = other", "assigns cells.tiling"),
        ("ramps.ripple = 0", "assigns ramps.ripple"),
        ("signed.error = 0", "assigns signed.error"),
        ("getattr(proof, '_axiom')", "names _axiom"),
        ("tuple.__new__(Fact, items)", "uses __new__"),
        ("object.__setattr__(lemma, 'given', ())", "uses __setattr__"),
        ("setattr(form, name, 1)", "uses setattr"),
        ("from msgspec.structs import force_setattr as change", "uses force_setattr"),
        ("lemma.__dict__['query'] = 1", "uses __dict__"),
        ("vars(lemma).clear()", "uses vars"),
        ("form.bias += 1", "assigns form.bias"),
        ("proof.builder.precision = EXACT", "assigns proof.builder.precision"),
        ("from ..kernel import facts\nfacts.establish = print", "assigns facts.establish"),
        ("from ..kernel.terms import EXACT\nEXACT['<'] = max", "assigns EXACT['<']"),
        ("class Mine(Lemma): pass", "subclasses Lemma"),
        ("from ..kernel.terms import Term as T\nclass Mine(T): pass", "subclasses Term"),
        ("class Mine(claim.Claim): pass", "subclasses Claim"),
        ("tasks.executor.set(run)", "sets the executor"),
        ("from ..kernel.tasks import executor as door\ndoor.set(run)", "sets the executor"),
    ],
)
def test_each_way_in_is_seen(source, breach):
    replay = SOURCES["proofs/replay.py"].read_text(encoding="utf-8")
    assert list(breaches("proofs/replay.py", ast.parse(f"{replay}\n{source}"))) == [breach]


def test_only_execution_may_set_the_executor():
    tree = tree_of("execution/parallel.py")
    assert list(breaches("api/parallel.py", tree)) == ["sets the executor"]
