"""`avoidlang new`."""

from typing import Annotated

import typer

from avoidlang.cli import options
from avoidlang.cli.terminal import say
from avoidlang.results.manifest import stored_folder
from avoidlang.sharing.new_protocol import STARTER, start
from avoidlang.syntax.diagnostics import mistake


def command(
    name: Annotated[str, typer.Argument(help="The name of the file to make.")],
    template: Annotated[
        str,
        typer.Option(
            "--from", metavar="PROTOCOL", help="The protocol to copy.", autocompletion=options.protocol_names
        ),
    ] = STARTER,
) -> None:
    """Start a protocol of your own, from one in the library."""
    if stored_folder(template):
        remedy = f"For their protocol, use `avoidlang bundle {template}`."
        raise mistake(f"`{template}` holds results", None, remedy)
    path = start(name, template)
    say(f"Made {path}. Edit it, then try `avoidlang run {path}`.")
