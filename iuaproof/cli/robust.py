from typing import Any

import click

import iuaproof

from . import options
from .output import respond


@click.command("robust", cls=options.Command)
@click.argument("points", metavar="POINTS.csv", type=options.FILE)
@click.option("--label", metavar="COLUMN", help="The column of class labels. With --function it may be left out.")
@click.option("--radius", required=True, metavar="R", help="Of the ℓ∞ ball around each point, in the features' units.")
@click.option("--features", metavar="A,B", help="The input columns.  [default: the domain's, or all numeric ones]")
@click.option("--classes", metavar="A,B", help="The label that each output stands for.  [default: in sorted order]")
@click.option(
    "--function",
    metavar="F",
    help="A classifier to agree with: one output, compared with 1/2, or one for each class, separated by ';'.",
)
@options.domain
@options.activation
@options.out
@options.selection
@options.precision
@options.max_neurons
@options.confirm
@options.workers
@options.as_json
def command(as_json: bool, **arguments: Any) -> int:
    """Build a classifier that is provably robust at labelled points.

    Interval propagation alone gives each point's label on its whole ball. If no classifier can do that, the two
    rows that conflict are named, with the radius below which one exists.
    """
    return respond(lambda: iuaproof.robust(**arguments), as_json)
