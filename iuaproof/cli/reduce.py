from typing import Any

import click

import iuaproof

from . import options
from .output import respond


@click.command("reduce", cls=options.Command)
@click.argument("formula", type=options.FILE)
@click.option("--delta", default="0.25", show_default=True, metavar="D", help="The gap is from 1/2 − δ to 1/2 + δ.")
@options.activation
@options.out
@options.precision
@options.confirm
@options.as_json
def command(formula: str, as_json: bool, **arguments: Any) -> int:
    """Turn a Boolean formula into a network whose range answers it.

    FORMULA is a DIMACS .cnf or .dnf file. The exit code is 0 on either side of the gap.
    """
    return respond(lambda: iuaproof.reduce(formula, **arguments), as_json)
