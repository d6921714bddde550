"""Why a file could not be written, and what will help."""

import errno
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from avoidlang.results.staging import PREFIX
from avoidlang.syntax.diagnostics import InputError, mistake

_IN_USE = (32, 33)  # Windows's sharing and lock violations
_REMEDIES = {
    errno.ENOSPC: "Free some space, or choose a place on another disk.",
    errno.EDQUOT: "Your share of this disk is used up. Free some space, or choose a place on another disk.",
    errno.EFBIG: "This disk cannot hold so large a file. Choose a place on another disk.",
    errno.EROFS: "This disk is read-only. Choose a place on another disk.",
    errno.ENAMETOOLONG: "Choose a shorter name, or a place with a shorter path.",
    errno.ENOENT: "Check that its folder exists, and that the drive is connected.",
    **dict.fromkeys([errno.EINVAL, errno.EILSEQ], "Choose a plainer name, of letters and digits."),
    **dict.fromkeys(
        [errno.ENOTDIR, errno.EEXIST], "A file has the name of a folder here. Choose another place."
    ),
    errno.EISDIR: "That is a folder. Give the name of a file.",
    **dict.fromkeys(
        [errno.EACCES, errno.EPERM],
        "The place is read-only, or you have no permission there. Change that, or choose another place.",
    ),
}


def write_failure(what: str, error: OSError) -> InputError:
    """`what` follows "cannot write"."""
    named = (Path(name) for name in (error.filename, error.filename2) if isinstance(name, str | Path))
    file = next((path for path in named if _is_visible_file(path)), None)
    if file and getattr(error, "winerror", None) in _IN_USE:
        cause = f"cannot write {what}: `{file}` is open in another program"
        return mistake(cause, None, f"Close `{file.name}` there, and try again.")
    remedy = _REMEDIES.get(error.errno or 0, "Check that the drive is connected, or choose another place.")
    # Windows also reports a file that is in use as plain lack of permission.
    if file and isinstance(error, PermissionError) and sys.platform == "win32":
        remedy = f"Close `{file.name}` if another program has it open. If not, check that you may change it."
    where = f" (`{file}`)" if file else ""
    return mistake(f"cannot write {what}: {error.strerror or error}{where}", None, remedy)


def _is_visible_file(path: Path) -> bool:
    return os.path.isfile(path) and not any(part.startswith(PREFIX) for part in path.parts)  # noqa: PTH113


@contextmanager
def as_system_errors() -> Iterator[None]:
    """polars gives the system's error only as words, such as `No space left on device (os error 28)`."""
    try:
        yield
    except Exception as error:
        if found := re.search(r"([^:]+) \(os error (\d+)\)", str(error)):
            # Windows works the first argument out from the last, which other systems ignore.
            raise OSError(int(found[2]), found[1].strip(), None, int(found[2])) from None
        raise


@contextmanager
def writing(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise write_failure(what, error) from None
