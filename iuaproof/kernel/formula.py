"""Reads a formula into a `Function`. The text meets a grammar and never an evaluator."""

import itertools
import re
from collections.abc import Sequence
from functools import cache, lru_cache, reduce
from typing import Any, NoReturn

from lark import Lark, Tree, UnexpectedInput

from . import limits
from .elementary import ELEMENTARY
from .errors import Invalid
from .function import Function, Graph
from .numbers import ONE, Q, number

NAME = r"[^\W\d]\w*"
_GRAMMAR = rf"""
start: (definition ";")* sum (";" sum)*
definition: NAME "=" sum
?sum: product ((PLUS | MINUS) product)*
?product: signed ((TIMES | OVER) signed)*
?signed: (PLUS | MINUS) signed | power
?power: atom (_POWER signed)?
?atom: NUMBER -> number | NAME -> name | group
     | NAME "[" sum "]" -> indexed
     | NAME "(" sum ("," sum)* ")" -> call
     | NAME "(" sum "," NAME "=" sum ".." sum ")" -> series
group: "(" sum ")"
PLUS: "+"
MINUS: "-" | "−"
TIMES: "*" | "·" | "×"
OVER: "/"
_POWER.2: "^" | "**"
NAME: /{NAME}/
NUMBER: /([0-9]+(\.(?!\.)[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?/
%ignore /\s+/
"""
_FUNCTIONS = sorted([*ELEMENTARY, "min", "max", "table", "sum", "prod"])
CONSTANTS = ("e", "pi", "π")
RESERVED = frozenset([*CONSTANTS, *_FUNCTIONS])  # names that mean something until a variable takes them
# Other names for the very same functions. A name that is merely close may be another function, as log10 is.
_SYNONYMS = {
    "ln": "log",
    "arcsin": "asin",
    "arccos": "acos",
    "arctan": "atan",
    "fabs": "abs",
    "maximum": "max",
    "minimum": "min",
    "expit": "sigmoid",
}


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", propagate_positions=True)


@lru_cache(maxsize=16)
def parse(text: str, variables: tuple[str, ...]) -> Function:
    """The function that `text` denotes. Definitions `name = …;` may precede the outputs."""
    if len(text) > limits.FORMULA_CHARACTERS:
        raise Invalid(f"the formula has more than {limits.FORMULA_CHARACTERS:,} characters")
    if sum(map(text.count, "+-−*·×/^,;(")) > limits.FORMULA_OPERATORS:
        raise Invalid(f"the formula has more than {limits.FORMULA_OPERATORS:,} operators, commas and brackets")
    reader = _Reader(text, variables)
    try:
        tree = _parser().parse(text)
    except UnexpectedInput as error:
        ended = getattr(getattr(error, "token", None), "type", "") == "$END"
        position = len(text) if ended else error.pos_in_stream or 0
        reader.fail(position, _diagnose(text[:position].rstrip(), text[position:]))
    return reader.function(tree)


def _diagnose(before: str, rest: str) -> str:
    last = re.search(f"{NAME}$", before[-40:])
    if not rest and re.match(rf"\s*{NAME}\s*=", before) and ";" not in before:
        return "give only the right-hand side, as in x^2 for y = x^2"
    if not rest:
        return "a ')' is missing" if before.count("(") > before.count(")") else "the formula ends too early"
    if rest[0] == "." and last and last[0] in ("np", "numpy", "math", "torch"):
        return f"leave out '{last[0]}.'"
    if re.match(r"[\w(.]", rest) and last and last[0] in _FUNCTIONS:
        return f"a function needs parentheses, as in {last[0]}(x)"
    if re.match(r"[\w(]", rest) and re.search(r"[\w)]$", before[-1:]):
        return "an operator is missing; write a product with '*', as in 2*x"
    return f"{rest[0]!r} is not expected"


