"""Every YAML example in the README and the docs is checked and run.

An example with the line `avoidlang: 1` is a whole protocol, and later ones can extend it if it opens with its
name in a comment. Any other is laid over the last whole protocol above it that extends nothing, or over
`shuttle_box` if the page has none. One that follows the line `<!-- refused -->` must be refused.
"""

import re
import textwrap
from pathlib import Path

import pytest

import avoidlang
from avoidlang.frontend.files import find
from avoidlang.syntax.diagnostics import InputError

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^( *<!-- refused -->\n+)? *```ya?ml\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


def examples(page):
    """Each example's line, the files that it needs with itself as `example.yaml`, and whether it is refused."""
    text = page.read_text(encoding="utf-8")
    files = {"base.yaml": find("shuttle_box").read_text(encoding="utf-8")}
    for fence in FENCE.finditer(text):
        refused, example = bool(fence[1]), textwrap.dedent(fence[2])
        whole, extends = (re.search(f"^{key}:", example, re.MULTILINE) for key in ("avoidlang", "extends"))
        if not whole:
            example = f"avoidlang: 1\n{'' if extends else 'extends: base.yaml'}\n{example}"
        yield text.count("\n", 0, fence.start(2)), {**files, "example.yaml": example}, refused
        if whole and not (refused or extends):
            files["base.yaml"] = example
        if name := re.match(r"# (\w+\.yaml)\n", example):
            files[name[1]] = example


def saved(files, folder):
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder / "example.yaml"


@pytest.mark.parametrize(
    ("files", "refused"),
    [
        pytest.param(files, refused, id=f"{page.relative_to(ROOT)}:{line}")
        for page in PAGES
        for line, files, refused in examples(page)
    ],
)
def test_example(files, refused, tmp_path):
    path = saved(files, tmp_path)
    if refused:
        with pytest.raises(InputError):
            avoidlang.run(path, subjects=1)
    else:
        assert avoidlang.run(path, subjects=1, jobs=1).sessions["duration_s"].sum() > 0
