"""`avoidlang list`."""

from collections import Counter
from pathlib import Path

from rich.padding import Padding
from rich.table import Table

from avoidlang.cli.terminal import out
from avoidlang.frontend.files import library, read_source
from avoidlang.syntax.document import Mapping, read_yaml


def command() -> None:
    """Show the protocols in the library, by topic."""
    protocols = library()
    uses = Counter(name.rpartition("/")[2] for name in protocols)
    topics: dict[str, Table] = {}
    for name, path in protocols.items():
        topic, _, short = name.rpartition("/")
        table = topics.setdefault(topic, Table.grid(padding=(0, 2)))
        table.add_row(short if uses[short] == 1 else name, _title(path))
    # Papers, whose topics end in a year, come after the paradigms.
    for topic in sorted(topics, key=lambda topic: (topic[-1:].isdigit(), topic)):
        topics[topic].columns[0].no_wrap = True
        out.print(topic or "examples", style="bold")
        out.print(Padding.indent(topics[topic], 2), "")
    out.print("Run one with `avoidlang run NAME`, or copy it with `avoidlang new MY_NAME --from NAME`.")


def _title(path: Path) -> str:
    document = read_yaml(read_source(path))[0]
    title = document.text("title") if isinstance(document, Mapping) else None
    return title.text if title else ""
