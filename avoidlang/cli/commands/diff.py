"""`avoidlang diff`."""

from difflib import SequenceMatcher
from typing import Annotated

import typer

from avoidlang.cli import options
from avoidlang.cli.terminal import out, say
from avoidlang.sharing.diff import differences


def command(
    first: Annotated[
        str, typer.Argument(help="A protocol, or a run's folder.", autocompletion=options.protocol_names)
    ],
    second: Annotated[str, typer.Argument(help="Another.", autocompletion=options.protocol_names)],
) -> None:
    """Say what differs in meaning between two protocols."""
    found = differences(options.open_protocol(first), options.open_protocol(second))
    if not found:
        out.print("They mean the same.")
        return
    say(f"- {first}", "red")
    say(f"+ {second}", "green")
    for difference in found:
        out.print()
        say(difference.place, "bold")
        old, new = ((text or "").splitlines() for text in (difference.first, difference.second))
        for change, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
            sign, style = (" ", "dim") if change == "equal" else ("-", "red")
            for line in old[old_start:old_end]:
                say(f"  {sign} {line}", style)
            for line in new[new_start:new_end] if change != "equal" else ():
                say(f"  + {line}", "green")
