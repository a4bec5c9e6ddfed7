"""Facts, and the only two ways to make one: an axiom, or a lemma that z3 has proved.

A fact is a predicate at particular arguments, and is true for every box B in the domain. Applying a lemma builds its
gadget's neurons, so the network and its proof are made in one pass.

Lemmas make propositions about B, which axioms and claims read. Each axiom may add propositions of its own, such as
"B meets this region". Two are the same only if identical.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any, Final, Literal, TypeVar

from . import tasks
from .activation import Activation
from .builder import Builder, Form
from .errors import Rejected, require
from .lemma import Lemma, closure, establish
from .numbers import ZERO, Box, Q, exact_box
from .precision import Precision
from .predicates import WITHIN
from .terms import ARITHMETIC, EXACT, NUMBER, Predicate, Term, Values, value_of

Part = TypeVar("Part")


@dataclass(eq=False, slots=True)
class Bound:
    """The proposition form.lo ≥ number, or form.hi ≤ number. If it holds for B, it holds for every box inside B."""

    end: Literal["lo", "hi"]
    form: object
    number: Q


class Joined:
    """A conjunction or a disjunction of propositions. With no parts, the first is true and the second false."""

    def __init__(self, op: Literal["and", "or"], *parts: object) -> None:
        self.op, self.parts = op, parts


def members(proposition: object, op: Literal["and", "or"]) -> Iterator[object]:
    """The propositions of which it is the conjunction or the disjunction, which may be itself alone."""
    pending = [proposition]
    while pending:
        top = pending.pop()
        if isinstance(top, Joined) and top.op == op:
            pending += top.parts
        else:
            yield top


_BUILDING = ("add", "shift", "scale", "unit", "relu", "total", "and", "or")
_CONSTANTS = {"zero": Form(ZERO), "true": Joined("and"), "false": Joined("or")}
_OPERATIONS: dict[str, Callable[[Any, Any], Any]] = EXACT | {
    "add": Form.add, "shift": Form.shift, "scale": Form.scale,
    "and": partial(Joined, "and"), "or": partial(Joined, "or"), "lo": partial(Bound, "lo"), "hi": partial(Bound, "hi"),
}  # fmt: skip


class Fact(tuple[Any, ...]):
    """(predicate, origin, arguments…). The first is an object of one proof, so a fact is of no use in another."""

    __slots__ = ()

    def __new__(cls, *_: object) -> "Fact":
        raise TypeError("only an axiom or a lemma makes a fact")

    def __reduce__(self) -> tuple[Any, ...]:
        return _fact, (tuple(self),)

    @property
    def args(self) -> tuple[Any, ...]:
        """The predicate's arguments."""
        return self[2:]


def _fact(items: Iterable[Any]) -> Fact:
    return tuple.__new__(Fact, items)


@dataclass(eq=False)
class _Head:
    """Stands for a predicate in one proof."""

    key: str


