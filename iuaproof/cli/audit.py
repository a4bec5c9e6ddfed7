from typing import Any

import click

import iuaproof

from . import options
from .output import respond


@click.command("audit", cls=options.FormulaCommand)
@click.argument("subject", metavar="CERT|FUNCTION")
@options.domain
@click.option("--delta", metavar="D", help="A number, a fraction, or a share of f's range such as 1%.")
@click.option("--activation", metavar="A", help="As for certify.  [default: sigmoid]")
@click.option(
    "--construction",
    type=options.choice("auto", "paper", "shallow", "compact"),
    help="The default is paper with a parameter or a sweep, and otherwise auto.",
)
@click.option("--tau", metavar="T", help="τ, the height of a slice.")
@click.option("--epsilon", metavar="E", help="ε, the steps' margin; for paper also the grid's spacing.")
@click.option("--theta", metavar="H", help="θ, how far a step may be from 0 or 1.")
@click.option("--mu", metavar="M", help="μ, the steps' steepness.")
@click.option(
    "--sweep",
    multiple=True,
    metavar="NAME=VALUES",
    help="Once or twice: tau=0.1:1:10, mu=1:1e4:9:log, theta=0.01,0.1, delta=..., or activation[=relu,tanh].",
)
@click.option("--box", multiple=True, metavar="NAME=LO:HI", help="Test this box in place of a search.")
@click.option(
    "--max-neurons", type=int, default=50_000, show_default=True, help="Above this, answer from the parameters alone."
)
@click.option(
    "-o",
    "--out",
    metavar="FILE",
    type=options.FILE,
    help=".html, .md, .tex or .pdf; for a sweep also .csv, .png, .svg.",
)
@options.selection
@options.workers
@options.as_json
def command(subject: str, as_json: bool, **arguments: Any) -> int:
    """Show a proof's margins, or why it fails.

    Audits a certificate, or FUNCTION with some parameters set by hand and the rest derived. Where a side condition
    fails, it searches the network for a box that violates the claim.
    """
    return respond(lambda: iuaproof.audit(options.source(subject), **arguments), as_json)
