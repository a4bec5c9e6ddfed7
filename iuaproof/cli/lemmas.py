import click

import iuaproof

from . import options
from .output import respond, show


@click.command("lemmas")
@click.argument("name", required=False)
@options.as_json
def command(name: str | None, as_json: bool) -> int:
    """Prove the lemmas for symbolic parameters.

    With a NAME such as 4.8, print that lemma's statement.
    """

    def print_(result: "iuaproof.LemmasResult", as_json: bool) -> int:
        return max(show(part, as_json) for part in (result.lemmas if name or as_json else [result]))

    return respond(lambda: iuaproof.lemmas(name), as_json, print_)
