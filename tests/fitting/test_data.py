"""Data files as labs keep them."""

import csv
import io
import json
import random
import zipfile
from dataclasses import replace
from itertools import product

import openpyxl
import pandas
import pytest
from fitting.sheets import AVOIDANCE, FAILURE, UNSCORED, WORDS, flat, reader

from avoidlang.data.errors import FitError
from avoidlang.data.formats import open_data
from avoidlang.data.headers import Vocabulary
from avoidlang.data.parsing import LABEL
from avoidlang.data.reading import Reading, read_trials

read = pytest.fixture(reader, name="read")

TRIALS = [("007", 1, False, 12.0), ("007", 2, True, 3.5), ("7", 1, False, 12.0), ("7", 2, True, 1.25)]
CLEAN = "subject,trial,avoidance,latency_s\n007,1,0,12\n007,2,1,3.5\n7,1,0,12\n7,2,1,1.25\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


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
    trials = read("dog,1,2,3\nA,0,,1\nB,1,NA,\n", cells="avoided", blank="missing").trials
    assert trials.select("subject", "outcomes").rows() == [
        ("A", FAILURE | UNSCORED),
        ("A", None),
        ("A", AVOIDANCE),
        ("B", AVOIDANCE),
    ]


def column_of(header, *subjects):
    rows = (f"{name},{n},{cell}\n" for name, own in enumerate(subjects) for n, cell in enumerate(own, 1))
    return f"rat,trial,{header}\n" + "".join(rows)


@pytest.mark.parametrize(
    ("header", "role", "written", "unwritten"),
    [
        ("avoided", "avoidance", 1, "0"),
        ("shock", "shock", 2, "0"),
        ("outcome", "outcome", "avoidance", "failure"),
    ],
)
@pytest.mark.parametrize("layout", ["often", "in one subject", "never written"])
def test_cells_that_could_be_the_unwritten_value_are_asked_about(
    read, header, role, written, unwritten, layout
):
    def table(*gaps):
        full = [written, unwritten] * 30
        subjects = {
            "often": [[gap, written, unwritten] for gap in gaps],
            "in one subject": [full, [*gaps, *[written] * 9]],
            "never written": [[*gaps, *[written] * 60]],
        }
        return column_of(header, *subjects[layout])

    content = table("", "-", ".", "NA", "NaN")
    with pytest.raises(FitError, match=f'--recode "{role}:={unwritten}".* or --blank missing'):
        read(content)
    assert read(content, recode={f"{role}:": unwritten}).trials.equals(read(table(*[unwritten] * 5)).trials)
    for answer in ({"blank": "missing"}, {"recode": {f"{role}:": "missing"}}):
        assert f"summed over: 5 under `{header}`." in " ".join(read(content, **answer).notes)


def test_a_rare_gap_and_one_that_its_row_settles_are_not_asked_about(read):
    assert "summed over: 1 under" in " ".join(read(column_of("avoided", [0, 1] * 9 + ["-"])).notes)
    assert len(read("rat,outcome,latency\n1,failure,-\n1,avoidance,3\n").trials) == 2
    assert len(read("rat,avoidance,failure\n1,,1\n1,1,\n").trials) == 2


@pytest.mark.parametrize("answer", [{"blank": "failure"}, {"recode": {"latency:": "failure"}}])
def test_a_wide_table_s_last_empty_cells_mean_what_the_others_do(read, answer):
    wide = "rat,RT 1,RT 2,RT 3\n0,2.5,-,\n1,,,\n2,3,4,\nRat 1 was slow\n"
    with pytest.raises(FitError, match=r"--blank failure.* or --blank missing"):
        read(wide)
    long = column_of("latency", [2.5, "", ""], ["", "", ""], [3, 4, ""])
    assert flat(read(wide, **answer)) == flat(read(long, blank="failure"))
    assert len(read(wide, blank="missing").trials) == 3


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
        ("avoided_1,avoided_2,avoided_3\n0,1,1\n0,0,1\n", 1, "Add a column headed `subject`"),
        ("rat,session,avoided\n1,26.01.2024,1\n", 2, "order of their dates"),
        ("rat,dose,avoided\n1,1500,1\n", 2, "other units"),
        ("rat,latency\n1,>10\n", 2, 'as in --recode ">10=failure". Only for a lost'),
        ("rat,avoided\n1,+\n", 2, '--recode "+=1". Only for a lost'),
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


