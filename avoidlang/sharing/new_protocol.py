"""The text of a new protocol: a copy of one from the library, which editors can complete."""

import os
import re
from pathlib import Path

from avoidlang.frontend.files import find, library, read_source
from avoidlang.frontend.inputs import recording_inputs
from avoidlang.loading.protocols import check
from avoidlang.sharing.bundle import bundle
from avoidlang.sharing.schema import FILE_NAME, schema_text
from avoidlang.syntax.diagnostics import mistake

STARTER = "starter"
# Windows takes these for devices, whatever follows a dot, and `a:b` for a hidden part of the file `a`.
_NOT_ON_WINDOWS = re.compile(r'(?i)^(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[1-9¹²³]) *(\.|$)|[<>:"|?*]')


def start(name: str, template: str = STARTER) -> Path:
    """Write NAME.yaml, and the schema beside it."""
    path = Path(name if name.endswith((".yaml", ".yml")) else f"{name}.yaml")
    if _NOT_ON_WINDOWS.search(path.name):
        raise mistake(f"no file can be named `{path.name}` on Windows", None, "Choose another name.")
    original = library().get(template) or find(template)
    with recording_inputs() as read:
        source = read_source(original)
        checked = check(source, original)
    # What it extends would not be beside the copy, and is what the author will want to edit.
    text = bundle(checked.require(), presets=False) if len(read) > 1 else source.text
    text = re.sub(r"\A# yaml-language-server:.*\n", "", text)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not os.path.lexists(path) and not os.path.lexists(schema := path.with_name(FILE_NAME)):
            _create(schema, schema_text())
        _create(path, f"# yaml-language-server: $schema={FILE_NAME}\n{text}")
    except FileExistsError:
        raise mistake(f"`{path}` already exists", None, "Choose another name.") from None
    except OSError as error:
        raise mistake(f"cannot write `{path}`: {error.strerror}", None, "Choose another folder.") from None
    return path


def _create(path: Path, text: str) -> None:
    """Part of a file would block the next try, so a failure leaves none."""
    file = path.open("x", encoding="utf-8")
    try:
        with file:
            file.write(text)
    except BaseException:
        path.unlink()
        raise
