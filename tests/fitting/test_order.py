"""Data whose trials were run in another order than they would be fitted in."""

from itertools import product

import polars as pl
import pytest
from fitting.sheets import flat, reader

from avoidlang.data.errors import FitError

read = pytest.fixture(reader, name="read")


def two_phases(orders):
    rows = [
        (subject, phase, trial, trial % 2, f"2024-03-{8 + 2 * day} {8 + trial}:05", day + 9)
        for subject, order in enumerate(orders)
        for day, phase in enumerate(order)
        for trial in range(1, 7)
    ]
    return pl.DataFrame(rows, ["subject", "phase", "trial", "avoidance", "when", "Testday"], orient="row")


PLANNED, SWAPPED = ("training", "test"), ("test", "training")


@pytest.mark.parametrize(
    ("orders", "kept", "words"),
    [
        ([SWAPPED, SWAPPED], [], "row 8: subject 0 has phase `training` after `test`"),
        ([PLANNED, SWAPPED], ["trial"], "row 20: subject 1 has phase `training` after `test`"),
        ([SWAPPED, SWAPPED], ["trial", "when"], "by `when`, subject 0 had phase `test` before"),
        ([SWAPPED, SWAPPED], ["trial", "Testday"], "by `Testday`, subject 0 had phase `test` before"),
    ],
)
def test_phases_that_were_run_in_another_order_are_refused(read, orders, kept, words):
    with pytest.raises(FitError, match=words):
        read(two_phases(orders).select("subject", "phase", "avoidance", *kept).write_csv())


def test_numbered_rows_may_be_sorted_by_anything(read):
    table = two_phases([PLANNED, PLANNED])
    expected = sorted(flat(read(table.write_csv())))
    for column, descending in product(table.columns, [False, True]):
        assert sorted(flat(read(table.sort(column, descending=descending).write_csv()))) == expected


@pytest.mark.parametrize("clock", [pl.col("when"), (pl.col("trial") * 30.5).alias("onset_s")])
def test_unnumbered_rows_are_held_to_a_column_of_times(read, clock):
    table = two_phases([PLANNED]).select("subject", "phase", "avoidance", clock)
    assert len(read(table.write_csv()).trials) == 12
    with pytest.raises(FitError, match="may give another order than the rows'"):
        read(table.sort("avoidance", maintain_order=True).write_csv())


@pytest.mark.parametrize(
    "dates", [("2024-01-30", "2024-02-01"), ("30/01/2024", "01/02/2024"), ("1/30/24", "2/1/24")]
)
def test_sessions_are_held_to_their_dates(read, dates):
    table = "session,trial,avoided,date\n1,1,0,{}\n2,1,1,{}\n"
    assert len(read(table.format(*dates)).trials) == 2
    with pytest.raises(FitError, match="row 3: by `date`, subject 1 had session 2 before session 1"):
        read(table.format(*reversed(dates)))


def test_dates_that_are_in_order_when_read_one_way_are_accepted(read):
    assert len(read("session,trial,avoided,date\n1,1,0,05/01/2024\n2,1,1,01/02/2024\n").trials) == 2


def test_unnumbered_rows_with_the_newest_first_are_refused(read):
    with pytest.raises(FitError, match="row 4: the sessions run from the last to the first"):
        read("session,avoided\n2,1\n2,0\n1,1\n1,0\n")