def with_doses(*levels):
    return replace(WORDS, levels={"dose": levels})


def doses(data):
    return data.trials["level dose"].to_list()


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((name, "utf-8") for name in ["CS−", "−1", "Δ9", "5 µg", "α→β", "≥3", "鼠"]),
        *((name, encoding) for name in ["CS−", "Δ9"] for encoding in ["utf-8-sig", "utf-16"]),
        *((name, "cp1252") for name in ["mâle", "5 µg", "±½", "Größe"]),
    ],
)
@pytest.mark.parametrize("rows", [1, 4, 300])
def test_text_is_read_in_the_encoding_that_it_was_saved_in(read, name, encoding, rows):
    content = "rat,dose,trial,avoided\n" + "".join(f"1,{name},{n + 1},1\n" for n in range(rows))
    assert doses(read(content.encode(encoding), with_doses(name, "other"))) == [name] * rows


def test_a_title_does_not_choose_the_encoding(read):
    assert doses(read("# encoding: cp1252\nrat,dose,avoided\n1,é,1\n", with_doses("é", "x"))) == ["é"]


@pytest.mark.parametrize(
    ("level", "cell"), [("CS+", "CS−"), ("CS+", "CS"), ("1", "−1"), ("-1", "1"), ("1.5 mg/kg", "15 mg/kg")]
)
def test_a_sign_or_a_decimal_point_tells_levels_apart(read, level, cell):
    with pytest.raises(FitError, match="is no dose"):
        read(f"rat,dose,avoided\n1,{cell},1\n", with_doses(level, "other"))


def test_a_level_may_be_written_with_an_exponent(read):
    data = read("rat,dose,avoided\n1,1e-04,1\n2,1.5E+01,1\n", with_doses("0.0001 mg/kg", "15 mg/kg"))
    assert doses(data) == ["0.0001 mg/kg", "15 mg/kg"]


def test_a_minus_may_be_any_dash(read):
    data = read("rat,dose,avoided\n1,cs–,1\n2,CS -,1\n3,CS−,1\n4,cs +,0\n", with_doses("CS+", "CS−"))
    assert doses(data) == ["CS−", "CS−", "CS−", "CS+"]


def test_a_run_s_own_table_is_read_whatever_its_levels_are_called(cli, tmp_path):
    names, protocol = ["Δ9", "NA", "None", "NaN", "nan", "µg"], tmp_path / "levels.yaml"
    levels = {"dose": tuple(names), "size": ("−1", "1")}
    design = f"design:\n  factors: {json.dumps(levels, ensure_ascii=False)}\n"
    protocol.write_text(
        "avoidlang: 1\nextends: starter\nparameters: {size: 1}\nstimuli: {shock: {value: size}}\n" + design,
        "utf-8",
    )
    cli("run", protocol, "--subjects", 1, "--no-report", "--out", "run")
    data = read_trials(open_data(tmp_path / "run"), replace(WORDS, levels=levels), Reading())
    assert [tuple(subject.levels.values()) for subject in data.subjects] == list(product(*levels.values()))


@pytest.mark.parametrize("name", ["NA", "None", "null", "nan", "N/A", "-", "?"])
def test_a_name_that_looks_empty_is_still_a_name(read, name):
    words = Vocabulary((name, "b"), (name, "b"), (name, "b"), levels={"dose": (name, "b")})
    long = read(f"subject,phase,trial_type,dose,outcome,latency\n{f'{name},' * 5}NA\n", words).trials
    columns = "subject", "phase", "trial_type", "level dose", "outcomes", "latency"
    assert long.select(columns).rows() == [(name, name, name, name, 2, None)]
    assert read(f"subject,T1,T2\n{name},b,{name}\n", words).trials["outcomes"].to_list() == [4, 2]


def test_what_looks_empty_is_no_name_that_it_only_resembles(read):
    assert doses(read("rat,dose,avoided\n1,N/A,1\n2,Na,1\n", with_doses("Na", "K"))) == [None, "Na"]
    with pytest.raises(FitError, match="is no outcome"):
        read("rat,outcome\n1,missing\n", replace(WORDS, outcomes=("hit", "miss")))


