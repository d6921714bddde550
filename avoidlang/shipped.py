"""Where the grammar, the protocol library and the user's cache are."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries both folders inside the package; a checkout has them beside it.
_HOME = _PACKAGE if (_PACKAGE / "grammar").is_dir() else _PACKAGE.parent

GRAMMAR = _HOME / "grammar"
LIBRARY = _HOME / "protocols"


def user_cache() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
    return Path(os.environ.get("AVOIDLANG_CACHE") or Path(home, "avoidlang"))
