import click

import iuaproof

from . import options
from .output import respond


@click.command("bounds", cls=options.Command)
@options.certificate
@click.option(
    "--box",
    multiple=True,
    metavar="NAME=LO:HI",
    help="Or NAME=VALUE. Repeated or comma-separated. A variable left out keeps its whole side.",
)
@options.as_json
def command(certificate: str, box: tuple[str, ...], as_json: bool) -> int:
    """Enclose f on a box, through a certified network."""
    return respond(lambda: iuaproof.bounds(options.source(certificate), box), as_json)
