from typing import Any

import click

import iuaproof

from . import options
from .output import respond


@click.command("certify", cls=options.FormulaCommand)
@click.argument("function")
@options.domain
@options.delta
@options.activation
@click.option(
    "--construction",
    type=options.choice("auto", "paper", "shallow", "compact"),
    default="auto",
    show_default=True,
    help="auto takes shallow while that is small, and otherwise the smallest it finds.",
)
@options.out
@options.selection
@options.precision
@options.max_neurons
@options.confirm
@options.workers
@options.as_json
def command(as_json: bool, **arguments: Any) -> int:
    """Build a network for FUNCTION, and its certificate.

    FUNCTION is a formula, or an .fpcore, .csv or .onnx file. Several outputs are separated by ';'.
    """
    return respond(lambda: iuaproof.certify(**arguments), as_json)
