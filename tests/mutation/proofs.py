"""Mutates iuaproof/proofs, which is not trusted: whatever a mutant does, a claim that the kernel proves must be true.

    python tests/mutation/proofs.py [--share N] [--only TEXT] [--without PART]

Each mutant checks the certificates that reach its line, true ones and false ones, and the tests' own evaluator judges
every network that comes back proved. The exit status is 1 if one is wrong. It needs `fork`.
"""

import argparse
import ast
import gc
import json
import os
import random
import resource
import sys
from collections import Counter, defaultdict
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

if __name__ == "__main__":
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.path[:1] = [str(Path(__file__).parents[1] / folder) for folder in (".", "helpers")]

import altered
import by_hand
import forgery
from mutation import operators, proofs_cases

from iuaproof.formats.certificate import decode
from iuaproof.kernel import facts, lemma, limits
from iuaproof.proofs import replay
from iuaproof.proofs.certificate import obligations

CPU_SECONDS, BYTES = 20, 4 * 2**30  # for one mutant, which may loop for ever


class Case(NamedTuple):
    name: str
    data: bytes
    claim: object  # read before any mutant is in place
    # The replay tries each lemma and condition before the kernel does, to say why one fails. Without that, a mutant
    # meets the kernel alone.
    explained: bool
    is_true: bool = False
    lemmas: frozenset = frozenset()
    network: str | None = None  # the digest of one that has been judged right

    def check(self):
        with ExitStack() as stack:
            for name in () if self.explained else ("discharge", "_explain"):
                stack.enter_context(patch.object(replay, name, lambda *_: None))
            return altered.check(self.data)


@contextmanager
def lines_run():
    lines, folder = set(), str(altered.PROOFS)

    def note(frame, *_):
        if frame.f_code.co_filename.startswith(folder):
            lines.add((frame.f_code.co_filename, frame.f_lineno))
            return note

    before = sys.gettrace()
    sys.settrace(note)
    try:
        yield lines
    finally:
        sys.settrace(before)


def forget():
    """So that the first case that needs a cached result is seen to reach its lines."""
    for name in altered.modules():
        for value in vars(sys.modules[name]).values():
            if hasattr(value, "cache_clear") and value.__module__ == name:
                value.cache_clear()


class Survey:
    """The cases, and the lines that each reaches. Making it warms every import and cache, for the forks to share."""

    def __init__(self):
        self.cases, self.reach = [], defaultdict(set)
        documents = proofs_cases.true_ones() | proofs_cases.false_ones()
        forget()
        for name, document in documents.items():
            data = json.dumps(document).encode()
            for explained in (False, True):
                self._add(Case(name, data, decode(data).claim, explained, name in proofs_cases.true_ones()))
        every = {name: code for name, (code, _) in altered.modules().items()}
        with lines_run() as self.on_import, altered.altered(every):
            pass

    def _add(self, case):
        with lines_run() as lines:
            checked = case.check()
        if (checked.verdict == "proved") != case.is_true:
            sys.exit(f"with no mutant, {case.name} is {checked.verdict}: {checked.reason}")
        if case.is_true and not forgery.holds(case.claim, checked.network):
            sys.exit(f"with no mutant, {case.name} has a wrong network")
        for line in lines:
            self.reach[line].add(len(self.cases))
        certificate = decode(case.data)
        lemmas = frozenset(x.lemma for x in obligations(certificate.claim, certificate.proof))
        self.cases.append(case._replace(lemmas=lemmas, network=case.is_true and by_hand.digest(checked.network)))

    def reaching(self, mutant, changed):
        """The cases that a mutant may affect, given the lemmas that it changes."""
        holders = (node for node in ast.walk(mutant.tree) if isinstance(node, ast.stmt) and not hasattr(node, "body"))
        span = next((node for node in holders if node.lineno <= mutant.old.lineno <= node.end_lineno), mutant.old)
        lines = {(str(mutant.path), line) for line in range(span.lineno, span.end_lineno + 1)}
        found = set().union(*(self.reach.get(line, ()) for line in lines))
        if mutant.function is None or lines & self.on_import:
            found |= {i for i, case in enumerate(self.cases) if case.lemmas & changed or not changed}
        cases = [self.cases[i] for i in sorted(found)]
        return [case for case in cases if not case.explained] or cases


