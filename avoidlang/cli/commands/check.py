"""`avoidlang check`."""

import json
from typing import Annotated

import typer

from avoidlang.cli import options
from avoidlang.loading.protocols import Checked
from avoidlang.report.wording import counted
from avoidlang.syntax.diagnostics import InputError


def command(
    protocols: Annotated[
        list[str], typer.Argument(metavar="PROTOCOL...", help="Protocol files, or names from the library.")
    ],
    settings: options.Settings = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the findings as JSON, for editors.")] = False,
) -> None:
    """Find the mistakes in a protocol without running it."""
    results = {name: _check(name, settings) for name in protocols}
    sound = all(checked.protocol for checked in results.values())
    if as_json:
        found = [
            {"protocol": name, **d.as_data()}
            for name, checked in results.items()
            for d in checked.diagnostics
        ]
        print(json.dumps({"ok": sound, "diagnostics": found}, indent=2))
    else:
        from avoidlang.cli.terminal import say, show_diagnostics

        for name, checked in results.items():
            show_diagnostics(checked.diagnostics)
            say(f"{name}: {_verdict(checked)}")
    if not sound:
        raise typer.Exit(2)


def _check(name: str, settings: list[str] | None) -> Checked:
    try:
        protocol = options.open_protocol(name, settings=settings)
    except InputError as error:
        return Checked(None, error.diagnostics)
    return Checked(protocol, protocol.notes)


def _verdict(checked: Checked) -> str:
    count = len(checked.diagnostics)
    if checked.protocol is None:
        return f"{counted(count, 'mistake')}."
    return f"no mistakes, {counted(count, 'note')}." if count else "no mistakes."
