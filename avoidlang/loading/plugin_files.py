"""Learners from a Python file that the user names. A protocol never can."""

import hashlib
import importlib
import os
import site
import sys
import sysconfig
import traceback
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from avoidlang.protocol.learners import Model, known_models, register
from avoidlang.syntax.diagnostics import mistake

# The users' own modules that plug-ins have imported, with each one's file and what it then held.
_IMPORTED: dict[str, tuple[Path, bytes | None]] = {}


def load_plugin(file: str | os.PathLike[str]) -> list[str]:
    """Run a Python file, and let protocols name each `Model` that it defines. Returns their names."""
    path = Path(file).resolve()
    name = f"avoidlang_plugin_{hashlib.sha256(os.fsencode(path)).hexdigest()[:16]}"
    spec = spec_from_file_location(name, path)
    if not (spec and spec.loader and path.is_file()):
        raise mistake(f"`{file}` is not a Python file", None, "Give the path of a learner's `.py` file.")
    # Loading it again takes up edits to the modules that it brought in, as well as to the file itself.
    if any(_source(own) != source for own, source in _IMPORTED.values()):
        _forget_imports()
    importlib.invalidate_caches()
    module = sys.modules[name] = module_from_spec(spec)
    before = set(sys.modules)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
        ]
        where = f"`{file}`, line {lines[-1]}," if lines else f"`{file}`"
        raise mistake(f"{where} raised {type(error).__name__}: {error}", None, "Mend the file.") from None
    finally:
        _note_imports(set(sys.modules) - before)
    known = known_models()
    models = [
        own for own in vars(module).values() if isinstance(own, Model) and known.get(own.name) is not own
    ]
    if not models:
        raise mistake(f"`{file}` defines no learner", None, "Give it a line such as `MINE = Model(…)`.")
    for model in models:
        if model.name in known and known[model.name].code != model.code:
            raise mistake(
                f"there is already a learner named `{model.name}`", None, f"Rename the one in `{file}`."
            )
        register(model)
    return [model.name for model in models]


def _note_imports(names: set[str]) -> None:
    installed = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    for name in names:
        file = Path(getattr(sys.modules[name], "__file__", None) or "")
        own = file.suffix == ".py" and not any(map(file.is_relative_to, installed))
        if own and not name.startswith("avoidlang."):
            _IMPORTED[name] = (file, _source(file))


def _forget_imports() -> None:
    for name in _IMPORTED:
        sys.modules.pop(name, None)
        # `from package import module` would otherwise still find it.
        package, _, module = name.rpartition(".")
        getattr(sys.modules.get(package), "__dict__", {}).pop(module, None)
    _IMPORTED.clear()


def _source(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except OSError:
        return None