def with_formula(stored, *, asks=False, kind=""):
    """TRIALS, where the second trial's latency is a formula with this stored value."""
    book = workbook("Rats")
    book["Rats"]["D3"], book["Rats"]["D5"] = "=7/2", "=5/4"
    book.calculation.fullCalcOnLoad = asks
    saved, changed = io.BytesIO(), io.BytesIO()
    book.save(saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            text = old.read(name).decode().replace("<v></v>", "<v />").replace("<v/>", "<v />")
            text = text.replace('"D3"><f>7/2</f><v />', f'"D3"{kind}><f>7/2</f><v>{stored}</v>')
            new.writestr(name, text.replace("5/4</f><v />", f"5/4</f><v>{0 if asks else 1.25}</v>"))
    return changed.getvalue()


def test_a_formula_is_read_as_its_stored_value(read):
    assert flat(read(with_formula(3.5))) == TRIALS
    assert flat(read(with_formula(0)))[1][3] == 0
    assert flat(read(with_formula("", kind=' t="str"')))[1][3] is None
    assert flat(read(with_formula(""), ignore=["Latency"]))[1][3] is None
    assert flat(read(with_formula("#DIV/0!", kind=' t="e"'), recode={"#DIV/0!": "missing"}))[1][3] is None


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (with_formula(""), "a formula has no stored value"),
        (with_formula(0, asks=True), "a formula has no stored value"),
        (with_formula("#REF!", kind=' t="e"'), "`#REF!` is a spreadsheet's error value"),
        (CLEAN.replace("007,2", "#BEZUG!,2"), "`#BEZUG!` is a spreadsheet's error value"),
    ],
    ids=["empty", "placeholder", "error", "subject"],
)
def test_a_formula_without_a_value_is_named_as_the_cause(read, content, words):
    with pytest.raises(FitError, match=words) as caught:
        read(content)
    assert caught.value.row == 3


ANY = None
NOT_AVOIDANCE = FAILURE | UNSCORED


@pytest.mark.parametrize(
    ("content", "recode", "expected"),
    [
        ("rat,latency\n-1,-1\n-1,2\n", {"-1": "failure"}, [(FAILURE, None), (ANY, 2)]),
        ("rat,latency\n-1,−1.0\n-1,1\n", {"-1": "missing"}, [(ANY, None), (ANY, 1)]),
        ("rat,latency\n-1,-1\n-1,2\n", {"-1": "10"}, [(ANY, 10), (ANY, 2)]),
        ("rat,latency\n-1,NA\n-1,2\n", {"NA": "failure"}, [(FAILURE, None), (ANY, 2)]),
        ("rat,trial,latency\n-1,1,2\n-1,2,1\n", {"2": "failure"}, [(FAILURE, None), (ANY, 1)]),
        ("rat,avoided,rt\n-1,-1,-1\n-1,1,2\n", {"-1": "missing"}, [(ANY, None), (AVOIDANCE, 2)]),
        ("rat,avoided\n-1,-1\n-1,1\n", {"-1": "0"}, [(NOT_AVOIDANCE, None), (AVOIDANCE, None)]),
        ("rat,avoided\n-1,-1\n-1,1\n", {"-1": "failure"}, [(FAILURE, None), (AVOIDANCE, None)]),
        ("rat,avoided\n-1,0\n-1,1\n", {"0": "1", "1": "0"}, [(AVOIDANCE, None), (NOT_AVOIDANCE, None)]),
        ("rat,avoided,rt\n-1,2,2\n-1,1,3\n", {"avoided:2": "0"}, [(NOT_AVOIDANCE, 2), (AVOIDANCE, 3)]),
        (
            "rat,outcome,rt\n-1,1,2\n-1,1,1\n",
            {"1": "avoidance", "2": "failure"},
            [(AVOIDANCE, 2), (AVOIDANCE, 1)],
        ),
        ("rat,T1,T2\n-1,2.5,-1\n", {"-1": "failure"}, [(ANY, 2.5), (FAILURE, None)]),
        ("rat,T1,T2\n-1,1,2\n", {"1": "avoidance", "2": "failure"}, [(AVOIDANCE, None), (FAILURE, None)]),
    ],
)
def test_codes_are_translated_in_every_measure(read, content, recode, expected):
    trials = read(content, recode=recode).trials
    assert trials.select("outcomes", "latency").rows() == expected
    assert trials.select("subject", "trial").rows() == [("-1", 1), ("-1", 2)]


