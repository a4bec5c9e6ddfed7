from typing import Any

import click

import iuaproof

from . import options
from .output import respond


@click.command("range", cls=options.FormulaCommand)
@click.argument("function")
@options.domain
@options.delta
@click.option(
    "--budget",
    type=int,
    default=400_000,
    show_default=True,
    metavar="CELLS",
    help="Past this many cells for an output, stop and give the bounds proved so far.",
)
@options.out
@options.selection
@options.confirm
@options.workers
@options.as_json
def command(as_json: bool, **arguments: Any) -> int:
    """Bound the range of FUNCTION to within δ, with a certificate.

    FUNCTION is a formula, an .fpcore, .csv or .onnx file, or a certificate, which stands for its network.
    """
    return respond(lambda: iuaproof.range(**arguments), as_json)