class Proof:
    """A proof in the making. A sketch, which is not `checking`, builds the same network and can prove no claim."""

    def __init__(self, precision: Precision, checking: bool = True) -> None:
        self.precision: Final = precision  # the weights are rounded to it, and the facts cover evaluation in it
        self.checking: Final = checking
        self.followed: dict[str, set[str]] = defaultdict(set)  # for each lemma, the origins of the facts that it took
        self._heads: dict[str, _Head] = {}
        self._builder: Builder | None = None

    def start(self, domain: Box, activation: Activation) -> list[Fact]:
        """Begin the network. The axiom of its inputs: each lies within its side of the domain."""
        require(self._builder is None, "a proof has one network")
        domain = exact_box(domain)
        self._builder, self._heads = Builder(domain, activation, self.precision), {}  # earlier facts are void
        return [self._axiom("input", WITHIN, x, *side) for x, side in zip(self._builder.inputs, domain, strict=True)]

    @property
    def builder(self) -> Builder:
        """The network so far."""
        if self._builder is None:
            raise Rejected("this kind of claim has no network")
        return self._builder

    def _head(self, key: str) -> _Head:
        return self._heads.get(key) or self._heads.setdefault(key, _Head(key))

    def _axiom(self, name: str, predicate: Predicate, *args: Any) -> Fact:
        """For the kernel's axioms alone. A ghost that one introduces must have lo ≤ hi, as every form has."""
        exact = (Q(x) if variable.op == NUMBER else x for variable, x in zip(predicate.variables, args, strict=True))
        return _fact((self._head(predicate.key), name, *exact))

    def read(self, fact: Fact, predicate: Predicate | None = None) -> tuple[Any, ...]:
        """The arguments of a fact of this proof, which must be of the predicate if one is given."""
        if type(fact) is not Fact or fact[0] is not self._heads.get(predicate.key if predicate else fact[0].key):
            raise Rejected(f"the fact is not {predicate.name if predicate else 'one'} of this proof")
        return fact.args

    def inference(
        self, lemma: Lemma, values: Values, known: Sequence[Fact], chosen: Sequence[Term]
    ) -> Callable[..., Fact]:
        """The lemma, ready to apply in this proof."""
        return Inference(self, lemma, values, known, chosen)

    def apart(self, work: Callable[[Part], list[Fact]], parts: Sequence[Part], shared: Fact, label: str) -> list[Fact]:
        """The facts that `work` derives for each part, perhaps in other processes, which are trusted as this one is.

        Parts may read what is built so far, but not each other. Ghosts and propositions in the facts must be among
        the arguments of `shared`.
        """
        if len(parts) == 1:
            return work(parts[0])
        start, facts, ghosts = self.builder.size, list[Fact](), self.read(shared)
        job = partial(self._part, work, ghosts, (os.getpid(), id(self)))
        for found, units, followed in tasks.run(job, parts, label):
            if units is None:
                facts += found
                continue
            renumbered = self.builder._adopt(units, start)
            for key, origin, *sent in found:
                args = (ghosts[x] if type(x) is int else renumbered(*x) if type(x) is tuple else x for x in sent)
                facts.append(_fact((self._head(key), origin, *args)))
            for name, origins in followed.items():
                self.followed[name] |= origins
        return facts

    def _part(self, work: Callable[[Any], list[Fact]], ghosts: tuple[Any, ...], home: Any, part: Any) -> Any:
        """A copy of the proof sends back its new units, and its facts with forms as weights and ghosts as positions."""
        first = self.builder.size
        shared, self.builder._shared = self.builder._shared, {}  # so that a part's units are the same in any process
        facts = work(part)
        self.builder._shared = shared
        if home == (os.getpid(), id(self)):
            return facts, None, {}
        found = []
        for fact in facts:
            args = self.read(fact)
            sent = (x if type(x) is Q else x.flattened() if type(x) is Form else ghosts.index(x) for x in args)
            found.append((fact[0].key, fact[1], *sent))
        return found, self.builder._units_from(first), self.followed


class Program:
    """How to apply a lemma, given which of its variables are `parameters` and which the caller chooses.

    Its recorded terms become a straight-line program, so that applying it runs none of the lemma's Python. Registers
    hold the premises' facts one after another, then the numbers that the caller chooses, and then each other term.
    """

    def __init__(self, lemma: Lemma, parameters: frozenset[str], chosen: tuple[Term, ...]) -> None:
        self._parameters, self._registers = parameters, dict[Term, int]()
        self.constants: dict[int, object] = {}  # what each stands for: a term in the parameters, a predicate, or itself
        self.instructions: list[tuple[str, int, int, int]] = []  # registers[last] = op(registers[i], registers[j])
        require(lemma.shows.op == "holds", f"lemma {lemma.name} concludes no fact")
        require(all(variable.op == NUMBER for variable in chosen), "only numbers can be chosen")

        # What each register that the caller fills must match. A fact's origin matches anything.
        premises = [t for t in lemma.given if t.op == "holds"]
        patterns = [*(part for t in premises for part in (t.predicate, None, *t.args)), *chosen]
        self.facts, self.size = len(premises), len(patterns)
        for register, pattern in enumerate(patterns):
            if isinstance(pattern, Term) and pattern.is_variable and not self._is_constant(pattern):
                self._registers.setdefault(pattern, register)
        name, true, predicate = map(self._constant, (lemma.name, True, lemma.shows.predicate))
        wanted = {at: self._register(pattern) for at, pattern in enumerate(patterns) if pattern is not None}
        require(not self.instructions, f"the premises of lemma {lemma.name} may hold only variables and constants")
        tests = [self._register(t) for t in lemma.given if t.op != "holds"]

        # Each picks a tuple out of the registers. It takes two to make one, hence the constants.
        pairs = [(name, name), (name, name), *(pair for pair in wanted.items() if pair[0] != pair[1])]
        self.found, self.wanted = (itemgetter(*side) for side in zip(*pairs, strict=True))
        self.tests, self.passed = itemgetter(true, true, *tests), (True,) * (2 + len(tests))
        self.origins = itemgetter(name, name, *(at for at, pattern in enumerate(patterns) if pattern is None))
        self.conclusion = itemgetter(predicate, name, *map(self._register, lemma.shows.args))

    def _is_constant(self, t: Term) -> bool:
        fixed = t.op in ("literal", "zero", "true", "false") or (t.op == NUMBER and t.name in self._parameters)
        return fixed or (t.sort == NUMBER and t.op in ARITHMETIC and all(map(self._is_constant, t.args)))

    def _constant(self, value: object) -> int:
        self.constants[self.size], self.size = value, self.size + 1
        return self.size - 1

    def _register(self, t: Term | Predicate) -> int:
        """Where the term's value will be. A term that occurs twice is computed once, so its neurons are built once."""
        t = t.unfolded() if isinstance(t, Term) else t  # terms that z3 takes for one must be one here
        if isinstance(t, Predicate) or self._is_constant(t):
            return self._constant(t)
        if t.op == "gadget":
            return self._register(t.args[0])
        if t not in self._registers:
            op, args = t.op, t.args
            if args and (op, args[0].op) in ((">=", "lo"), ("<=", "hi")):  # not decided, but kept as a `Bound`
                op, args = args[0].op, (args[0].args[0], args[1])
            else:
                require(op in (*ARITHMETIC, *_BUILDING), f"nothing gives a value to {t.name or op} in a lemma")
            first, second = map(self._register, args)
            self._registers[t] = self._constant(None)
            self.instructions.append((op, first, second, self._registers[t]))
        return self._registers[t]


