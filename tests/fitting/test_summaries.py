"""Rows of means and the like among the subjects."""

import statistics

import pytest
from fitting.sheets import reader

from avoidlang.data.errors import FitError

read = pytest.fixture(reader, name="read")

WIDE_LATENCIES = [[12, 3.5, 8.25, 2, 1.5], [9, 12, 4.5, 2, 6], [12, 7, 1.25, 5, 3], [4, 3.5, 2, 6.5, 3]]


def wide(rows):
    return "subject,1,2,3,4,5\n" + "".join(f"{name},{','.join(map(str, row))}\n" for name, row in rows)


@pytest.mark.parametrize(
    ("name", "statistic"),
    [
        ("Mean (n=4)", statistics.mean),
        ("Mittelwert", statistics.mean),
        ("M", statistics.median),
        ("Summe", sum),
        ("Écart type", statistics.stdev),
    ],
)
def test_a_row_that_holds_a_statistic_of_the_others_is_no_subject(read, name, statistic):
    rats = list(zip(["Rex", "Bo", "Fido", "Tip"], WIDE_LATENCIES, strict=True))
    summary = [round(statistic(column), 2) for column in zip(*WIDE_LATENCIES, strict=True)]
    data = read(wide([*rats, (name, summary)]), cells="latency")
    assert [subject.name for subject in data.subjects] == ["Rex", "Bo", "Fido", "Tip"]
    assert f"Row 6 (`{name}`) is not a subject, and was left out." in data.notes


@pytest.mark.parametrize(("name", "statistic"), [("Min", min), ("Max", max)])
def test_an_extreme_is_a_summary_among_others_and_is_otherwise_asked_about(read, name, statistic):
    rats = list(enumerate(WIDE_LATENCIES))
    extreme = name, list(map(statistic, *WIDE_LATENCIES))
    assert len(read(wide([*rats, ("Mean", [5] * 5), extreme]), cells="latency").subjects) == 4
    with pytest.raises(FitError, match=f"row 6: `{name}` could be a subject, or a summary"):
        read(wide([*rats, extreme]), cells="latency")


def test_a_dog_may_be_called_max(read):
    data = read(wide(zip(["Rex", "Min", "Mode", "Max"], WIDE_LATENCIES, strict=True)), cells="latency")
    assert len(data.subjects) == 4
