"""Printing results, errors and progress."""

import json
import math
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import click

import iuaproof

from .. import calls
from ..kernel import tasks
from ..kernel.errors import Invalid, LostWork

_OVERTIME = 1.5  # seconds past the time limit at which the process ends, whatever it is doing


def plain(text: str) -> str:
    """Users' text with control characters spelled out, so that it cannot steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def say(text: str, err: bool = False) -> None:
    """A reader that leaves early, as `head` does, changes neither the work nor the exit code."""
    try:
        click.echo(text, err=err)
    except OSError as error:
        with open(os.devnull, "wb") as nowhere:  # or Python would fail again when it flushes at exit
            os.dup2(nowhere.fileno(), (sys.stderr if err else sys.stdout).fileno())
        if not (err or isinstance(error, BrokenPipeError)):
            raise click.ClickException(f"cannot write to standard output: {error.strerror}") from error


def complain(reason: str, as_json: bool, aloud: bool = True, **fields: Any) -> int:
    if aloud:
        say(plain(f"invalid: {reason}"), err=True)
    if as_json:
        say(json.dumps({"verdict": "invalid", "reason": reason} | fields))
    return 2


def show(result: "iuaproof.Result", as_json: bool) -> int:
    """Print a result and return its exit code."""
    from ..api.results import EXIT_CODES

    # JSON has no infinity, so a number beyond the doubles is null.
    say(
        json.dumps(json.loads(json.dumps(result.json()), parse_constant=lambda _: None))
        if as_json
        else plain(str(result))
    )
    return EXIT_CODES[result.verdict]


@contextmanager
def _progress_bar() -> Iterator[None]:
    """One line on a terminal's standard error, once the work has taken a second."""
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}%|{bar:30}| {elapsed}"
    with tqdm(total=1, delay=1, leave=False, disable=None, bar_format=layout, miniters=0) as bar:

        def report(done: int, total: int, label: str) -> None:
            bar.desc, bar.total = label, max(total, done, 1)
            bar.update(done - bar.n)

        token = tasks.progress.set(report)
        try:
            yield
        finally:
            tasks.progress.reset(token)


@contextmanager
def _last_resort(as_json: bool) -> Iterator[None]:
    """Ends the process if it is stuck where no exception reaches it, as in reading a pipe that nobody writes to."""
    limit, finished, deciding = calls.in_force(), threading.Event(), threading.Lock()

    def watch() -> None:
        finished.wait(min(max(limit.end - time.monotonic(), 0) + _OVERTIME, threading.TIMEOUT_MAX))
        with deciding:
            if limit.passed and not finished.is_set():
                try:
                    verdict = {"verdict": "undecided", "reason": limit.reason}
                    say(json.dumps(verdict) if as_json else f"undecided: {limit.reason}")
                finally:
                    os._exit(3)

    if click.get_current_context().obj and limit.end < math.inf:  # `obj` is the `may_exit` of `run`
        threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        with deciding:
            finished.set()


@contextmanager
def working(as_json: bool) -> Iterator[None]:
    """Around work, and not around printing, which may wait for a reader."""
    with _last_resort(as_json), _progress_bar():
        yield


def respond(work: Callable[[], Any], as_json: bool, print_: Callable[[Any, bool], int] = show) -> int:
    """Run an API call with progress, print what comes of it, and return the exit code."""
    settings = click.get_current_context().meta
    try:
        with calls.limited(settings.get("time_limit")), ExitStack() as stack:
            with working(as_json):
                stack.enter_context(iuaproof.workers(**settings.get("workers", {})))
                result = work()
            return print_(result, as_json)
    except Invalid as error:
        return complain(str(error), as_json)
    except LostWork as error:
        return show(iuaproof.Result(verdict="undecided", reason=str(error)), as_json)
