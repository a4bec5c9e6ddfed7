"""Mutation testing of the kernel's source.

A mutant inside a function is swapped into a forked copy of one pytest session, and meets the tests that reach its
line. A mutant in code that runs on import needs a session of its own. A test that fails without a mutant kills none.
"""

import argparse
import ctypes
import gc
import importlib
import importlib.machinery
import json
import multiprocessing
import os
import random
import resource
import signal
import sys
import time
import types
from collections import defaultdict
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import coverage
import hypothesis
import pytest
from _pytest.runner import runtestprotocol
from operators import mutants

TESTS = Path(__file__).resolve().parents[1]
KERNEL = TESTS.parent / "iuaproof" / "kernel"
OPTIONS = ["-qq", "--tb=no", "--assert=plain", "--continue-on-collection-errors", "--no-summary"]
OPTIONS += ["-pno:cacheprovider", "-pno:xdist", "-pno:hypothesispytest", "-pno:unraisableexception"]
LIBRARIES = ("sympy", "z3", "scipy.sparse", "scipy.special", "scipy.optimize", "lark", "flint", "msgspec")
RUNNING = multiprocessing.RawArray(ctypes.c_char, 2**16)  # the test that a child is in, which outlives a crash


def allow(seconds):
    signal.setitimer(signal.ITIMER_PROF, seconds)


def killer(work):
    """The test at which `work` reports a failure, crashes or hangs, in a process of its own. Else ""."""
    RUNNING.value = b"import"
    if child := os.fork():
        return RUNNING.value.decode() if os.waitpid(child, 0)[1] else ""
    try:
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        resource.setrlimit(resource.RLIMIT_AS, (4 * 2**30,) * 2)
        allow(20)
        signal.alarm(600)
        os._exit(bool(work()))
    finally:
        os._exit(1)


def fails(item):
    RUNNING.value = item.nodeid.encode()
    return any(report.failed for report in runtestprotocol(item, log=False, nextitem=None))


def code_within(code, function):
    first_line = min(node.lineno for node in (function, *function.decorator_list))
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            if (inner.co_name, inner.co_firstlineno) == (function.name, first_line):
                return inner
            if found := code_within(inner, function):
                return found
    return None


def caches():
    """The kernel's caches, which would hide a mutant. The grammar's is left, since it is slow to fill."""
    modules = [module for name, module in sys.modules.items() if name.startswith("iuaproof.kernel.")]
    return {
        x for module in modules for name, x in vars(module).items() if hasattr(x, "cache_clear") and name != "_parser"
    }


class Record:
    """Each mutant's killer, kept in a file, and what a run without mutants showed of the tests."""

    def __init__(self, path, budget):
        self.path, self.budget = path, budget
        self.killers = json.loads(path.read_text()) if path.exists() else {}
        self.seconds, self.reached = {}, {}  # test → CPU time; file → line → tests, with "" for the import

    def note(self, mutant, test):
        self.killers[mutant.name] = test
        self.path.write_text(json.dumps(self.killers, indent=0, ensure_ascii=False))

    def reaching(self, mutant):
        lines = range(mutant.old.lineno, mutant.old.end_lineno + 1)
        return {test for line in lines for test in self.reached[mutant.path].get(line, ())}

    def likeliest(self, mutant, tests):
        """The quickest tests that fit the budget, favouring the module's own and those that killed nearby."""
        scope = mutant.name.split(":")[0] + ":"
        nearby = {test for name, test in self.killers.items() if name.startswith(scope)}

        def cost(test):
            favour = (30 if test in nearby else 1) * (10 if mutant.path.stem in test.split("::")[0] else 1)
            return self.seconds[test] / favour, test

        chosen, spent = [], 0
        for test in sorted(tests & self.seconds.keys(), key=cost):
            if spent <= self.budget:
                chosen.append(test)
                spent += self.seconds[test]
        return chosen


class Session:
    """A pytest plugin that runs `self.work` on the collected tests, by name."""

    def pytest_collection(self):
        phases = [hypothesis.Phase.explicit, hypothesis.Phase.generate]  # a failure need not be shrunk
        hypothesis.settings.register_profile("mutation", hypothesis.settings(), phases=phases)
        hypothesis.settings.load_profile("mutation")

    def pytest_runtestloop(self, session):
        self.work({item.nodeid: item for item in session.items})
        return True


