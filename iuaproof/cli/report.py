from typing import Any

import click

import iuaproof

from . import options
from .output import respond


@click.command("report", cls=options.Command)
@options.certificate
@click.option("-o", "--out", required=True, metavar="FILE", type=options.FILE, help="A .html, .md, .tex or .pdf file.")
@click.option("--title", metavar="TEXT", help="The document's title.")
@click.option("--pictures/--no-pictures", default=True, help="Plot the function and the network (the default).")
@options.confirm
@options.as_json
def command(certificate: str, as_json: bool, **arguments: Any) -> int:
    """Check a certificate and write it up as a proof document.

    A certificate that fails gets a document too, and the exit code is the check's. '-' is standard input.
    """
    return respond(lambda: iuaproof.report(options.source(certificate), **arguments), as_json)
