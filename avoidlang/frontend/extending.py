"""Following `extends`, through whatever way of reading files the front end is handed."""

import os
import re
import typing
from pathlib import Path

from avoidlang.frontend.files import SUFFIXES, in_library, spellings, too_large
from avoidlang.frontend.merging import extend
from avoidlang.frontend.shape_validation import validate_shape
from avoidlang.protocol import limits
from avoidlang.protocol.mistakes import Mistakes
from avoidlang.syntax.diagnostics import InputError, did_you_mean, mistake
from avoidlang.syntax.document import Mapping, Text, read_yaml
from avoidlang.syntax.indentation import cramped
from avoidlang.syntax.source import Source, Span

_OPENING = re.compile(r"""(?im)(\A[ {]*|^ {0,4})["']?avoidlang["']?[^\S\n]*:[^\S\n]*["']?\d""")


class Files(typing.Protocol):
    """All that the front end knows of files. `files.Disk` is the usual one."""

    def library(self) -> dict[str, Path]:
        """The protocols that can be extended by name, from anywhere."""

    def resolve(self, path: Path) -> Path:
        """The one path that a file has, however it is reached."""

    def allows(self, resolved: Path) -> bool:
        """Whether `extends` may look there."""

    def is_file(self, resolved: Path) -> bool: ...

    def read(self, path: Path) -> Source:
        """Raises `InputError` if it cannot."""


def read_document(source: Source, path: Path | None, files: Files, mistakes: Mistakes) -> Mapping:
    """A protocol's tree, with everything that it extends merged in. With no path it extends only the library."""
    if (size := len(source.text)) > limits.FILE_BYTES:
        raise too_large(f"`{source.name}`", None)
    chain = [_tree(source, mistakes)]
    seen = {files.resolve(path)} if path else set()
    while name := chain[-1].text("extends"):
        path = _find_base(name, path, files)
        remedy = "One of them must be written out in full."
        if files.resolve(path) in seen:
            raise mistake("these protocols extend each other", name.span, remedy)
        if len(chain) > limits.EXTENDS:
            raise mistake(f"these protocols are over {limits.EXTENDS} deep", name.span, remedy)
        seen.add(files.resolve(path))
        base = _read_base(name, path, files)
        size += len(base.text)
        if size > limits.FILE_BYTES:
            raise too_large("with what it extends, this protocol", name.span)
        chain.append(_tree(base, mistakes))
    document = Mapping(chain[0].span)
    for tree in reversed(chain):
        document = extend(document, tree, mistakes)
    return document


def _find_base(name: Text, child: Path | None, files: Files) -> Path:
    written = name.text.replace("\\", "/")
    # Before any look at the disk: on Windows, resolving `//host/share` would contact that host.
    if written.startswith("//") or len(written) > 1_000:
        raise mistake("this is not a path to a nearby protocol", name.span, "Give its path from this file.")
    if child and (found := _find_nearby(name, spellings(child.parent, written), child, files)):
        return found
    if found := in_library(written, files.library()):
        return found
    otherwise = "Give a `.yaml` file's path from this one, or a library name."
    remedy = did_you_mean(written, files.library(), otherwise)
    raise mistake(f"cannot find another protocol named `{name.text}`", name.span, remedy)


def _find_nearby(name: Text, candidates: list[Path], child: Path, files: Files) -> Path | None:
    for path in candidates:
        real = files.resolve(path)
        if not files.allows(real):
            remedy = "Copy it beside this protocol, or run avoidlang from a folder that holds both."
            raise mistake(f"`{name.text}` is outside this protocol's project folder", name.span, remedy)
        # A file named after the library protocol that it extends means that one, not itself.
        if real.suffix in SUFFIXES and files.is_file(real) and real != files.resolve(child):
            # Tidying `link/../x` may name another file than the one that has just been vetted.
            tidy = Path(os.path.normpath(path))
            return tidy if files.resolve(tidy) == real else real
    return None


def _read_base(name: Text, path: Path, files: Files) -> Source:
    """Messages quote their source, so nothing may be said of a file until it is known to be a protocol."""
    try:
        base = files.read(path)
    except InputError as error:
        if span := error.diagnostics[0].span:
            _require_protocol(name, span.source)
        raise
    _require_protocol(name, base)
    return base


def _require_protocol(name: Text, base: Source) -> None:
    if not _OPENING.search(base.text):
        remedy = "A protocol starts with the line `avoidlang: 1`."
        raise mistake(f"`{name.text}` is not a protocol", name.span, remedy) from None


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
        remedy = "This avoidlang reads version 1. Upgrade it, or write `avoidlang: 1`."
        raise mistake(cause, version.span, remedy)
    return validate_shape(node, mistakes)
