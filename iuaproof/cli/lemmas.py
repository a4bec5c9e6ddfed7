from typing import Any

import click

import iuaproof

from . import options
from .output import respond, show


@click.command("lemmas", cls=options.Command)
@click.argument("name", required=False)
@click.option(
    "--errata", is_flag=True, help="Recompute the counterexamples to the paper's text, and prove the repairs."
)
@click.option("-o", "--out", metavar="FILE", type=options.FILE, help="Also write .html, .md, .tex or .pdf.")
@options.as_json
def command(name: str | None, errata: bool, out: str | None, as_json: bool) -> int:
    """Prove the lemmas for symbolic parameters.

    With a NAME such as 4.8, print that lemma's statement. With --errata, NAME picks one erratum.
    """

    def print_(result: Any, as_json: bool) -> int:
        parts = result.errata if errata else result.lemmas
        return max(show(part, as_json) for part in (parts if parts and (name or as_json) else [result]))

    return respond(lambda: iuaproof.lemmas(name, errata=errata, out=out), as_json, print_)
