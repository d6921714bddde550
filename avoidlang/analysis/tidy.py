"""Writing tables that hold users' own words, and reading them back."""

from pathlib import Path

import polars as pl
import polars.selectors as cs

# A spreadsheet runs a cell that starts like this, unless it is just a signed number, perhaps with a unit.
_FORMULA = r"\s*[-=+@]"
_QUANTITY = r"^[-+][\d.]+(e[-+]?\d+)?( ?[a-zµ]+(/kg)?| ?%)?$"


def write_table(table: pl.DataFrame, path: Path) -> None:
    text = cs.string()
    risky = text.str.contains(f"^{_FORMULA}") & ~text.str.contains(_QUANTITY)
    safe = pl.when(risky).then(text.str.replace("^", "'")).otherwise(text)
    path.write_bytes(
        _in_cells_and_header(table.with_columns(cs.enum().cast(pl.String)), safe).write_csv().encode()
    )


def read_table(path: Path) -> pl.DataFrame:
    """Every column as text."""
    plain = cs.string().str.replace(f"^'({_FORMULA})", "$1")
    return _in_cells_and_header(pl.read_csv(path.read_bytes(), infer_schema=False), plain)


def _in_cells_and_header(table: pl.DataFrame, change: pl.Expr) -> pl.DataFrame:
    header = pl.DataFrame({"header": table.columns}, {"header": pl.String}).select(change).to_series()
    return table.with_columns(change).rename(dict(zip(table.columns, header, strict=True)))
