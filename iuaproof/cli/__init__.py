"""The command line: arguments, progress and printing, over the public API."""

import gc
import io
import os
import sys
import traceback
import warnings
from importlib import import_module

import click

from .. import __version__
from .output import complain, plain, say

COMMANDS = (
    "certify",
    "check",
    "bounds",
    "lemmas",
    "audit",
    "report",
    "export",
    "verify",
    "robust",
    "reduce",
    "range",
)


class _Commands(click.Group):
    """Each command is `command` in the module of its name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f".{cmd_name}", __name__).command if cmd_name in COMMANDS else None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="iuaproof")
def iuaproof() -> None:
    """Build and check neural networks whose interval bounds are within δ of a function's range on every box.

    \b
    Example:
      iuaproof certify "sin(2*x)+1" --domain x=0:5 --delta 0.1 -o sine.json
      iuaproof check sine.json

    Exit codes: 0 proved, 1 refuted or rejected, 2 invalid input, 3 undecided, 70 a bug in iuaproof.
    """


def run(args: list[str], may_exit: bool = False) -> int:
    """Run a command line and return its exit code. With `may_exit`, the time limit may end the whole process."""
    try:
        return int(iuaproof.main(args, "iuaproof", standalone_mode=False, obj=may_exit) or 0)
    except click.ClickException as error:
        error.show(message := io.StringIO())
        say(plain(message.getvalue().rstrip()), err=True)
        if "--json" in args:
            complain(error.format_message(), as_json=True, aloud=False)
        return 2
    except (click.Abort, KeyboardInterrupt):
        say("interrupted", err=True)
        return 130
    except SystemExit as error:
        if args and error.code == 1:  # click met a closed pipe, as in printing --help; our 1 is a verdict
            return 141
        raise
    except Exception:
        say(traceback.format_exc(), err=True)
        say("This is a bug in iuaproof, and says nothing about the claim. Please report it.", err=True)
        return 70


def main() -> None:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # closed, as by 2>&-
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if not sys.warnoptions:  # libraries' warnings are for developers, who can ask for them with PYTHONWARNINGS
        warnings.simplefilter("ignore")
    # Our arrays are small, and threads that spin only slow the other processes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)  # a large check makes millions of objects, and next to no cycles
    sys.exit(run(sys.argv[1:], may_exit=True))
