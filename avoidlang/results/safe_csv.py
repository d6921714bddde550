"""CSV that holds users' own words, written so that pandas, R and Excel open it as it is."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import polars as pl
import polars.selectors as cs

# A spreadsheet runs a cell that starts like this, unless it is just a signed number, perhaps with a unit.
_FORMULA = r"\s*[-=+@]"
_QUANTITY = r"^[-+][\d.]+(e[-+]?\d+)?( ?[a-zµ]+(/kg)?| ?%)?$"
# pandas takes these for missing values, even in quotes, and R takes `NA`. So they are put in brackets.
# One that is in brackets already gets another pair, which lets the reader take off exactly one.
_MISSING_WORDS = (
    *("NA", "N/A", "n/a", "#NA", "#N/A", "#N/A N/A", "<NA>"),
    *("NaN", "nan", "None", "NULL", "null", "1.#IND", "1.#QNAN"),
)
_MISSING = "|".join([*map(re.escape, _MISSING_WORDS), "(?i:nan)"])
# These are read as numbers or truth values. That does harm only in some columns: see `_misread`.
_NUMBER = r"[-+]?(?i:inf|infinity|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?)"
_TRUTH = "T|F|(?i:true|false)"
_BRACKETED = rf"\((\(*(?:{_MISSING}|{_NUMBER}|{_TRUTH})\)*)\)"


class CsvWriter:
    """Gives the bytes of one table, whole or, if its only texts are enums, some rows at a time."""

    def __init__(self, first: pl.DataFrame) -> None:
        self._started = False
        self._header = list(map(_escape_formula, first.columns))
        self._escapes: dict[str, dict[str, str]] = {}  # by column
        words = [*first.columns]
        for column in first.get_columns():
            if isinstance(column.dtype, pl.Enum):
                own = column.dtype.categories.to_list()
            else:
                own = column.unique().drop_nulls().to_list() if column.dtype == pl.String else []
            words += own
            escapes = {word: safe for word in own if (safe := _escape(word)) != word}
            if escapes := escapes | {word: f"({word})" for word in _misread(own)}:
                self._escapes[column.name] = escapes
        # Without the mark, Excel on Windows reads UTF-8 as the local code page.
        self._marked = not all(word.isascii() for word in words)

    def encode(self, rows: pl.DataFrame) -> bytes:
        for name, escapes in self._escapes.items():
            rows = rows.with_columns(pl.col(name).cast(pl.String).replace(escapes))
        if self._header != rows.columns:
            rows = rows.rename(dict(zip(rows.columns, self._header, strict=True)))
        first, self._started, text = not self._started, True, io.BytesIO()
        rows.write_csv(text, include_header=first, include_bom=first and self._marked)
        return text.getvalue()


def write_table(table: pl.DataFrame, path: Path) -> None:
    path.write_bytes(CsvWriter(table).encode(table))


def read_table(content: bytes, schema: pl.Schema | None = None, bracketed: bool = True) -> pl.DataFrame:
    """With no schema, every column is text. Format 1 put no words in brackets."""
    kinds = (schema or pl.Schema()).items()
    texts = {_escape_formula(name): pl.String if kind == pl.Enum else kind for name, kind in kinds}
    table = pl.read_csv(content, schema=texts) if schema else pl.read_csv(content, infer_schema=False)
    plain = cs.string().str.replace(f"^'({_FORMULA})", "$1")
    header = pl.DataFrame({"header": table.columns}).select(plain).to_series()
    if bracketed:
        plain = plain.str.replace(f"^{_BRACKETED}$", "$1")
    table = table.with_columns(plain).rename(dict(zip(table.columns, header, strict=True)))
    return table.cast(schema) if schema else table


def read_blocks(path: Path, size: int) -> Iterator[bytes]:
    """Whole rows under the header, since polars would map the whole file. No cell may hold a line break."""
    with path.open("rb") as file:
        header = file.readline()
        while block := file.read(size) + file.readline():
            yield header + block


def _misread(words: list[str]) -> list[str]:
    """Those of a column's words that would be read as the same value, or as truth values that they are not."""
    if set(words) <= {"T", "F"}:  # in R, a group of females would be FALSE
        return words
    values: dict[str, float | str] = {word: float(word) for word in words if re.fullmatch(_NUMBER, word)}
    values |= {word: word[0].upper() for word in words if re.fullmatch(_TRUTH, word)}
    counts = Counter(values.values())
    return [word for word, value in values.items() if counts[value] > 1]


def _escape(word: str) -> str:
    return f"({word})" if re.fullmatch(rf"\(*(?:{_MISSING})\)*|{_BRACKETED}", word) else _escape_formula(word)


def _escape_formula(word: str) -> str:
    return f"'{word}" if re.match(_FORMULA, word) and not re.match(_QUANTITY, word) else word