class InPlace(Session):
    """Times and traces the tests, then tries each mutant that lies inside a function."""

    def __init__(self, chosen, record):
        self.chosen, self.record = chosen, record
        self.tracer = coverage.Coverage(data_file=None, include=list({str(mutant.path) for mutant in chosen}))
        self.tracer.start()

    def pytest_collectreport(self, report):
        if report.failed:
            print(f"left out, since it cannot be collected: {report.nodeid}", file=sys.__stderr__)

    def trace(self, items):
        for test, item in items.items():
            self.tracer.switch_context(test)
            start = time.process_time()
            if self.any_fails([item]):
                print(f"left out, since it fails without a mutant: {test}")
            else:
                self.record.seconds[test] = time.process_time() - start
        self.tracer.stop()
        for path in {mutant.path for mutant in self.chosen}:
            self.record.reached[path] = self.tracer.get_data().contexts_by_lineno(str(path))

    def any_fails(self, items):
        for cache in self.caches:
            cache.cache_clear()
        return any(map(fails, items))

    def work(self, items):
        self.caches = caches()
        self.trace(items)
        functions, sound = defaultdict(list), set()
        for value in gc.get_objects():
            if type(value) is types.FunctionType:
                functions[value.__code__].append(value)
        functions = {(c.co_filename, c.co_firstlineno, c.co_name): found for c, found in functions.items()}
        gc.freeze()

        def run(mutant, tests):
            code = code_within(mutant.code(), mutant.function)
            for function in functions[code.co_filename, code.co_firstlineno, code.co_name]:
                function.__code__ = code
            allow(2 + 2 * sum(self.record.seconds[test] for test in tests))
            return self.any_fails(items[test] for test in tests)

        for mutant in (mutant for mutant in self.chosen if mutant.function):
            tests = self.record.likeliest(mutant, self.record.reaching(mutant))
            test = killer(lambda: run(mutant, tests))  # noqa: B023
            if test == "import" or mutant.function.name == "_parser":  # the swap failed, or a cache hid it
                mutant.function = None
                continue
            if test and test not in sound and killer(lambda: self.any_fails([items[test]])):  # noqa: B023
                raise SystemExit(f"{test} passes only once, or only after another test")
            sound.add(test)
            self.record.note(mutant, test)


class Only(Session):
    """Runs the given tests, up to the first failure."""

    def __init__(self, tests):
        self.tests = tests

    def pytest_collectreport(self, report):
        if report.failed:
            os._exit(1)

    def work(self, items):
        if any(fails(items[test]) for test in self.tests if test in items):
            os._exit(1)


def imported_anew(mutant, tests):
    """Whether a test fails once the package is imported again, mutated. Files are collected only when needed."""
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__file__", "")).startswith((str(KERNEL.parent), str(TESTS))) and name != "__main__":
            del sys.modules[name]
    loader, code = importlib.machinery.SourceFileLoader, mutant and mutant.code()
    original = loader.get_code
    loader.get_code = lambda self, name: code if code and self.path == str(mutant.path) else original(self, name)
    files = dict.fromkeys(test.split("::")[0] for test in tests)
    codes = (pytest.main([*OPTIONS, str(TESTS.parent / file)], plugins=[Only(tests)]) for file in files)
    return any(codes)


def try_all(chosen, tests, record):
    for library in LIBRARIES:
        importlib.import_module(library)
    pytest.main([*OPTIONS, *tests], plugins=[InPlace(chosen, record)])
    if not record.seconds:
        raise SystemExit("no test passes without a mutant")
    sound = set()
    for mutant in chosen:
        if record.killers.get(mutant.name) or (mutant.function and "" not in record.reaching(mutant)):
            continue
        users = {test for tests in record.reached[mutant.path].values() for test in tests}
        own = set() if mutant.function else record.reaching(mutant)  # as for the body of a lambda in a table
        order = record.likeliest(mutant, own - {""} or users - {""} or set(record.seconds))
        test = killer(lambda: imported_anew(mutant, order))  # noqa: B023
        control = [test] if test in order else order[:1]
        if test and test not in sound and killer(lambda: imported_anew(None, control)):  # noqa: B023
            raise SystemExit(f"{control[0]} fails when the package is imported again")
        sound.add(test)
        record.note(mutant, test)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a JSON file; the mutants that it records as killed are not rerun")
    parser.add_argument("files", nargs="*", help="paths within the kernel, such as axioms/grid.py (default: all)")
    parser.add_argument("--tests", nargs="+", default=[str(TESTS / "kernel"), str(TESTS / "proofs")])
    parser.add_argument("--sample", type=int, help="try only this many mutants, drawn at random")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--seconds", type=float, default=3, help="of tests for one mutant (default: 3)")
    args = parser.parse_args()
    sys.dont_write_bytecode = False  # some mutants import the package anew
    labels = args.files or [str(path.relative_to(KERNEL)) for path in sorted(KERNEL.rglob("*.py"))]
    every = [mutant for label in labels for mutant in mutants(KERNEL / label, label)]
    drawn = sorted(random.Random(args.seed).sample(range(len(every)), min(args.sample or len(every), len(every))))
    sample, record = [every[index] for index in drawn], Record(args.results, args.seconds)
    if chosen := [mutant for mutant in sample if not record.killers.get(mutant.name)]:
        try_all(chosen, args.tests, record)
    survivors = [mutant for mutant in sample if not record.killers.get(mutant.name)]
    for mutant in survivors:
        print(f"line {mutant.old.lineno}: {mutant.name}")
    print(f"{len(sample) - len(survivors)} of {len(sample)} mutants killed, out of {len(every)} in all")


if __name__ == "__main__":
    main()
