"""Mutation testing of the kernel's source: python tests/mutation/source.py RESULTS.json [FILE ...]

FILE is a path within the kernel, such as rules/tree.py. Mutants that RESULTS.json records as killed are not run
again. Each mutant runs in a forked process, against the tests that reach its line, quickest first.
"""

import gc
import importlib
import importlib.machinery
import json
import os
import resource
import signal
import sys
import time
import types
from collections import defaultdict
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import coverage
import pytest
from _pytest.runner import runtestprotocol
from operators import mutants

TESTS = Path(__file__).resolve().parents[1]
KERNEL = TESTS.parent / "iuaproof" / "kernel"
OPTIONS = ["-q", "-x", "-p", "no:cacheprovider", "-p", "no:xdist", "-p", "no:hypothesispytest", "--assert=plain"]
TESTED_IN = {"elementary": "enclosure", "image": "enclosure", "function": "formula"}
TESTED_IN |= dict.fromkeys(("terms", "spans", "lemma", "gadgets"), "lemmas") | {"certificate": "rules"}
SECONDS = 3  # of tests for one mutant
AT_IMPORT = ("lemmas/", "spans.py")  # their functions run when the library is made


def fails(work):
    """Whether `work` reports a failure, crashes or hangs, in a process of its own."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] != 0
    try:
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        resource.setrlimit(resource.RLIMIT_AS, (6 * 2**30,) * 2)
        signal.setitimer(signal.ITIMER_PROF, 60)
        signal.alarm(600)
        os._exit(bool(work()))
    finally:
        os._exit(1)


def own_tests(mutant):
    stem = mutant.path.stem if mutant else "lemmas"
    stem = "lemmas" if mutant and mutant.path.parent.name == "lemmas" else TESTED_IN.get(stem, stem)
    return sorted((TESTS / "kernel").glob(f"test_{stem}*.py"))


def reimported(mutant):
    """For code that runs on import: import the package anew, mutated."""
    loader, code = importlib.machinery.SourceFileLoader, mutant and mutant.code()
    original = loader.get_code
    loader.get_code = lambda self, name: code if code and self.path == str(mutant.path) else original(self, name)
    # This one test kills most, and is quicker without pytest.
    sys.path += [str(TESTS / "helpers"), str(TESTS / "kernel")]
    importlib.import_module("test_released").test_their_obligations_are_the_whole_library()
    files = [*own_tests(mutant), TESTS / "kernel" / "test_released.py"]
    return any(pytest.main([*OPTIONS, str(path)]) for path in files)


def code_within(code, function):
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            if inner.co_name == function.name and inner.co_firstlineno == first_line(function):
                return inner
            if found := code_within(inner, function):
                return found
    return None


def first_line(function):
    return min(node.lineno for node in (function, *function.decorator_list))


def forget(*more):
    for module, name in (("formula", "parse"), ("activation", "squashable"), *more):
        getattr(importlib.import_module(f"iuaproof.kernel.{module}"), name).cache_clear()


class InPlace:
    """A pytest plugin for mutants inside functions: it swaps the function's code after the tests are loaded."""

    def __init__(self, chosen, record):
        self.chosen, self.record = chosen, record

    def pytest_runtestloop(self, session):
        items, seconds = session.items, {}
        tracer = coverage.Coverage(data_file=None, include=list({str(mutant.path) for mutant in self.chosen}))
        cached = any(mutant.path.stem in ("formula", "function", "activation") for mutant in self.chosen)
        forget(("formula", "_parser"))
        tracer.start()
        for index, item in enumerate(items):
            tracer.switch_context(str(index))
            start = time.process_time()
            if cached and any(word in item.nodeid for word in ("formula", "activation")):
                forget()
            if any(report.failed for report in runtestprotocol(item, log=False, nextitem=None)):
                raise SystemExit(f"{item.nodeid} fails without a mutant")
            seconds[index] = time.process_time() - start
        tracer.stop()
        functions = defaultdict(list)
        for value in gc.get_objects():
            if isinstance(value, types.FunctionType):
                functions[value.__code__.co_filename, value.__code__.co_firstlineno, value.__code__.co_name].append(
                    value
                )
        gc.freeze()
        reached = {path: tracer.get_data().contexts_by_lineno(str(path)) for path in {m.path for m in self.chosen}}

        def run(mutant):
            code = code_within(mutant.code(), mutant.function)
            for function in functions[code.co_filename, code.co_firstlineno, code.co_name]:
                function.__code__ = code
            if mutant.path.stem in ("formula", "function", "activation"):
                forget(("formula", "_parser"))
            lines = range(mutant.old.lineno, mutant.old.end_lineno + 1)
            tests = {int(test) for line in lines for test in reached[mutant.path].get(line, ()) if test}
            spent = 0
            own = own_tests(mutant)
            for index in sorted(tests, key=lambda i: seconds[i] / (20 if items[i].path in own else 1)):
                if any(report.failed for report in runtestprotocol(items[index], log=False, nextitem=None)):
                    return True
                if (spent := spent + seconds[index]) > SECONDS:
                    break
            return False

        for mutant in self.chosen:
            self.record(mutant, fails(lambda: run(mutant)))  # noqa: B023
        return True


def main(results_path, *files):
    sys.dont_write_bytecode = False  # each mutant imports the package anew
    results = json.loads(Path(results_path).read_text()) if Path(results_path).exists() else {}
    labels = files or [str(path.relative_to(KERNEL)) for path in sorted(KERNEL.rglob("*.py"))]
    every = [mutant for label in labels for mutant in mutants(KERNEL / label, label)]
    chosen = [mutant for mutant in every if not results.get(mutant.name)]

    def record(mutant, killed):
        results[mutant.name] = killed
        Path(results_path).write_text(json.dumps(results, indent=0))

    for library in (
        "sympy",
        "z3",
        "scipy.sparse",
        "scipy.special",
        "scipy.optimize",
        "hypothesis",
        "lark",
        "flint",
        "msgspec",
    ):
        importlib.import_module(library)
    inside = [m for m in chosen if m.function and not m.name.startswith(AT_IMPORT)]
    if fails(lambda: reimported(None)):
        raise SystemExit("the tests fail without a mutant")
    for mutant in (m for m in chosen if not m.function or m.name.startswith(AT_IMPORT)):
        record(mutant, fails(lambda: reimported(mutant)))  # noqa: B023
    if inside:
        code = pytest.main([*OPTIONS, str(TESTS / "kernel")], plugins=[InPlace(inside, record)])
        if code != pytest.ExitCode.OK:
            raise SystemExit(code)
    survivors = [mutant for mutant in every if not results.get(mutant.name)]
    for mutant in survivors:
        print(f"line {mutant.old.lineno}: {mutant.name}")
    print(f"{len(every) - len(survivors)} of {len(every)} mutants killed")


if __name__ == "__main__":
    main(*sys.argv[1:])
