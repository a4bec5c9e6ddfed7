"""The work here would never end, or not for minutes; how soon it stops is for a benchmark to say."""

import itertools
import json
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from support import ROOT

import iuaproof
from iuaproof.api import check as checking
from iuaproof.api.public import returning
from iuaproof.cli import run
from iuaproof.cli.commands import program
from iuaproof.formats.files import write_bytes
from iuaproof.formats.folders import write_folder
from iuaproof.kernel import clauses
from iuaproof.present.results import Result

CERT = str(ROOT / "certificates" / "sine-relu.json")
PROBLEM = ["--domain", "x=0:1", "--delta", "0.5"]
ARGUMENTS = {
    "certify": ["x^2", *PROBLEM, "-o", "c.json"],
    "check": [CERT],
    "bounds": [CERT],
    "lemmas": ["4.2", "-o", "l.md"],
    "audit": [CERT, "-o", "a.md"],
    "report": [CERT, "-o", "r.md"],
    "export": [CERT, "-o", "n.onnx", "--smtlib", "s"],
    "verify": ["n.onnx", "--function", "x", *PROBLEM],
    "robust": ["p.csv", "--radius", "1", "-o", "c.json"],
    "reduce": ["f.cnf", "-o", "c.json"],
    "range": ["x^2", *PROBLEM, "-o", "c.json"],
}


@returning(Result)
def public(work):
    work()
    return Result(verdict="proved")


def forever(*_):
    while True:
        with suppress(Exception):  # as a search does at a dead end
            sum(range(100))


def out_of_time(result):
    return result.verdict == "undecided" and "time limit" in result.reason


@pytest.mark.parametrize("command", program.commands)
def test_every_command_is_undecided_past_its_limit_and_writes_nothing(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for style, start in (([], "undecided: "), (["--json"], '{"verdict": "undecided", "reason": "')):
        assert run([command, *ARGUMENTS[command], "--time-limit", "1e-6", *style]) == 3
        assert capsys.readouterr().out.startswith(f"{start}the time limit of 1e-06 s")
    assert list(tmp_path.iterdir()) == []


def test_a_limit_that_is_met_changes_nothing(tmp_path):
    for name, limit in (("a.json", None), ("b.json", 1e300)):
        assert iuaproof.certify("x^2", "x=0:1", 0.5, out=tmp_path / name, time_limit=limit)
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()
    assert public(int, time_limit=0.2)
    time.sleep(0.8)  # an alarm that was left set would go off here


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), "soon"])
def test_a_limit_is_a_positive_number(seconds):
    with pytest.raises(iuaproof.Invalid, match="positive number of seconds"):
        iuaproof.lemmas(time_limit=seconds)


def test_a_loop_is_stopped_in_any_thread_even_if_it_ignores_the_first_interruption():
    def stubborn():
        with suppress(BaseException):
            forever()
        forever()

    with ThreadPoolExecutor(1) as pool:
        assert out_of_time(pool.submit(public, stubborn, time_limit=0.05).result(60))
    assert public(int)


def test_an_inner_call_does_not_turn_the_outer_limit_into_a_result():
    results = []
    assert out_of_time(public(lambda: results.append(public(forever, time_limit=100)), time_limit=0.05))
    assert results == []
    assert public(lambda: results.append(public(forever, time_limit=0.05)), time_limit=100)
    assert out_of_time(results[0])


def test_waiting_for_another_thread_counts():
    started, release = threading.Event(), threading.Event()
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(public, lambda: (started.set(), release.wait(60)))
        started.wait(60)
        waited = iuaproof.check(CERT, time_limit=0.1)
        release.set()
    assert (out_of_time(waited), first.result().verdict) == (True, "proved")


def test_z3_is_stopped_and_its_silence_is_not_remembered():
    holes = range(13)
    pigeons = [[13 * pigeon + hole + 1 for hole in holes] for pigeon in range(14)]
    apart = [[-a[hole], -b[hole]] for a, b in itertools.combinations(pigeons, 2) for hole in holes]
    clauses.solve.cache_clear()
    assert out_of_time(iuaproof.reduce(pigeons + apart, time_limit=1))
    assert clauses.solve.cache_info().currsize == 0


@pytest.mark.parametrize("write", [lambda path: write_bytes(path, b"1"), lambda path: write_folder(path, {"a": b"1"})])
def test_either_nothing_is_written_or_everything(write, tmp_path):
    def pause():
        threading.Event().wait(0.6)  # nothing interrupts this

    assert out_of_time(public(lambda: (pause(), write(tmp_path / "late")), time_limit=0.3))
    assert public(lambda: (public(lambda: write(tmp_path / "a")), pause(), write(tmp_path / "b")), time_limit=0.3)
    assert sorted(os.listdir(tmp_path)) == ["a", "b"]


@pytest.mark.skipif(sys.platform != "linux", reason="the endless check reaches a worker only by fork")
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_several_files_share_one_limit(jobs, monkeypatch, capsys):
    monkeypatch.setattr(checking, "examine", forever)
    assert run(["check", "absent", CERT, CERT, "--time-limit", "1", "--jobs", jobs, "--json"]) == 2
    results = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert [(r["file"], "time limit" in r["reason"]) for r in results] == [("absent", False), *[(CERT, True)] * 2]


def test_a_pipe_that_nobody_writes_to_does_not_hold_the_command():
    command = [sys.executable, "-m", "iuaproof", "check", "-", "--time-limit", "0.1"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.wait(60) == 3
        assert process.stdout.read() == "undecided: the time limit of 0.1 s was reached\n"
