"""A table of text with numbered rows. Files repeat a few texts many times, so each is kept and read once."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from avoidlang.arrays import Ints
from avoidlang.data import cells
from avoidlang.data.errors import FitError

HEADER_WITHIN = 50  # rows of titles and notes that may stand above the header
Codes = NDArray[np.int32]  # places in `Sheet.texts`; 0 is the empty text


class Row(NamedTuple):
    number: int
    cells: Sequence[str]


@dataclass(frozen=True)
class Sheet:
    """The rows that hold anything. A row's number is the one that an editor or spreadsheet shows."""

    file: Path
    name: str
    texts: list[str]
    codes: Codes  # of every cell, row after row
    numbers: Ints  # these three have a value for each row
    starts: Ints
    widths: Ints

    def __len__(self) -> int:
        return len(self.numbers)

    def row(self, at: int) -> Row:
        codes = self.codes[self.starts[at] : self.starts[at] + self.widths[at]]
        return Row(int(self.numbers[at]), [self.texts[code] for code in codes.tolist()])

    def top(self) -> list[Row]:
        """The rows among which the header is."""
        return [self.row(at) for at in range(min(len(self), HEADER_WITHIN))]

    def take(self, rows: slice | NDArray[Any]) -> "Sheet":
        return replace(self, numbers=self.numbers[rows], starts=self.starts[rows], widths=self.widths[rows])

    def column(self, index: int) -> Codes:
        return np.where(index < self.widths, self.codes.take(self.starts + index, mode="clip"), 0)

    def filled(self) -> tuple[Ints, Ints]:
        """For each row, the index of its first cell that holds anything, and of its last."""
        places = np.flatnonzero(self.codes)
        first, end = np.searchsorted(places, [self.starts, self.starts + self.widths])
        return places[first] - self.starts, places[end - 1] - self.starts

    def distinct(self, index: int) -> list[str]:
        """A column's texts, each once."""
        return [self.texts[code] for code in np.unique(self.column(index)).tolist()]

    def holding(self, codes: Codes, test: Callable[[str], object]) -> NDArray[np.bool_]:
        """Which of these cells pass a test."""
        return np.isin(codes, [code for code in np.unique(codes).tolist() if test(self.texts[code])])

    def read(
        self, index: int, reader: Callable[[str], object], kind: type[pl.DataType], about: str = ""
    ) -> pl.Series:
        """A column's values. `reader` raises ValueError(cause, remedy), which is reported at the first such row."""
        codes, values = pl.Series(self.column(index)), {}
        firsts = codes.arg_unique()
        for at, code in zip(firsts, codes[firsts], strict=True):
            try:
                values[code] = reader(self.texts[code])
            except ValueError as error:
                cause, remedy = cells.spreadsheet_fault(self.texts[code]) or error.args
                raise self.error(int(self.numbers[at]), about + cause, remedy) from None
        return codes.replace_strict(list(values), pl.Series(list(values.values()), dtype=kind))

    def refuse_faults(self, row: Row) -> None:
        for cause, remedy in filter(None, map(cells.spreadsheet_fault, row.cells)):
            raise self.error(row.number, cause, remedy)

    def error(self, row: int, cause: str, remedy: str, kind: type[FitError] = FitError) -> FitError:
        text = ", ".join(self.row(int(np.searchsorted(self.numbers, row))).cells)
        return kind(f"{cause} (sheet `{self.name}`)" if self.name else cause, remedy, self.file, row, text)


def sheet_of(file: Path, rows: Iterable[tuple[int, Sequence[str]]], name: str = "") -> Sheet:
    """From numbered rows, without the spaces around their cells."""
    places = {"": 0}
    code_of = cache(lambda text: places.setdefault(text.strip(), len(places)))
    codes, numbers, widths = array("i"), array("q"), array("q")
    for number, texts in rows:
        if "".join(texts).strip():
            codes.extend(map(code_of, texts))
            numbers.append(number)
            widths.append(len(texts))
    sizes = np.asarray(widths)
    return Sheet(
        file, name, list(places), np.asarray(codes), np.asarray(numbers), sizes.cumsum() - sizes, sizes
    )
