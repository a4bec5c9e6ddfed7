"""A lemma's recorded terms as a straight-line program, so that applying it runs none of the lemma's Python.

Registers hold the premises' facts one after another, then the numbers that the caller chooses, and then the value of
each other term.
"""

from functools import lru_cache
from operator import itemgetter

from .errors import require
from .lemma import Lemma
from .terms import ARITHMETIC, NUMBER, Predicate, Term

FIRST_ARGUMENT = 2  # of a fact, after its predicate and its origin
_BUILDING = ("add", "shift", "scale", "unit", "total", "and", "or")


class Program:
    """How to apply a lemma, given which of its variables are `parameters` and which the caller chooses."""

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
        if t.op in ("literal", "zero", "true", "false") or (t.op == NUMBER and t.name in self._parameters):
            return True
        return t.sort == NUMBER and t.op in ARITHMETIC and all(map(self._is_constant, t.args))

    def _constant(self, value: object) -> int:
        self.constants[self.size], self.size = value, self.size + 1
        return self.size - 1

    def _register(self, t: Term | Predicate) -> int:
        """Where the term's value will be. A term that occurs twice is computed once, so its neurons are built once."""
        if isinstance(t, Predicate):
            return self._constant(t)
        t = t.unfolded()  # terms that z3 takes for one must be one here
        if self._is_constant(t):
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