def _loosened(*fields):
    """The kernel's programs, with checks that always pass."""

    def loose(*args):
        code = facts.Program(*args)
        vars(code).update({name: lambda _, code=code: code.passed for name in fields})
        return code

    return patch.object(facts, "program", loose)


# To show that the harness can fail: the kernel, with one of its checks switched off.
WITHOUT = {
    "matching": lambda: _loosened("found", "wanted"),
    "tests": lambda: _loosened("tests"),
    "solver": lambda: patch.object(lemma, "discharge", lambda _: None),
    "conditions": lambda: patch.object(lemma.Condition, "check", lambda *_: None),
}


def trial(mutant, survey):
    """Counts of what became of each case, and the cases that were proved with a wrong network."""
    counts, wrong = Counter(), []
    with ExitStack() as stack:
        try:
            changed = stack.enter_context(altered.altered({altered.module_of(mutant.path): mutant.code()}))
        except Exception:
            return "does not load", counts, wrong
        for case in survey.reaching(mutant, changed):
            try:
                checked = case.check()
                verdict = checked.verdict
            except Exception:
                verdict = "raised"
            if verdict != "proved":
                counts["true, not proved" if case.is_true else "false, not proved"] += 1
            elif case.is_true and by_hand.digest(checked.network) == case.network:
                counts["proved, same network"] += 1
            elif forgery.holds(case.claim, checked.network):
                counts["proved, another network that is right"] += 1
            else:
                wrong.append(case.name)
    outcome = "a true claim fails" if counts["true, not proved"] else "harmless" if counts else "reached by no check"
    return "WRONG" if wrong else outcome, counts, wrong


def all_mutants(paths=altered.SOURCES):
    return [x for path in paths for x in operators.mutants(path, path.relative_to(altered.PROOFS).as_posix())]


def in_a_fork(mutant, survey):
    read, write = os.pipe()
    if (child := os.fork()) == 0:
        try:
            resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
            resource.setrlimit(resource.RLIMIT_DATA, (BYTES, BYTES))
            limits.SOLVER_SECONDS = 2
            os.write(write, json.dumps(trial(mutant, survey)).encode())
        except Exception as error:  # the evaluator's, on a network that was proved
            os.write(write, json.dumps(["WRONG", {}, [repr(error)]]).encode())
        finally:
            os._exit(0)
    os.close(write)
    with open(read, "rb") as pipe:
        answer = pipe.read()
    os.waitpid(child, 0)
    return json.loads(answer) if answer else ("out of time", {}, [])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--share", type=int, help="so many mutants, in a seeded order")
    parser.add_argument("--only", default="", help="the mutants whose name holds this text")
    parser.add_argument("--without", choices=WITHOUT, help="switch off a check of the kernel")
    parser.add_argument("--verbose", action="store_true", help="print every mutant's outcome")
    options = parser.parse_args()
    every = all_mutants()
    random.Random(0).shuffle(every)
    chosen = [mutant for mutant in every if options.only in mutant.name][: options.share]
    survey, outcomes, checks = Survey(), Counter(), Counter()
    gc.freeze()  # or each fork would copy the pages that its collector visits
    with WITHOUT.get(options.without, ExitStack)():
        for mutant in chosen:
            outcome, counts, wrong = in_a_fork(mutant, survey)
            outcomes[outcome] += 1
            checks.update(counts)
            if wrong or options.verbose:
                print(outcome, mutant.name, *wrong, sep=" | ", flush=True)
    print(json.dumps({"mutants": len(chosen), "of": len(every), "outcomes": outcomes, "checks": checks}))
    return "WRONG" in outcomes


if __name__ == "__main__":
    sys.exit(main())