class _Reader:
    def __init__(self, text: str, variables: Sequence[str]) -> None:
        self.text, self.variables, self.graph = text, variables, Graph()
        self.names = {name: self.graph.variable(j) for j, name in enumerate(variables)}

    def fail(self, position: int, reason: str) -> NoReturn:
        before, after = (
            "".join(c if c.isprintable() else " " for c in part)
            for part in (self.text[:position][-40:], self.text[position : position + 30])
        )
        raise Invalid(f"column {position + 1} of the formula: {reason}\n  {before}{after}\n  {' ' * len(before)}^")

    def function(self, tree: Tree[Any]) -> Function:
        outputs = []
        for item in tree.children:
            if item.data == "definition":
                self.bind(item.children[0], self.read(item.children[1], 0))
            else:
                outputs.append(self.read(item, 0))
        return self.graph.function(self.variables, outputs)

    def bind(self, name: Any, node: int) -> None:
        if name in self.names:
            self.fail(name.start_pos, f"the name {name} is already in use")
        self.names[str(name)] = node

    def label(self, start: int, end: int) -> str:
        return " ".join(self.text[start : min(end, start + 60)].split()) + "…" * (end > start + 60)

    def read(self, tree: Tree[Any], depth: int) -> int:
        graph, start = self.graph, tree.meta.start_pos
        parts: list[Any] = tree.children
        graph.spend(1)
        if depth > 4 * limits.NESTING:  # a bracket is about four levels of the tree
            self.fail(start, f"it is nested more than {limits.NESTING} deep")
        if tree.data == "series":
            return self.series(parts, depth + 1)
        args = []
        for part in parts:
            if isinstance(part, Tree):
                args.append(self.read(part, depth + 1))
        match tree.data:
            case "number":
                return graph.constant(number(parts[0]))
            case "name":
                return self.named(str(parts[0]), start)
            case "indexed":
                return self.named(f"{parts[0]}{self.integer(args[0], start)}", start)
            case "group":
                return args[0]
            case "signed":
                return graph.sum([(_sign(parts[0]), args[0])])
            case "sum":
                return graph.sum(zip([ONE, *map(_sign, parts[1::2])], args, strict=True))
            case "product":
                for i in range(1, len(args)):
                    if parts[2 * i - 1].type == "OVER":
                        args[i] = graph.power(args[i], -ONE, self.label(start, parts[2 * i].meta.end_pos))
                return graph.product(args)
            case "power":
                return self.power(args[0], args[1], self.label(start, tree.meta.end_pos))
        return self.call(str(parts[0]), args, start, self.label(start, tree.meta.end_pos))

    def named(self, name: str, position: int) -> int:
        if name in self.names:
            return self.names[name]
        if name in ("pi", "π"):
            return self.graph.node("pi")
        if name == "e":
            return self.graph.node("exp", [self.graph.constant(ONE)])
        if name in _FUNCTIONS:
            self.fail(position, f"a function needs parentheses, as in {name}(x)")
        self.fail(position, f"the variable {name} has no domain; give it one, as in --domain {name}=0:1")

    def rational(self, node: int, position: int) -> Q:
        value = self.graph.rational(node)
        if value is None:
            self.fail(position, "a rational constant is needed")
        return value

    def integer(self, node: int, position: int) -> int:
        value = self.rational(node, position)
        if value.q != 1 or abs(value) > limits.FORMULA_STEPS:
            self.fail(position, f"an index must be a whole number up to {limits.FORMULA_STEPS:,}")
        return int(value.p)

    def power(self, base: int, exponent: int, label: str) -> int:
        graph = self.graph
        if (p := graph.rational(exponent)) is not None:
            return graph.power(base, p, label)
        is_exp = graph.nodes[base].op == "exp"
        log = graph.nodes[base].args[0] if is_exp else graph.node("log", [base], label=label)
        return graph.node("exp", [graph.product([exponent, log])])

    def series(self, parts: list[Any], depth: int) -> int:
        kind, body, index, *ends = parts
        if kind not in ("sum", "prod"):
            self.fail(kind.start_pos, "only sum and prod take a range, as in sum(x[i]^2, i=1..10)")
        first, last = (self.integer(self.read(end, depth), end.meta.start_pos) for end in ends)
        if first > last:
            self.fail(index.start_pos, "the range is empty")
        self.graph.spend(last - first)
        terms = []
        for i in range(first, last + 1):
            self.bind(index, self.graph.constant(Q(i)))
            terms.append(self.read(body, depth))
            del self.names[str(index)]
        return self.graph.sum((ONE, i) for i in terms) if kind == "sum" else self.graph.product(terms)

    def call(self, name: str, args: list[int], position: int, label: str) -> int:
        graph = self.graph
        if name in ELEMENTARY and len(args) == 1:
            return graph.node(name, args, label=label)
        if name == "smoothrelu" and len(args) == 2:
            a = self.rational(args[1], position)
            if not a > 0:
                self.fail(position, "the parameter a of smoothrelu must be positive")
            return graph.sum([(1 / a, graph.node(name, [graph.sum([(a, args[0])])]))])
        if name in ("min", "max") and len(args) > 1:
            sign = ONE if name == "max" else -ONE
            signed = [graph.sum([(sign, i)]) for i in args]
            return graph.sum([(sign, reduce(lambda a, b: graph.node("max", sorted([a, b])), signed))])
        if name == "table" and len(args) > 3 and len(args) % 2:
            numbers = [self.rational(i, position) for i in args[1:]]
            if not all(a < b for a, b in itertools.pairwise(numbers[::2])):
                self.fail(position, "the knots of a table must increase")
            return graph.node("table", args[:1], numbers[::2] + numbers[1::2], label)
        if name in _FUNCTIONS:
            self.fail(position, f"{name} does not take {len(args)} argument{'s' * (len(args) > 1)}")
        same = _SYNONYMS.get(name.lower(), name.lower())
        hint = f"; did you mean {same}?" if same in _FUNCTIONS else ""
        self.fail(position, f"{name} is not a function" + (f"; write {name}*(…)" if name in self.names else hint))


def _sign(token: Any) -> Q:
    return -ONE if token.type == "MINUS" else ONE
