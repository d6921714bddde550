"""`avoidlang trace`."""

from typing import Annotated

import typer

from avoidlang.cli import options
from avoidlang.cli.terminal import explain_compiling, show_diagnostics


def command(
    protocol: options.ProtocolName,
    group: Annotated[
        list[str] | None,
        typer.Option(metavar="LEVEL", help="A level, or FACTOR=LEVEL; by default each first one."),
    ] = None,
    subject: Annotated[int, typer.Option(min=1, metavar="N", help="Which subject of that group.")] = 1,
    phase: Annotated[str | None, typer.Option(metavar="NAME", help="The phase to start in.")] = None,
    session: Annotated[int | None, typer.Option(min=1, metavar="N", help="The session to start in.")] = None,
    trial: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Show just this trial of the session.")
    ] = None,
    steps: Annotated[int, typer.Option(min=1, metavar="N", help="The most steps to show.")] = 200,
    play: Annotated[
        bool, typer.Option("--play", help="Make the responses yourself, at the keyboard.")
    ] = False,
    seed: options.Seed = None,
    settings: options.Settings = None,
) -> None:
    """Follow one subject step by step, with the rule that fired at each."""
    loaded = options.open_protocol(protocol, seed=seed, settings=settings)
    show_diagnostics(loaded.notes)
    explain_compiling()
    from avoidlang.cli.tracing import show_trace
    from avoidlang.results.trace import Start

    show_trace(loaded, group or [], subject, Start(phase, session, trial), steps, play)
