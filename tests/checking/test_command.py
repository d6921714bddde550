"""`avoidlang check`."""

import json
import os
import subprocess
import sys
from pathlib import Path

CASES = Path(__file__).parent / "cases"


def test_a_sound_protocol_passes_and_nothing_is_written(cli, tmp_path):
    assert cli("check", "shuttle_box") == "shuttle_box: no mistakes.\n"
    assert not list(tmp_path.iterdir())


def test_a_note_does_not_refuse(cli):
    assert cli("check", CASES / "notes" / "unscored.yaml").endswith("no mistakes, 1 note.\n")


def test_every_file_is_checked_and_any_mistake_gives_status_2(cli):
    printed = cli("check", CASES / "names" / "many_at_once.yaml", "absent.yaml", "sidman", status=2)
    assert "many_at_once.yaml: 5 mistakes." in printed
    assert "`absent.yaml` is neither" in printed and "sidman: no mistakes." in printed


def test_settings_are_checked_with_the_file(cli):
    assert "Did you mean `shock_cost`?" in cli("check", "shuttle_box", "--set", "shock_cots=2", status=2)
    assert "Did you mean `sex`?" in cli(
        "check", "safety_signal", "--set", "design.factors.sexx=remove", status=2
    )
    assert "decimal point" in cli("check", "shuttle_box", "--set", "shock_cost=0,5", status=2)
    assert "the factor `dose` sets it" in cli("check", "dopamine_blockade", "--set", "dose=1 mg/kg", status=2)


def test_json_gives_editors_the_place_of_each_mistake(cli):
    path = CASES / "states" / "rule_too_late.yaml"
    report = json.loads(cli("check", "--json", path, status=2))
    (found,) = report["diagnostics"]
    line = path.read_text().split("\n")[found["line"] - 1]
    assert line[found["column"] - 1 : found["end_column"] - 1] == "after 40 s"
    assert (report["ok"], found["file"], found["severity"]) == (False, str(path), "error")
    assert found["related"][0]["line"] == found["line"] - 1 and found["remedy"]
    assert json.loads(cli("check", "--json", "shuttle_box")) == {"ok": True, "diagnostics": []}


def test_markup_in_a_protocol_is_printed_as_text(cli, tmp_path):
    (tmp_path / "marked.yaml").write_text("extends: shuttle_box\nstep: a[/red] [bold]b :smile:x\n")
    assert "[/red] [bold]b :smile:x" in cli("check", "marked.yaml", status=2)


def test_a_terminal_that_lacks_a_script_gets_no_traceback(tmp_path):
    (tmp_path / "音.yaml").write_text("extends: shuttle_box\nstep: 音\n", encoding="utf-8")
    command = [sys.executable, "-m", "avoidlang", "check", str(tmp_path / "音.yaml")]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True, check=False
    )
    assert done.returncode == 2 and b"1 mistake" in done.stdout and b"Traceback" not in done.stderr


def test_the_parsers_tables_are_kept_and_may_be_damaged_or_unwritable(tmp_path):
    def check(cache):
        command = [sys.executable, "-m", "avoidlang", "check", "shuttle_box"]
        done = subprocess.run(command, env=os.environ | {"AVOIDLANG_CACHE": str(cache)}, capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")

    check(tmp_path / "cache")
    (tables,) = (tmp_path / "cache").iterdir()
    tables.write_bytes(half := tables.read_bytes()[:5000])
    check(tmp_path / "cache")
    assert tables.stat().st_size > len(half)
    check(tables / "under a file")
