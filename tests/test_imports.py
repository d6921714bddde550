"""The package's folders are a pipeline, and imports point one way along it."""

import ast
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "avoidlang"
PIPELINE = [
    *("arrays", "shipped", "syntax", "forks", "protocol", "frontend", "checks", "loading", "sharing"),
    *("compiler", "engine", "results", "data", "analysis", "fitting", "report", "api", "cli", "__main__"),
]
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
    if path != PACKAGE / "__init__.py"
}


def imported_by(module):
    """Also inside functions, and for types alone."""
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            inner = (f"{node.module}.{alias.name}" for alias in node.names)
            names = [name if name.removeprefix("avoidlang.") in MODULES else node.module for name in inner]
        else:
            continue
        yield from (name.removeprefix("avoidlang.") for name in names if name.startswith("avoidlang."))


def place(module):
    return PIPELINE.index(module.partition(".")[0])


def test_no_folder_imports_a_later_one():
    backwards = [(one, other) for one in MODULES for other in imported_by(one) if place(other) > place(one)]
    assert not backwards


def test_no_modules_import_each_other_in_a_circle():
    order = list(
        TopologicalSorter({module: set(imported_by(module)) - {module} for module in MODULES}).static_order()
    )
    assert len(order) == len(MODULES)


def test_the_compiler_and_the_engine_know_nothing_of_reading():
    running = [module for module in MODULES if module.startswith(("compiler", "engine", "checks"))]
    assert not [(one, other) for one in running for other in imported_by(one) if other.startswith("frontend")]


def test_no_folder_is_a_heap_of_files():
    assert max(Counter(path.parent for path in MODULES.values()).values()) < 25
