"""The check's own chain of facts, as one definition in Rocq for each application of a lemma."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...kernel.facts import Fact
from ...kernel.terms import NUMBER, Term
from .axioms import Axioms
from .lemmas import signature
from .script import CHECKED, Script
from .syntax import Printer, binders, call, identifier, listed, plain
from .transcript import Application, Use

_FROM_TEST = {"<=": "at_most_true", ">=": "at_least_true", "<": "less_true", ">": "less_true", "=": "equal_true"}
_BUILDS = {"unit": ("is_unit one", "unit_means"), "relu": ("is_relu", "relu_means")}
_BUILDS["total"] = "is_total", "total_means"


def _fact(t: Term, printer: Printer) -> str:
    args = (call("real", printer.data(arg)) if arg.sort == NUMBER else printer.data(arg) for arg in t.args)
    return call("always", call(f"Facts.{t.name}", *args))


def _lines(texts: Iterable[str]) -> str:
    return "".join(f"{text}\n  " for text in texts if text)


class _Hypotheses:
    """Some of a lemma's, as a rule takes them: facts for every box, and then one test of all the numbers."""

    def __init__(self, label: str, terms: Sequence[Term], printer: Printer) -> None:
        self._label, self.facts, self._tests = label, list[str](), list[str]()
        self.proofs = [self._take(t, printer) for t in terms]  # on the box B

    def test(self, text: str) -> str:
        """One more, and the name of the proof that it is true."""
        self._tests.append(text)
        return f"{self._label}_{len(self._tests)}"

    def _take(self, t: Term, printer: Printer) -> str:
        if t.predicate is None:
            return call(_FROM_TEST[t.op], "_", "_", self.test(printer.test(t)))
        self.facts.append(f"({self._label}_fact_{len(self.facts)} : {_fact(t, printer)})")
        return f"({self._label}_fact_{len(self.facts) - 1} B)"

    @property
    def binders(self) -> str:
        return " ".join([*self.facts, f"({self._label} : all_of {listed(self._tests)} = true)"])

    @property
    def taken_apart(self) -> str:
        names = [*(f"{self._label}_{i}" for i in range(1, len(self._tests) + 1)), "_"]
        return f"apply all_of_true in {self._label} as ({' & '.join(names)})." if self._tests else ""


@dataclass(frozen=True)
class _Rule:
    """A lemma about every box, at a step's parameters.

    It takes its other variables, the numbers of the values that it builds, the numbers that it computes for its
    conclusion, its premises, and last the test of all these.
    """

    name: str
    parameters: dict[Term, str]
    variables: list[Term]
    built: list[Term]
    premises: list[Term]
    shows: Term


class Derivation:
    def __init__(self, script: Script, axioms: Axioms) -> None:
        self._script, self._axioms = script, axioms
        self._rules: dict[Use, _Rule] = {}
        self._facts: dict[int, str] = {}  # by identity; the transcript keeps them all alive

    def fact(self, fact: Fact) -> str:
        """Its name. One that no application has given is an axiom's."""
        if id(fact) not in self._facts:
            self._facts[id(fact)] = self._script.define("fact", self._axioms.prove(fact))
        return self._facts[id(fact)]

    def _rule(self, use: Use) -> _Rule:
        own, given, shows = signature(use.lemma), [*map(plain, use.lemma.given)], plain(use.lemma.shows)
        fixed = [x for x in own.variables if x.sort == NUMBER and x.name in use.values]
        free = [x for x in own.variables if x not in fixed]
        printer = Printer({t: f"(Value value_{i})" for i, t in enumerate(own.built)})
        settled, premises = _Hypotheses("settled", own.settled, printer), _Hypotheses("given", given, printer)
        axioms = []
        for i, t in enumerate(own.built):
            test, means = _BUILDS[t.op]
            axioms.append(
                call(means, "B _ _ _", premises.test(f"{test} value_{i} {' '.join(map(printer.data, t.args))}"))
            )
        # A computed number is given in lowest terms, so that the next rule finds the very name that it expects.
        results = {i: f"result_{i}" for i, t in enumerate(shows.args) if t.sort == NUMBER and not t.is_variable}
        equal = [premises.test(f"equal {name} {printer.data(shows.args[i])}") for i, name in results.items()]
        args = tuple(Term(NUMBER, name=results[i]) if i in results else t for i, t in enumerate(shows.args))
        takes = [
            *(binders(fixed), settled.binders, binders(free)),
            *(f"(value_{i} : BinNums.N)" for i in range(len(own.built))),
            *(f"({name} : number)" for name in results.values()),
            premises.binders,
        ]
        arguments = [*map(printer.data, [*own.variables, *own.built]), *settled.proofs, *axioms, *premises.proofs]
        proof = [
            *("intro B.", settled.taken_apart, premises.taken_apart),
            *(f"rewrite (equal_true _ _ {test})." for test in equal),
            f"exact {call(own.name, 'B', *arguments)}.",
        ]
        statement = _fact(Term("holds", args, shows.name, shows.predicate), printer)
        general = self._script.prove(f"rule_{identifier(use.lemma.name)}", statement, _lines(proof), _lines(takes))
        parameters = {x: self._script.number(use.values[x.name]) for x in fixed}
        known = (
            self.fact(fact) for t in own.settled if t.predicate for fact in use.known if fact[0].key == t.predicate.key
        )
        name = self._script.define("rule", call(general, *parameters.values(), *known, CHECKED))
        return _Rule(name, parameters, free, own.built, [t for t in given if t.predicate], shows)

    def apply(self, application: Application) -> None:
        use, names, conclusion = application.use, self._axioms.names, application.conclusion
        rule = self._rules[use] = self._rules.get(use) or self._rule(use)
        facts, numbers = application.arguments[: len(rule.premises)], application.arguments[len(rule.premises) :]
        premises = list(map(self.fact, facts))
        bound = dict(zip(use.chosen, numbers, strict=True))
        for premise, fact in zip(rule.premises, facts, strict=True):
            bound |= dict(zip(premise.args, fact.args, strict=True))
        variables = {x: self._axioms.name(bound[x]) for x in rule.variables}
        values = dict(zip(rule.built, map(self._axioms.value, application.built), strict=True))
        printer = Printer(rule.parameters | variables | {t: call("Value", i) for t, i in values.items()})
        results = []
        for t, x in zip(rule.shows.args, conclusion.args, strict=True):
            if t.sort == NUMBER and not t.is_variable:
                results.append(self._script.number(x))
            elif t.sort != NUMBER and x not in names:
                names[x] = self._script.define(t.sort, printer.data(t))
        proof = call(rule.name, *variables.values(), *values.values(), *results, *premises, CHECKED)
        self._facts[id(conclusion)] = self._axioms.last_fact[conclusion.args[0]] = self._script.define("fact", proof)