def test_a_count_is_recoded_and_a_subject_only_when_named(read):
    content = "rat,trial,shock\n9,8,9\n9,9,x\n"
    columns = "subject", "trial", "count shock"
    recode = {"9": "missing", "x": "2"}
    assert read(content, recode=recode).trials.select(columns).rows() == [("9", 8, None), ("9", 9, 2)]
    assert read(content, recode=recode | {"rat:9": "B"}).subjects[0].name == "B"


def test_a_code_that_is_also_a_true_value_of_another_column_needs_its_column(read):
    with pytest.raises(FitError, match="latency:2=0"):
        read("rat,avoided,rt\n1,2,2\n", recode={"2": "0"})


def test_a_pandas_index_is_read():
    long = pandas.DataFrame(TRIALS, columns=["rat", "trial", "avoided", "latency"])
    for frame in (
        long.set_index("rat"),
        long.set_index(["rat", "trial"]),
        long.set_index("rat", drop=False),
        long.set_axis([8, 3, 5, 1]),
        long.pivot(index="rat", columns="trial"),
        long.assign(latency=pandas.to_timedelta(long["latency"], "s")),
        long.assign(rat=["007", None, "7", None]),
    ):
        data = read_trials(open_data(frame), WORDS, Reading())
        assert flat(data) == TRIALS
        assert not labels(data)
    unnamed = long.set_index("rat").rename_axis(None)
    assert flat(read_trials(open_data(unnamed), WORDS, Reading({"subject": "column 1"}))) == TRIALS


def labels(data):
    return [name.removeprefix(LABEL) for name in data.trials.columns if name.startswith(LABEL)]


@pytest.mark.parametrize(
    ("content", "options", "unused"),
    [
        ("rat,,avoided,\n1,5,1,\n", {}, ["column 2"]),
        ("rat,w,avoided,w\n1,5,1,6\n", {}, ["w", "w (column 4)"]),
        ("rat,outcome,choice\n1,win,failure\n", {"columns": {"outcome": "choice"}}, ["outcome"]),
        ("rat,outcome,avoided\n1,1,0\n", {"cells": "avoidance"}, ["avoided"]),
        ("rat,shock,latency,avoided_1,avoided_2\n1,4,3.5,0,1\n", {}, ["shock", "latency"]),
        (f"rat,avoided,{','.join('abcdefghijk')}\n1,1{',0' * 11}\n", {}, list("abcdefghijk")),
    ],
)
def test_every_unused_column_is_named_and_kept(read, content, options, unused):
    data = read(content, **options)
    assert labels(data) == unused
    assert f"Not fitted: {', '.join(f'`{name}`' for name in unused)}." in data.notes


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        ("Pilot\n\n007,0,1,2\n" + CLEAN, {}, "above the header: rows 1, 3."),
        (CLEAN.replace("\n7,1", "\n" + CLEAN.split()[0] + "\n7,1"), {}, "Row 4 repeats the header"),
        ("rat,w,avoided_1,avoided_2\n1,5,0,1\n2,6,,\n", {}, "Row 3 holds no trial"),
        ("rat,RT 1,RT 2\n1,5,4\n2,6,\n", {"blank": "missing"}, "Row 3 ends at trial 1"),
        (workbook("Pilot", "Rats"), {"sheet": "Rats"}, "and not `Sheet`, `Pilot`."),
        (CLEAN, {"recode": {"E": "failure"}}, "--recode E=failure had no effect"),
        (CLEAN, {"recode": {"7": "8"}}, '--recode "subject:7=8"'),
        (CLEAN, {"recode": {"12": "falure"}}, "cannot hold `falure`"),
        (CLEAN, {"sheet": "Rats"}, "--sheet Rats had no effect"),
        (CLEAN, {"cells": "latency"}, "--cells latency had no effect"),
        ("rat,T1,T2\n1,failure,avoided\n", {"cells": "latency"}, "--cells latency had no effect"),
        (CLEAN, {"blank": "failure"}, "--blank failure had no effect"),
        ("rat,phase,avoided\n1,test,1\n", {"phase": "test"}, "--phase test had no effect"),
        ("rat,m,RT 1,RT 2\n1,5,4,6\n", {"columns": {"latency": "m"}}, "--column latency=m had no effect"),
    ],
)
def test_unused_rows_sheets_and_options_are_named(read, content, options, words):
    assert words in " ".join(read(content, **options).notes)


