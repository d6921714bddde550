"""Finding and reading protocol files, on the disk and in the library."""

import io
import json
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from avoidlang.frontend.inputs import note_input
from avoidlang.protocol import limits
from avoidlang.shipped import LIBRARY
from avoidlang.syntax.diagnostics import InputError, did_you_mean, mistake
from avoidlang.syntax.source import Source, Span

SUFFIXES = (".yaml", ".yml")


@cache
def library() -> dict[str, Path]:
    """The library's protocols, under names such as `shuttle_box` and `radell2015/experiment1`."""
    return {
        path.relative_to(LIBRARY).with_suffix("").as_posix(): path for path in sorted(LIBRARY.rglob("*.yaml"))
    }


def find(name: str | os.PathLike[str]) -> Path:
    """A file, or else the library protocol of that name."""
    text = os.fspath(name)
    files = (path for path in spellings(Path(), text) if os.path.isfile(path))  # noqa: PTH113
    found = next(files, None) or in_library(text, library())
    if found is None:
        known = [*(path.name for path in Path().glob("*.yaml")), *library()]
        remedy = did_you_mean(text, known, "Check the path, or see the library with `avoidlang list`.")
        raise mistake(f"`{text}` is neither a protocol file nor a name in the library", None, remedy)
    return found


def read_source(path: Path) -> Source:
    note_input(path)
    try:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise mistake(f"cannot read `{path}`: {error.strerror}", None, "Check its permissions.") from None
    if len(data) > limits.FILE_BYTES:
        raise too_large(f"`{path}`", None)
    # JSON and YAML allow the same encodings, and tell them apart in the same way.
    text = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), errors="replace").read()
    source = Source(str(path), text)
    if (at := text.find("\ufffd")) >= 0:
        remedy = "Save the file as plain text, with the encoding UTF-8."
        raise mistake("this character is not UTF-8 text", Span(source, at, at + 1), remedy)
    return source


def too_large(what: str, span: Span | None) -> InputError:
    cause = f"{what} is larger than the limit of {limits.FILE_BYTES:,} bytes"
    return mistake(cause, span, "Use `like`, `sessions` and variables in place of copies.")


def spellings(folder: Path, name: str) -> list[Path]:
    return [folder / f"{name}{suffix}" for suffix in ("", *SUFFIXES)]


def in_library(name: str, protocols: dict[str, Path]) -> Path | None:
    wanted = name.removesuffix(".yaml")
    endings = [path for known, path in protocols.items() if known.endswith(f"/{wanted}")]
    return protocols.get(wanted) or (endings[0] if len(endings) == 1 else None)


@dataclass
class Disk:
    """The files in one folder, if any, and the library."""

    project: Path | None = None

    def library(self) -> dict[str, Path]:
        return library()

    def resolve(self, path: Path) -> Path:
        return Path(os.path.realpath(path))

    def allows(self, resolved: Path) -> bool:
        return any(home and resolved.is_relative_to(home) for home in (self.project, LIBRARY))

    def is_file(self, resolved: Path) -> bool:
        return os.path.isfile(resolved)  # noqa: PTH113

    def read(self, path: Path) -> Source:
        return read_source(path)


def project_folder(path: Path) -> Path:
    """The protocol's folder or, if it is inside them, the working folder or its git checkout."""
    folder = path.resolve().parent
    inside = [above for above in (folder, *folder.parents) if not Path.home().is_relative_to(above)]
    checkout = next((above for above in inside if (above / ".git").exists()), None)
    return checkout or (Path.cwd() if Path.cwd() in inside else folder)
