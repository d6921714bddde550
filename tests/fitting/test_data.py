"""Data files as labs keep them."""

import openpyxl
import polars as pl
import pytest

from avoidlang.analysis.fitting.data.columns import Vocabulary
from avoidlang.analysis.fitting.data.files import read_sheets
from avoidlang.analysis.fitting.data.read import Reading, read_trials
from avoidlang.analysis.fitting.errors import FitError

WORDS = Vocabulary(
    phases=("training", "test"),
    trial_types=("warned",),
    outcomes=("avoidance", "failure"),
    counts=("shuttle", "shock"),
    levels={"sex": ("male", "female"), "dose": ("1.5 mg/kg", "15 mg/kg")},
)
UNSCORED, AVOIDANCE, FAILURE = 1, 2, 4
TRIALS = [("007", 1, False, 12.0), ("007", 2, True, 3.5), ("7", 1, False, 12.0), ("7", 2, True, 1.25)]
CLEAN = "subject,trial,avoidance,latency_s\n007,1,0,12\n007,2,1,3.5\n7,1,0,12\n7,2,1,1.25\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        file = tmp_path / "data"
        if isinstance(content, openpyxl.Workbook):
            content.save(file)
        else:
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_trials(read_sheets(file), WORDS, Reading(**options))

    return read


def flat(data):
    return data.trials.select("subject", "trial", pl.col("outcomes") == AVOIDANCE, "latency").rows()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS,
        SEMICOLONS.replace(";", " "),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        ("Expérience 1, mâles\n\n" + SEMICOLONS).encode("cp1252"),
        CLEAN.replace("\n", "\r\n,,,\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,,,,\n"),
        CLEAN.replace("3.5", '"3,5"').replace("007", '="007"'),
        CLEAN.replace("subject,trial,avoidance,latency_s", " Rat ID , Trial No. ,AVOIDED?,Latency (s)"),
        CLEAN.replace("\n7,1", "\nsubject,trial,avoidance,latency_s\n7,1") + "Mean,,0.5,7.2\nSD,,0.5,5\n",
        "strain,"
        + CLEAN.replace("\n007", "\nWKY,007").replace("\n7,1", "\nSD,7,1").replace("\n7,2", "\nSD,,2"),
        CLEAN.replace("007,2", ",2").replace("\n7,2", "\n,2"),
        "id,avoided,RT ms\n007,no,12000\n007,Yes,3500\n7,FALSE,12000\n7,TRUE,1250\n",
        "dog,trial,Outcome,RT\n007,T1,Failed,12 s\n007,T2,avoid,3500 ms\n7,1.0,failure,12\n7,2,Avoided,1.25",
        '"rat" "trial" "avoided" "rt"\n"1" 007 1 0 12\n"2" 007 2 1 3.5\n"3" 7 1 0 12\n"4" 7 2 1 1.25\n',
        "rat,avoided_1,avoided_2,avoided_3,RT 1,RT 2,latency\n007,0,1,,12,3.5,7.7\n7,0,1,,12,1.25,6.6\n",
    ],
)
def test_the_same_trials_however_they_are_saved(read, content):
    assert flat(read(content)) == TRIALS


def workbook(*titles):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the experiment"])
    for title in titles:
        page = book.create_sheet(title)
        page.append(["Subject", "Trial", "Avoided", "Latency"])
        for name, *rest in TRIALS:
            page.append([7, *rest])
            page.cell(page.max_row, 1).number_format = "000" if name == "007" else "General"
    return book


def test_a_workbook_is_read_as_it_is_shown(read):
    assert flat(read(workbook("Rats"))) == TRIALS
    assert flat(read(workbook("Pilot", "Rats"), sheet="rats")) == TRIALS
    with pytest.raises(FitError, match="--sheet"):
        read(workbook("Pilot", "Rats"))


