"""`avoidlang run --watch`: run again whenever the protocol, or anything that it extends, is saved."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from string import Template

from avoidlang.cli.one_run import run_protocol
from avoidlang.cli.options import Wanted
from avoidlang.cli.terminal import out, say, show_diagnostics
from avoidlang.frontend.inputs import Stamps, note_input, recording_inputs, stamps
from avoidlang.protocol.model import Protocol
from avoidlang.report.api import REPORT
from avoidlang.results.folder import adding_to
from avoidlang.results.ownership import read_ledger
from avoidlang.results.write_errors import writing
from avoidlang.syntax.diagnostics import InputError, printable

_PAUSE = 0.05
_LIVE, _STAMP = "live.html", "live.js"
# A page from a file may not fetch another, but it may load a script. So this frame polls one that holds a stamp.
# The report is asked to reload itself, which keeps the reader's place in it.
_FRAME = Template("""<!DOCTYPE html><meta charset="utf-8"><title>avoidlang</title>
<iframe src="$report" style="position:fixed;inset:0;width:100%;height:100%;border:0"></iframe>
<script>
let seen = $now;
function stamp(now) {
  if (now !== seen) frames[0].postMessage("reload", "*");
  seen = now;
}
setInterval(() => {
  const script = document.createElement("script");
  script.src = "$stamp?" + Date.now();
  script.onload = script.onerror = () => script.remove();
  document.head.append(script);
}, 250);
</script>
""")


def watch(path: Path, load: Callable[[], Protocol], wanted: Wanted) -> None:
    """Each rerun replaces the one before. If other results have taken its place, it goes to a new folder."""
    made: Path | None = None
    if wanted.folder and wanted.overwrite:
        wanted = replace(wanted, overwrite=_same_results(wanted.folder))
    try:
        while True:
            if out.is_terminal:
                out.clear()
            try:
                with recording_inputs() as seen:
                    note_input(path)  # it may be missing for now
                    protocol = load()
                show_diagnostics(protocol.notes)
                if _taken(wanted):
                    out.print(printable(f"{wanted.folder} now holds other results, which are left alone."))
                    wanted = replace(wanted, folder=None, overwrite=False)
                made = run_protocol(protocol, wanted)
                wanted = replace(wanted, folder=made, overwrite=_same_results(made))
                if wanted.report:
                    _refresh(made)
            except InputError as error:
                show_diagnostics(error.diagnostics)
            say(f"Watching {path}. Ctrl-C stops.", style="dim")
            _wait_for_save(seen)
    except KeyboardInterrupt:
        if made and made == wanted.folder and wanted.report and not _taken(wanted):
            with suppress(OSError):
                for name in filter(read_ledger(made).is_unchanged, (_LIVE, _STAMP)):
                    (made / name).unlink()


def _same_results(folder: Path) -> Callable[[], bool]:
    """A test that the folder holds no results but those in it now.

    Another run may give the same bytes, so it goes by the tables' times.
    """

    def tables() -> set[tuple[Path, object]]:
        with writing(f"the results to `{folder}`"):
            paths = [folder / name for name in read_ledger(folder).present()]
        return set(stamps(path for path in paths if path.suffix in (".csv", ".parquet")).items())

    before = tables()
    return lambda: bool(before & tables()) or not read_ledger(folder).present()


def _taken(wanted: Wanted) -> bool:
    return callable(wanted.overwrite) and not wanted.overwrite()


def _refresh(folder: Path) -> None:
    now = time.time()
    with adding_to(folder, "the live page") as written:
        frame = _FRAME.substitute(report=REPORT, stamp=_STAMP, now=now)
        (written.draft / _LIVE).write_text(frame, encoding="utf-8")
        (written.draft / _STAMP).write_text(f"stamp({now});\n", encoding="utf-8")
    say(f"Or open {folder / _LIVE}, which refreshes itself.")


def _wait_for_save(seen: Stamps) -> None:
    """Until the files have changed and are still again: some editors save in several moves."""
    before = seen
    while (now := stamps(seen)) == seen or now != before:
        before = now
        time.sleep(_PAUSE)
