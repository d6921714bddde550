"""Writing results. They appear whole or not at all, and never at the cost of an input or a user's own file."""

import errno
import filecmp
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from avoidlang.results.ownership import Ledger, identity, read_json, read_ledger, require_no_input
from avoidlang.results.staging import MANIFEST, clear_abandoned, files_in, move, numbered, staging, swap
from avoidlang.results.write_errors import write_failure, writing
from avoidlang.syntax.diagnostics import InputError, mistake

# Whether earlier results may be replaced. A function is asked both before the work and after it.
Consent = bool | Callable[[], bool]


@dataclass
class Folder:
    """Write into `draft`. `path` is where the files are once the block has ended."""

    draft: Path
    path: Path
    copies: Path | None = None  # of earlier files that may have been edited, if any were replaced


@contextmanager
def new_folder(
    out: Path | None, name: str, overwrite: Consent = False, expected: Iterable[str] = ()
) -> Iterator[Folder]:
    """`out`, or by default the first free `results/NAME-001`. `overwrite` replaces earlier results.

    `expected` names the files to come, so that anything in their way is found before the work starts.
    """
    target = out or Path("results", name)
    what = f"the results to `{target}`"
    with writing(what):
        if out:
            _require_free(out, overwrite, [MANIFEST, *expected])
        with _made_if_used(out) if out else nullcontext(), staging(out or target.parent) as draft:
            folder = Folder(draft, target)
            yield folder
            new = files_in(draft)
            if not out:
                Ledger(target, {}).write(draft, new, ())
                folder.path = _move_to_numbered(draft, target)
                return
            try:
                _replace(folder, new, *_require_free(out, overwrite, new))
            except OSError as error:
                raise _rescue(folder, new, write_failure(what, error)) from None
            except InputError as refusal:
                raise _rescue(folder, new, refusal) from None


@contextmanager
def adding_to(
    out: str | os.PathLike[str], what: str, expected: Iterable[str] = (), result: str | None = None
) -> Iterator[Folder]:
    """The draft's files join those of the same result in a folder, or take the place of all of another's.

    `result` is their identity. By default it is that of the draft's manifest, or else the folder's.
    """
    out = Path(out)
    with writing(f"{what} to `{out}`"), _made_if_used(out), staging(out) as draft:
        read_ledger(out).require_replaceable(expected)
        folder = Folder(draft, out)
        yield folder
        new, ledger, about = files_in(draft), read_ledger(out), read_json(draft / MANIFEST)
        result = identity(about) if about else result or ledger.result
        others = [] if result == ledger.result else ledger.present()
        if others:
            _require_successor(draft, out, new, others)
        _replace(folder, new, replace(ledger, result=result), ledger.require_replaceable([*others, *new]))


def write_file(path: Path, text: str, overwrite: bool) -> None:
    """One file that the user has named."""
    with writing(f"`{path}`"):
        require_no_input([path])
        if path.exists() and not path.is_file():  # a device or a pipe
            path.write_bytes(text.encode())
            return
        if os.path.lexists(path) and not overwrite:
            raise mistake(f"`{path}` already exists", None, "Choose another name, or add `--overwrite`.")
        real = Path(os.path.realpath(path))
        real.parent.stat()  # a mistyped folder is not made
        if real.exists() and not os.access(real, os.W_OK):
            raise PermissionError(errno.EACCES, "it is read-only")
        with staging(real.parent) as draft:
            (draft / "file").write_bytes(text.encode())
            if overwrite and real.exists():
                shutil.copymode(real, draft / "file")
                (draft / "file").replace(real)
            else:
                move(draft / "file", real)


def _require_free(out: Path, consent: Consent, new: list[str]) -> tuple[Ledger, list[str]]:
    """The folder's ledger, and the files that must make way."""
    if out.exists() and not out.is_dir():
        raise mistake(f"`{out}` is a file", None, "Give `--out` a folder.")
    clear_abandoned(out)
    ledger, overwrite = read_ledger(out), consent() if callable(consent) else consent
    require_no_input(out / name for name in ledger.present())
    if not overwrite and MANIFEST in ledger.present():
        raise mistake(f"`{out}` holds earlier results", None, "Choose another folder, or add `--overwrite`.")
    if not overwrite and out.is_dir() and any(not path.name.startswith(".") for path in out.iterdir()):
        remedy = "Choose a new folder, or add `--overwrite` to put the results beside your files."
        raise mistake(f"`{out}` is not empty", None, remedy)
    return ledger, ledger.require_replaceable([*ledger.present(), *new])


def _require_successor(draft: Path, out: Path, new: list[str], others: list[str]) -> None:
    """Another result's files make way only for their like: a sweep for a sweep, or a report for a report."""
    if MANIFEST in others:
        kind = read_json(out / MANIFEST).get("kind", "run")
        if read_json(draft / MANIFEST).get("kind") != kind:
            cause = f"`{out}` holds the results of `avoidlang {kind}`, and this belongs to other results"
            raise mistake(cause, None, "Choose another folder.")
    elif not {Path(name).parts[0] for name in new} & {Path(name).parts[0] for name in others}:
        raise mistake(f"`{out}` holds `{others[0]}` of other results", None, "Choose another folder.")


def _replace(folder: Folder, new: list[str], ledger: Ledger, earlier: list[str]) -> None:
    draft, out = folder.draft, folder.path
    copies = numbered(out / "replaced")
    for name in earlier:
        unknown = None in ledger.entries(name)
        if unknown and not (name in new and filecmp.cmp(out / name, draft / name, shallow=False)):
            (draft / copies.name / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(out / name, draft / copies.name / name)
            folder.copies = copies
    swap(draft, [*earlier, *ledger.write(draft, new, earlier)])


def _rescue(folder: Folder, new: list[str], refusal: InputError) -> InputError:
    """Finished work that cannot go where it was meant to gets a folder of its own, which the refusal names."""
    try:
        if folder.copies:
            shutil.rmtree(folder.draft / folder.copies.name)
        Ledger(folder.path, {}).write(folder.draft, new, ())
        kept = _move_to_numbered(folder.draft, folder.path / "new")
    except OSError:
        return refusal
    (why,) = refusal.diagnostics
    return InputError(replace(why, remedy=f"{why.remedy} Meanwhile the new results are in `{kept}`."))


@contextmanager
def _made_if_used(out: Path) -> Iterator[None]:
    """A run that fails leaves no empty folder of its own making."""
    existed = out.exists()
    try:
        yield
    finally:
        if not existed:
            with suppress(OSError):
                out.rmdir()


def _move_to_numbered(draft: Path, stem: Path) -> Path:
    while True:
        try:
            move(draft, path := numbered(stem))
            return path
        except OSError:
            if not path.exists():  # otherwise another run has just taken the name
                raise
