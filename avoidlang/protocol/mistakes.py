"""The mistakes and notes found so far, so that one pass can find them all."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from avoidlang.protocol import limits
from avoidlang.syntax.diagnostics import Diagnostic, InputError, LimitError


@dataclass
class Mistakes:
    """An `InputError` with no diagnostics stands for a mistake that has been reported already."""

    problems: list[Diagnostic] = field(default_factory=list)
    notes: dict[object, Diagnostic] = field(default_factory=dict)
    failures: int = 0  # repeats included
    broken: set[str] = field(default_factory=set)  # the parts, named by `part`, that have a mistake

    def report(self, *found: Diagnostic) -> None:
        """Note each mistake once, though copies and groups repeat it."""
        self.failures += any(problem.severity == "error" for problem in found)
        for problem in found:
            if problem in self.problems:
                self._hide(self.problems.index(problem), problem.hides)
            elif problem.severity == "note":
                self.notes.setdefault((problem.span, problem.cause), problem)
            elif len(self.problems) >= limits.MISTAKES:
                cause = f"checking stopped after {limits.MISTAKES} mistakes"
                raise LimitError(cause, None, "Fix these, and check again.")
            else:
                self.problems.append(problem)

    def refuse(self, error: InputError) -> None:
        self.failures += 1
        self.report(*error.diagnostics)

    @contextmanager
    def attempt(self, *defines: str) -> Iterator[None]:
        """Note a mistake and carry on. Uses of `defines` are then not blamed."""
        try:
            yield
        except LimitError:
            raise
        except InputError as error:
            self.refuse(error)
            self._hide(-1, frozenset(defines))

    @contextmanager
    def part(self, name: str) -> Iterator[None]:
        before = self.failures
        yield
        if self.failures > before:
            self.broken.add(name)

    def _hide(self, position: int, words: frozenset[str]) -> None:
        if words and self.problems:
            problem = self.problems[position]
            self.problems[position] = replace(problem, hides=problem.hides | words)
