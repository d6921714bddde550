"""Finding and reading protocol files: the only I/O before the engine."""

import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from avoidlang.protocol import limits
from avoidlang.protocol.conforming import conform
from avoidlang.protocol.inputs import note_input
from avoidlang.protocol.merging import extend
from avoidlang.protocol.mistakes import Mistakes
from avoidlang.shipped import LIBRARY
from avoidlang.syntax.diagnostics import InputError, did_you_mean, mistake
from avoidlang.syntax.document import Mapping, Text, read_yaml
from avoidlang.syntax.layout import cramped
from avoidlang.syntax.source import Source, Span

SUFFIXES = (".yaml", ".yml")
_OPENING = re.compile(r"""(?im)(\A[ {]*|^ {0,4})["']?avoidlang["']?[^\S\n]*:[^\S\n]*["']?\d""")


@cache
def library() -> dict[str, Path]:
    """The library's protocols, under names such as `shuttle_box` and `radell2015/experiment1`."""
    return {
        path.relative_to(LIBRARY).with_suffix("").as_posix(): path for path in sorted(LIBRARY.rglob("*.yaml"))
    }


def find(name: str | os.PathLike[str]) -> Path:
    """A file, or else the library protocol of that name."""
    text = os.fspath(name)
    files = (path for path in _spellings(Path(), text) if os.path.isfile(path))  # noqa: PTH113
    found = next(files, None) or _in_library(text)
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
        raise _too_large(f"`{path}`", None)
    # JSON and YAML allow the same encodings, and tell them apart in the same way.
    text = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), errors="replace").read()
    source = Source(str(path), text)
    if (at := text.find("\ufffd")) >= 0:
        remedy = "Save the file as plain text, with the encoding UTF-8."
        raise mistake("this character is not UTF-8 text", Span(source, at, at + 1), remedy)
    return source


def _too_large(what: str, span: Span | None) -> InputError:
    cause = f"{what} is larger than the limit of {limits.FILE_BYTES:,} bytes"
    return mistake(cause, span, "Use `like`, `sessions` and variables in place of copies.")


def read_document(source: Source, path: Path | None, mistakes: Mistakes) -> Mapping:
    """A protocol's tree, with everything that it extends merged in. With no path it extends only the library."""
    if (size := len(source.text)) > limits.FILE_BYTES:
        raise _too_large(f"`{source.name}`", None)
    chain = [_tree(source, mistakes)]
    project, seen = path and _project(path), [path and path.resolve()]
    while name := chain[-1].text("extends"):
        path = _base(name, path, project)
        if path.resolve() in seen or len(seen) > limits.EXTENDS:
            cause = "extend each other" if path.resolve() in seen else f"are over {limits.EXTENDS} deep"
            raise mistake(f"these protocols {cause}", name.span, "One of them must be written out in full.")
        seen.append(path.resolve())
        base = _read_base(path, name)
        if (size := size + len(base.text)) > limits.FILE_BYTES:
            raise _too_large("with what it extends, this protocol", name.span)
        chain.append(_tree(base, mistakes))
    document = Mapping(chain[0].span)
    for tree in reversed(chain):
        document = extend(document, tree, mistakes)
    return document


def files_read(path: Path) -> list[Path]:
    """The file and those that it extends, as far as they can be followed."""
    paths, project = [path], _project(path)
    with suppress(InputError):
        while len(paths) <= limits.EXTENDS and (
            name := _tree(read_source(paths[-1]), Mistakes()).text("extends")
        ):
            paths.append(_base(name, paths[-1], project))
    return paths


def _read_base(path: Path, name: Text) -> Source:
    """Messages quote their source, so nothing may be said of a file until it is known to be a protocol."""
    try:
        base, failure = read_source(path), None
    except InputError as error:
        span = error.diagnostics[0].span
        if span is None:
            raise
        base, failure = span.source, error
    if not _OPENING.search(base.text):
        remedy = "A protocol starts with the line `avoidlang: 1`."
        raise mistake(f"`{name.text}` is not a protocol", name.span, remedy)
    if failure:
        raise failure
    return base


def _tree(source: Source, mistakes: Mistakes) -> Mapping:
    if source.text.startswith("{\\rtf"):
        remedy = "Save it as plain text. In TextEdit, that is Format, then Make Plain Text."
        raise mistake("this file was saved as rich text", Span(source, 0, 5), remedy)
    node, found = read_yaml(source)
    mistakes.report(*found)
    if not isinstance(node, Mapping):
        if problem := cramped(node.span):
            raise InputError(problem)
        cause = "this is not a protocol" if source.text.strip() else "this file is empty"
        raise mistake(cause, node.span, "Start from an example: see `avoidlang list` and `avoidlang new`.")
    version = node.text("avoidlang")
    if version and version.text not in ("1", "1.0"):
        cause = f"this protocol is for version `{version.text}` of the language"
        raise mistake(
            cause, version.span, "This avoidlang reads version 1. Upgrade it, or write `avoidlang: 1`."
        )
    return conform(node, mistakes)


def _spellings(folder: Path, name: str) -> Iterator[Path]:
    yield folder / name
    yield from (folder / f"{name}{suffix}" for suffix in SUFFIXES)


def _in_library(name: str) -> Path | None:
    wanted, protocols = name.removesuffix(".yaml"), library()
    endings = [path for known, path in protocols.items() if known.endswith(f"/{wanted}")]
    return protocols.get(wanted) or (endings[0] if len(endings) == 1 else None)


def _project(path: Path) -> Path:
    """The protocol's folder or, if it is inside them, the working folder or its git checkout."""
    folder = path.resolve().parent
    inside = [above for above in (folder, *folder.parents) if not Path.home().is_relative_to(above)]
    checkout = next((above for above in inside if (above / ".git").exists()), None)
    return checkout or (Path.cwd() if Path.cwd() in inside else folder)


def _base(name: Text, child: Path | None, project: Path | None) -> Path:
    written = name.text.replace("\\", "/")
    # Before any look at the disk: on Windows, resolving `//host/share` would contact that host.
    if written.startswith("//") or len(written) > 1_000:
        raise mistake("this is not a path to a nearby protocol", name.span, "Give its path from this file.")
    for path in _spellings(child.parent, written) if child and project else ():
        real = Path(os.path.realpath(path))
        if not any(home and real.is_relative_to(home) for home in (project, LIBRARY)):
            raise mistake(
                f"`{name.text}` is outside this protocol's project folder",
                name.span,
                "Copy it beside this protocol, or run avoidlang from a folder that holds both.",
            )
        # A file named after the library protocol that it extends means that one, not itself.
        if real.suffix in SUFFIXES and os.path.isfile(real) and not (child and real == child.resolve()):  # noqa: PTH113
            # Tidying `link/../x` may name another file than the one that has just been vetted.
            tidy = Path(os.path.normpath(path))
            return tidy if Path(os.path.realpath(tidy)) == real else real
    if found := _in_library(written):
        return found
    remedy = did_you_mean(written, library(), "Give a `.yaml` file's path from this one, or a library name.")
    raise mistake(f"cannot find another protocol named `{name.text}`", name.span, remedy)