def test_options_say_what_columns_and_words_mean(read):
    content = "Tier;Nr;Ende;Zeit\n007;1;E;12000\n007;2;A;3500\n7;1;E;12000\n7;2;A;1250\n"
    columns = {"subject": "tier", "trial": "Nr", "outcome": "Ende", "latency": "Zeit in ms"}
    assert flat(read(content, columns=columns, recode={"A": "avoidance", "E": "failure"})) == TRIALS


def test_a_wide_table_keeps_gaps_and_drops_trials_never_run(read):
    trials = read("dog,1,2,3\nA,0,,1\nB,1,NA,\n", cells="avoided").trials
    assert trials.select("subject", "outcomes").rows() == [
        ("A", FAILURE | UNSCORED),
        ("A", None),
        ("A", AVOIDANCE),
        ("B", AVOIDANCE),
    ]


def test_each_group_may_have_its_own_rat_1(read):
    data = read('rat,sex,dose,cage,trial,avoided\n1,Male,15,x,1,0\n1,female,"1,5",y,1,1\n')
    assert [(subject.levels, subject.labels) for subject in data.subjects] == [
        ({"sex": "male", "dose": "15 mg/kg"}, {"cage": "x"}),
        ({"sex": "female", "dose": "1.5 mg/kg"}, {"cage": "y"}),
    ]


@pytest.mark.parametrize(
    ("content", "row", "words"),
    [
        (CLEAN + "\n7,2,0,12\n", 7, "also in row 5"),
        (CLEAN.replace("2,1,3.5", "2,2,3.5"), 3, "neither 0 nor 1"),
        (CLEAN.replace("3.5", "3,5"), 3, "more cells than the header"),
        (CLEAN.replace("3.5", "-1"), 3, "not a possible time"),
        (CLEAN.replace("3.5", "inf"), 3, "not a number"),
        (CLEAN.replace("3.5", '"3.5'), 3, "quotation mark"),
        (CLEAN.replace("007,2", "007,2.5"), 3, "not a whole number"),
        (CLEAN.replace("\n7,1", "\n,1"), 4, "no subject"),
        (CLEAN + "07,3,1,2\n", 6, "may be the `007`"),
        (CLEAN.replace("latency_s", "avoidance"), 1, "could be the avoidance column"),
        (CLEAN.replace("latency_s\n", "latency\n-,-,-,ms\n"), 2, "units"),
        ("rat;trial;latency ms\n1;1;1.250\n", 2, "could be 1.25 ms or 1250 ms"),
        ("rat,trial,latency\n1,1,3\n1,2,\n", 3, "--blank failure"),
        ("rat,trial,outcome\n1,1,escape\n", 2, "--recode"),
        ("rat,trial,outcome\n1,1,0\n", 2, "which outcome 1 stands for"),
        ("rat,trial,avoidance,failure\n1,1,1,1\n", 2, "two outcomes"),
        ("rat,trial,weight\n1,1,310\n", 1, "--column"),
        ("rat,T1,T2,T3\n1,0,0,1\n", 2, "--cells avoidance"),
        ("rat,T1,T2,T3\n1,1,2,2\n", 2, "codes for outcomes"),
        ("rat,T1,Tw2,T3\n1,3.5,2,2\n", 1, "among the trials"),
        ("subject,session,trials,duration_s,avoidance\n1,1,20,300,1\n", 1, "table of sessions"),
        (
            "rat,trial,avoided\nNaN,1,0\n" + "".join(f"A,{n},1\n" for n in range(2, 9)),
            2,
            "what subject `A` lacks",
        ),
        ("subject,trial,avoided\n", 1, "no data"),
        ("1,1,0\n1,2,1\n", 1, "header"),
    ],
)
def test_what_is_unclear_gets_a_message_naming_the_row(read, content, row, words):
    with pytest.raises(FitError) as caught:
        read(content)
    assert caught.value.row == row
    assert words in str(caught.value)


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04broken", b"PAR1broken", bytes(range(256)) * 4])
def test_what_is_no_table_is_refused(read, content):
    with pytest.raises(FitError):
        read(content)
