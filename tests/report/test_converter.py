import sys
from pathlib import Path


def test_without_the_converter_only_svg_can_be_saved(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "vl_convert", None)
    assert "Save them as `svg`" in cli("run", "starter", "--figures", "png", status=2)
    assert not Path("results").exists()
    cli("run", "starter", "--subjects", "2", "--figures", "svg", "--out", "out")
    assert list(Path("out").rglob("*.svg"))