def test_options_that_take_effect_are_not_called_idle(read):
    options = {"columns": {"subject": "Tier"}, "cells": "avoided", "recode": {"x": "1"}, "phase": "test"}
    data = read("Tier,1,2,3\nA,0,,x\n", blank="failure", **options)
    assert data.trials["outcomes"].to_list() == [NOT_AVOIDANCE, FAILURE, AVOIDANCE]
    assert "no effect" not in " ".join(data.notes)
    assert data.columns == {"subject": "Tier", "avoidance": "1"}


def test_phase_may_not_contradict_the_file(read):
    with pytest.raises(FitError, match=r"row 3.*--phase"):
        read("rat,phase,avoided\n1,test,1\n1,training,0\n", phase="test")


def test_ignored_columns_are_not_read(read):
    data = read("Rat,Avoided,Latency,weight,cage\n1,1,slow,300,x\n", ignore=["latency", "weight"])
    assert data.columns == {"subject": "Rat", "avoidance": "Avoided"}
    assert labels(data) == ["cage"]
    assert "Ignored, as asked: `Latency`, `weight`." in data.notes
    with pytest.raises(FitError, match="no column is headed `wieght`"):
        read(CLEAN, ignore=["wieght"])
    with pytest.raises(FitError, match="both --column and --ignore"):
        read(CLEAN, ignore=["trial"], columns={"session": "trial"})


def test_one_animal_s_doses_are_not_two_animals(read):
    with pytest.raises(FitError, match="also in row 2"):
        read("rat,dose,trial,avoided\n1,1.5,1,0\n1,15,1,1\n", replace(WORDS, within=("dose",)))


NAMES = ["NA", "None", "nan", "SD", "SEM", "MS", "min", "s", "0", "-1", "007", "7", "1e3", "Δ9", "a b", "#3"]
NAMES += ["rat", "trial", "avoided", "failure", "male", "T1", "a,b", "a;b", "?", "true"]


def random_table(chance, wide):
    """Rows as dictionaries. A dose may be written only on its session's first trial."""
    rows, sparse = [], chance.random() < 0.5
    for subject in range(chance.randint(1, 4)):
        about = {"subject": subject, "sex": chance.choice(["male", "female"]), "cage": chance.choice("xy")}
        for phase, session in [("training", 1), ("training", 2), ("test", 1)]:
            day = about | {"phase": phase, "day": session, "dose": chance.choice(["1.5", "15"])}
            trials = [
                {
                    "avoided": chance.randint(0, 1),
                    "latency": chance.choice([-1, 1, 2.5, "NA"]),
                    "shock": n % 2,
                }
                for n in range(3)
            ]
            if wide:
                rows.append(
                    day | {f"{k}_{n}": v for n, trial in enumerate(trials, 1) for k, v in trial.items()}
                )
                continue
            for n, trial in enumerate(trials, 1):
                rows.append(day | trial | {"trial": n} | ({"dose": ""} if sparse and n > 1 else {}))
    return rows


@pytest.mark.parametrize("seed", range(40))
def test_what_is_read_does_not_depend_on_order_or_on_subjects_names(read, seed):
    def contents(rows, headers, names):
        text = io.StringIO()
        writer = csv.DictWriter(text, headers)
        writer.writeheader()
        writer.writerows(row | {"subject": names[row["subject"]]} for row in rows)
        data = read(text.getvalue(), recode={"-1": "missing"})
        trials = (
            row | {"subject": names.index(row["subject"])} for row in data.trials.drop("row").to_dicts()
        )
        return (
            {(row["subject"], row["phase"], row["session"], row["trial"]): row for row in trials},
            {names.index(subject.name): (subject.levels, subject.labels) for subject in data.subjects},
            data.columns,
            sorted(data.notes),
        )

    chance = random.Random(seed)
    rows = random_table(chance, wide=seed % 2)
    headers = list(rows[0])
    expected = contents(rows, headers, list("ABCD"))
    assert len(expected[0]) == 9 * len(expected[1])
    shuffled = (chance.sample(each, len(each)) for each in (rows, headers, NAMES))
    assert contents(*shuffled) == expected