program = lru_cache(maxsize=512)(Program)


class Inference:
    """A lemma at a certificate's parameters, ready to apply.

    `known` holds the facts that the lemma assumes. `chosen` lists the numbers that neither a parameter nor a premise
    fixes. A call takes the premises' facts and then those numbers.
    """

    def __init__(self, proof: Proof, lemma: Lemma, values: Values, known: Sequence[Fact], chosen: Sequence[Term] = ()):
        values = {name: Q(value) for name, value in values.items()}
        if proof.checking:
            establish([lemma], values)
            settled = [(fact[0], *proof.read(fact)) for fact in known]
            for t in (t for needed in closure([lemma]) for t in needed.assumes):
                fact = t.predicate and proof._head(t.predicate.key), *(value_of(arg, values) for arg in t.args)
                require(fact in settled, f"lemma {lemma.name} lacks the fact {t.name} that it assumes")

        def constant(x: object) -> object:
            if isinstance(x, Term):
                return _CONSTANTS[x.op] if x.op in _CONSTANTS else value_of(x, values)
            return proof._head(x.key) if isinstance(x, Predicate) else x

        self._code = code = program(lemma, frozenset(values), tuple(chosen))
        self._name, self._checking, self._followed = lemma.name, proof.checking, proof.followed[lemma.name]
        self._types = [Fact] * code.facts + [Q] * len(chosen)
        self._constants = list(map(constant, code.constants.values()))
        building = {op: getattr(proof.builder, op) for op in ("unit", "relu", "total")} if proof._builder else {}
        self._instructions: list[Any] = [((_OPERATIONS | building)[op], *where) for op, *where in code.instructions]

    def __call__(self, *arguments: Any) -> Fact:
        """The lemma's conclusion, with its neurons built. Rejects unless the premises match and the tests pass."""
        code = self._code
        if [*map(type, arguments)] != self._types:
            raise Rejected(f"lemma {self._name} takes its facts, and then exact numbers")
        registers = [*sum(arguments[: code.facts], ()), *arguments[code.facts :], *self._constants]
        # A predicate fixes the length of its facts, so once the predicates match, every register is in its place.
        if len(registers) != code.size or code.found(registers) != code.wanted(registers):
            raise Rejected(f"the facts do not match the premises of lemma {self._name}")
        for operation, first, second, result in self._instructions:
            registers[result] = operation(registers[first], registers[second])
        if self._checking and code.tests(registers) != code.passed:
            raise Rejected(f"the numbers do not meet the premises of lemma {self._name}")
        self._followed.update(code.origins(registers))
        return tuple.__new__(Fact, code.conclusion(registers))
