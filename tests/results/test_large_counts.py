"""Counts that do not fit in 32 bits."""

from pathlib import Path

import polars as pl
import pytest

import avoidlang

FEAST = """
avoidlang: 1
stimuli:
  food: {value: 1}
responses:
  press:
learner: {model: scripted}
schedules:
  feeder:
    feeding:
      every 1 s: PORTIONS
trials:
  meal:
    eating:
      after 999000 s: end
phases:
  only:
    alongside: feeder
    run: 1 trial of meal
"""


@pytest.mark.parametrize("portions", [3, 5])
def test_a_count_past_32_bits_is_exact(cli, portions):
    Path("feast.yaml").write_text(
        FEAST.replace("PORTIONS", ", ".join(["deliver food 1000 times"] * portions))
    )
    cli("run", "feast.yaml", "--subjects", 1, "--no-report", "--out", "out")
    stored = avoidlang.open_result("out")
    for table in (pl.read_csv("out/trials.csv"), stored.trials, stored.sessions):
        assert table["food"].to_list() == [portions * 1000 * 999_000]
