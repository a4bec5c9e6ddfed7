from typing import Any

import click

import iuaproof

from . import options
from .output import respond


@click.command("export", cls=options.Command)
@options.certificate
@click.option("-o", "--out", metavar="NET.onnx", type=options.FILE, help="Write the certified network.")
@click.option("--smtlib", metavar="DIR", type=options.FILE, help="Write each obligation as an SMT-LIB script.")
@click.option("--benchmark", metavar="DIR", type=options.FILE, help="Write a VNN-COMP folder with proved answers.")
@click.option(
    "--form",
    type=options.choice("auto", "dense", "gather"),
    default="auto",
    show_default=True,
    help="Every verifier reads dense; gather is linear in the network's size. auto takes dense up to 8 MB.",
)
@click.option("--count", type=int, default=20, show_default=True, help="How many properties a benchmark has.")
@click.option("--seed", type=int, default=0, show_default=True, help="Chooses a benchmark's properties.")
@options.as_json
def command(certificate: str, as_json: bool, **arguments: Any) -> int:
    """Write a certified network or its proof for other tools.

    The certificate is checked first. Each DIR must be new or empty.
    """
    return respond(lambda: iuaproof.export(options.source(certificate), **arguments), as_json)
