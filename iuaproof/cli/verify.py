from typing import Any

import click

import iuaproof

from . import options
from .output import respond


@click.command("verify", cls=options.Command)
@click.argument("network", metavar="NET.onnx", type=options.FILE)
@click.option("--function", required=True, metavar="F", help="A formula, or an .fpcore, .csv or .onnx file.")
@options.domain
@options.delta
@click.option("--effort", type=float, default=1, show_default=True, metavar="E", help="Search E times as long.")
@options.selection
@options.as_json
def command(as_json: bool, **arguments: Any) -> int:
    """Decide whether any network δ-interval approximates F.

    It is proved from a cover of all boxes, or refuted with one box. The domain names the inputs in order.
    """
    return respond(lambda: iuaproof.verify(**arguments), as_json)
