from dataclasses import replace
from functools import partial
from typing import Any

import click

import iuaproof

from . import options
from .output import respond


@click.command("check", cls=options.Command)
@click.argument("certificates", metavar="CERT...", nargs=-1, required=True, type=options.FILE)
@click.option("--function", metavar="F", help="Reject a certificate for any other function.")
@options.domain
@click.option("--delta", metavar="D", help="Reject a certificate for any other δ.")
@click.option(
    "--network",
    metavar="NET.onnx",
    type=options.FILE,
    help="Reject unless this file is the certified network.",
)
@options.selection
@options.confirm
@options.as_json
def command(certificates: tuple[str, ...], as_json: bool, **arguments: Any) -> int:
    """Check certificates, and print what they prove.

    '-' is standard input. With several, the exit code is 0 only if all are proved.
    """

    def check(path: str) -> "iuaproof.CheckResult":
        return replace(iuaproof.check(options.source(path), **arguments), path=path)

    codes = [respond(partial(check, path), as_json) for path in certificates]
    return min(filter(None, codes), default=0)
