"""Writing the report of a result."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from avoidlang.analysis.findings import Analyser
from avoidlang.report.export import FORMATS, export_figures
from avoidlang.report.page import Page
from avoidlang.report.run.contents import run_page
from avoidlang.report.run.digest import Digest
from avoidlang.results.manifest import MANIFEST, read_manifest
from avoidlang.results.result import Result
from avoidlang.results.store import open_result
from avoidlang.syntax.diagnostics import mistake, suggest

if TYPE_CHECKING:
    from avoidlang.analysis.fitting.fit import Fit
    from avoidlang.analysis.fitting.stored import StoredFit
    from avoidlang.analysis.power.tables import Power
    from avoidlang.analysis.sweeps.tables import Sweep

REPORT, FIGURES = "report.html", "figures"


def page_of(result: "Result | Sweep | Power | Fit | StoredFit") -> Page:
    if not isinstance(result, Result):
        from avoidlang.analysis.power.tables import Power
        from avoidlang.analysis.sweeps.tables import Sweep
        from avoidlang.report.power import power_page
        from avoidlang.report.sweep import sweep_page

        if isinstance(result, Power | Sweep):
            return power_page(result) if isinstance(result, Power) else sweep_page(result)
        from avoidlang.report.fit import fit_page

        return fit_page(result)
    analyser, digest = Analyser(result.protocol), Digest(result.protocol)
    for part in result.parts():
        analyser.add(part)
        digest.add(part)
    return run_page(digest, analyser.findings())


def write_page(page: Page, folder: Path, report: bool, formats: Sequence[str]) -> list[Path]:
    """Straight into a folder, which should be a draft."""
    figures = export_figures(page.figures, folder / FIGURES, formats)
    if not report:
        return figures
    (folder / REPORT).write_text(page.html(), encoding="utf-8", newline="\n")
    return [folder / REPORT, *figures]


def write_report(
    result: "Result | Sweep | Power | Fit | StoredFit",
    folder: str | os.PathLike[str],
    figures: Sequence[str] | str = (),
) -> list[Path]:
    """Write `report.html` in a folder, and each figure in `figures/` as any of `svg`, `pdf` and `png`."""
    folder, formats = Path(folder), read_formats(figures)
    page = page_of(result)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".incomplete-", dir=folder) as name:
            draft = Path(name)
            made = write_page(page, draft, True, formats)
            for parent in dict.fromkeys(path.parent.relative_to(draft) for path in made):
                (folder / parent).mkdir(exist_ok=True)
            return [path.replace(folder / path.relative_to(draft)) for path in made]
    except OSError as error:
        cause = f"cannot write the report to `{folder}`: {error.strerror or error}"
        raise mistake(cause, None, "Free some space, or use a folder that you may write to.") from None


def rebuild_report(folder: Path, figures: Sequence[str] = ()) -> list[Path]:
    """The new files are listed as the run's, so that `--overwrite` leaves no figure of an earlier run."""
    from avoidlang.analysis.fitting.stored import open_fit

    about = read_manifest(folder, ["run", "fit"])
    paths = write_report(
        open_fit(folder) if about.get("kind") == "fit" else open_result(folder), folder, figures
    )
    listed = about["files"] if isinstance(about.get("files"), list) else []
    files = sorted({*map(str, listed), *(path.relative_to(folder).as_posix() for path in paths)})
    if files != listed:
        with TemporaryDirectory(prefix=".incomplete-", dir=folder) as name:
            text = json.dumps(about | {"files": files}, indent=2, ensure_ascii=False) + "\n"
            Path(name, MANIFEST).write_text(text, encoding="utf-8", newline="\n")
            Path(name, MANIFEST).replace(folder / MANIFEST)
    return paths


def read_formats(written: Sequence[str] | str) -> list[str]:
    together = written if isinstance(written, str) else " ".join(written)
    formats = [word.lstrip(".") for word in together.casefold().replace(",", " ").split()]
    for kind in formats:
        if kind not in FORMATS:
            raise mistake(f"figures cannot be saved as `{kind}`", None, suggest(kind, FORMATS))
    return list(dict.fromkeys(formats))
