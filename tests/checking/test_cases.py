"""Each protocol under cases/ has what `check` says of it in the .txt beside it.

To write those files again, run this module as a script, and read the differences.
"""

from pathlib import Path

import pytest

from avoidlang.frontend.files import library, read_source
from avoidlang.loading.protocols import check
from avoidlang.syntax.source import Source

CASES = sorted((Path(__file__).parent / "cases").rglob("*.yaml"))


def checked(path):
    return check(Source(path.name, read_source(path).text), path)


def said(path):
    return "\n\n".join(map(str, checked(path).diagnostics)) + "\n"


@pytest.mark.parametrize("path", CASES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_the_message_is_the_one_beside_it(path):
    assert said(path) == path.with_suffix(".txt").read_text(encoding="utf-8")
    result = checked(path)
    assert result.diagnostics
    assert (result.protocol is not None) == (path.parent.name == "notes")


@pytest.mark.parametrize("name", library())
def test_the_library_has_no_mistakes(name):
    assert check(read_source(library()[name]), library()[name]).errors == ()


if __name__ == "__main__":
    for case in CASES:
        case.with_suffix(".txt").write_text(said(case), encoding="utf-8")
