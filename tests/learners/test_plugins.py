"""The learner in docs/adding-a-learner.md, loaded in each of the documented ways."""

from pathlib import Path

import polars as pl
import pytest
from learners.plugin_example import PROTOCOL, SOURCE

import avoidlang
from avoidlang.protocol import learners

LEARNED = [1 - 0.75**trial for trial in range(1, 6)] * 2


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(learners, "_MODELS", dict(learners.known_models()))
    monkeypatch.chdir(tmp_path)
    Path("averager.py").write_text(SOURCE, "utf-8")
    Path("fed.yaml").write_text(PROTOCOL, "utf-8")


def test_the_option_loads_a_learner_that_a_protocol_cannot(cli):
    assert "no learner named `averager`" in cli("run", "fed.yaml", status=2)
    cli("run", "fed.yaml", "--plugin", "averager.py", "--out", "out", "--no-report")
    assert pl.read_csv("out/trials.csv")["learned"].to_list() == pytest.approx(LEARNED)


def test_an_installed_package_needs_no_option(tmp_path, monkeypatch):
    (record := Path("averager-1.dist-info")).mkdir()
    (record / "METADATA").write_text("Name: averager\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[avoidlang.learners]\naverager = averager:AVERAGER\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert avoidlang.run("fed.yaml").trials["learned"].to_list() == pytest.approx(LEARNED)


def test_loading_a_file_again_is_harmless():
    assert avoidlang.load_plugin("averager.py") == avoidlang.load_plugin("averager.py") == ["averager"]


@pytest.mark.parametrize("name", ["averager.py", "averager:AVERAGER", "./averager"])
def test_a_models_name_is_never_taken_for_code(name, cli):
    Path("averager.py").write_text("open('ran', 'w').close()")
    assert "no learner named" in cli("check", "fed.yaml", "--set", f"learner.model={name}", status=2)
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "is not a Python file"),
        ("x = 1", "defines no learner"),
        ("x = 1\ny = z", "line 2, raised NameError"),
        ("def", "SyntaxError"),
        (SOURCE.replace('name="averager"', 'name="standard"'), "already a learner named `standard`"),
    ],
    ids=["missing", "empty", "raises", "not Python", "name taken"],
)
def test_a_bad_file_is_explained(source, message, cli):
    if source:
        Path("bad.py").write_text(source, "utf-8")
    assert message in cli("--plugin=bad.py", "check", "fed.yaml", status=2)
