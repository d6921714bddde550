"""Which files in a folder are ours, as we wrote them. No other file is ever replaced or removed."""

import hashlib
import html
import json
import os
import re
import unicodedata
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from avoidlang.frontend.inputs import inputs_among
from avoidlang.results.staging import MANIFEST, is_inside
from avoidlang.syntax.diagnostics import listing, mistake

# The ledger is kept in the manifest, under these keys. A folder with none gets a hidden file for it.
_KEYS, _HIDDEN = ("files", "files_sha256"), ".avoidlang-files.json"
# A stranger's list may name anything.
_OUR_NAME = re.compile(r"(figures/)?\w[\w.-]*")
# The first release wrote these without listing them. Each is known by something that it holds.
_UNLISTED = {
    "report.html": b"<footer>Made by avoidlang 0.1.0.</footer>",
    "live.html": b"<title>avoidlang</title>",
    "live.js": b"stamp(1",
}
_FIGURE = re.compile(r'<figure data-name="([^"]*)"')


@dataclass(frozen=True)
class Ledger:
    """Our files in a folder, each with its SHA-256. The first release kept none for most: those have None."""

    folder: Path
    digests: dict[str, str | None]
    result: str | None = None  # the identity of the one result that they all belong to

    def present(self) -> list[str]:
        return [name for name in self.digests if os.path.lexists(self.folder / name)]

    def entries(self, name: str) -> list[str | None]:
        """Windows and macOS take names that differ in case for the same."""
        return [digest for known, digest in self.digests.items() if _folded(known) == _folded(name)]

    def is_unchanged(self, name: str) -> bool:
        path = self.folder / name
        return _is_plain_file(path) and _fingerprint(path) in self.entries(name)

    def require_replaceable(self, names: Iterable[str]) -> list[str]:
        """Those of the names that are taken. Refuses unless each is ours to replace, and can be moved."""
        names = list(dict.fromkeys(names))
        for inner in {(self.folder / name).parent for name in names} - {self.folder}:
            if os.path.lexists(inner) and (inner.is_symlink() or not inner.is_dir()):
                raise mistake(
                    f"`{inner}` is in the way of the folder of that name", None, "Rename or move it."
                )
        taken = [name for name in names if os.path.lexists(self.folder / name)]
        require_no_input(self.folder / name for name in taken)
        theirs = [name for name in taken if not (self.entries(name) and _is_plain_file(self.folder / name))]
        self._refuse(theirs, "which avoidlang has no record of writing")
        for name in taken:
            # This changes nothing, and fails on Windows if another program has the file open.
            (self.folder / name).rename(self.folder / name)
        edited = [name for name in taken if None not in self.entries(name) and not self.is_unchanged(name)]
        self._refuse(edited, "edited since avoidlang wrote there")
        return taken

    def write(self, draft: Path, new: Sequence[str], replaced: Sequence[str]) -> list[str]:
        """Add the ledger that will be true once the draft has moved in. Returns the files that it supersedes."""
        gone = set(map(_folded, replaced))
        digests = {name: self.digests[name] for name in self.present() if _folded(name) not in gone}
        digests |= {name: _fingerprint(draft / name) for name in new}
        holder = MANIFEST if MANIFEST in digests else _HIDDEN
        about = read_json((draft if holder in new else self.folder) / holder)
        if holder == _HIDDEN:
            about["result"] = self.result
        listed = (sorted(digests.keys() - {MANIFEST}), digests)
        write_json(about | dict(zip(_KEYS, listed, strict=True)), draft / holder)
        return [holder, _HIDDEN]

    def _refuse(self, names: list[str], why: str) -> None:
        if names:
            cause = f"this would replace {listing(str(self.folder / name) for name in names)}, {why}"
            remedy = f"Rename or move {'them' if names[1:] else 'it'}, or choose another folder."
            raise mistake(cause, None, remedy)


def identity(about: Mapping[str, Any]) -> str:
    """What tells one result from another, given its manifest. A run follows from its protocol alone."""
    kind = about.get("kind", "run")
    facts = [kind, about["protocol"], None if kind == "run" else about.get("tables")]
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()


def read_ledger(folder: Path) -> Ledger:
    about, hidden, digests = read_json(folder / MANIFEST), read_json(folder / _HIDDEN), dict[str, Any]()
    with suppress(TypeError, ValueError):
        digests |= hidden.get("files_sha256", {})
        if "protocol" in about:
            digests |= dict.fromkeys([MANIFEST, *about.get("files", ())])
            digests |= about.get("files_sha256") or about.get("tables", {})
    digests = dict.fromkeys(_unlisted(folder, digests)) | digests
    names = (name for name in digests if _OUR_NAME.fullmatch(str(name)) and is_inside(folder / name, folder))
    result = identity(about) if "protocol" in about else hidden.get("result")
    return Ledger(folder, {name: digests[name] for name in names}, result)


def _unlisted(folder: Path, listed: Container[str]) -> Iterator[str]:
    """The first release's pages, and the saved figures that they show."""
    for name, mark in _UNLISTED.items():
        with suppress(OSError):
            path = folder / name
            if name not in listed and _is_plain_file(path) and mark in (page := path.read_bytes()):
                yield name
                for number, figure in enumerate(_FIGURE.findall(page.decode(errors="replace")), 1):
                    stem = re.sub(r"\W+", "-", html.unescape(figure))[:80]
                    yield from (f"figures/{number:02}-{stem}.{kind}" for kind in ("svg", "pdf", "png"))


def require_no_input(paths: Iterable[Path]) -> None:
    if found := inputs_among(paths):
        cause = f"this would replace {listing(map(str, found))}, which this same command reads"
        raise mistake(cause, None, "Give `--out` another name.")


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_json(path: Path) -> dict[str, Any]:
    """Empty if the file is missing or damaged."""
    with suppress(ValueError, RecursionError):
        if path.is_file() and isinstance(found := json.loads(path.read_text(encoding="utf-8-sig")), dict):
            return found
    return {}


def write_json(content: dict[str, Any], path: Path) -> None:
    text = json.dumps(content, indent=2, ensure_ascii=False) + "\n"
    # A file name that is not UTF-8 becomes an escape, which JSON reads back.
    path.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")


def _fingerprint(path: Path) -> str:
    """The manifest cannot hold its own hash, so it holds that of all but the ledger."""
    if path.name != MANIFEST:
        return digest_of(path)
    about = {key: value for key, value in read_json(path).items() if key not in _KEYS}
    return hashlib.sha256(json.dumps(about).encode()).hexdigest()


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
