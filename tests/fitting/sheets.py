"""What the tests of reading data files share."""

import openpyxl
import polars as pl

from avoidlang.data.formats import read_sheets
from avoidlang.data.headers import Vocabulary
from avoidlang.data.reading import Reading, read_trials

WORDS = Vocabulary(
    phases=("training", "test"),
    trial_types=("warned",),
    outcomes=("avoidance", "failure"),
    counts=("shuttle", "shock"),
    levels={"sex": ("male", "female"), "dose": ("1.5 mg/kg", "15 mg/kg")},
)
UNSCORED, AVOIDANCE, FAILURE = 1, 2, 4


def reader(tmp_path):
    def read(content, words=WORDS, **options):
        file = tmp_path / "data"
        if isinstance(content, openpyxl.Workbook):
            content.save(file)
        else:
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_trials(read_sheets(file), words, Reading(**options))

    return read


def flat(data):
    return data.trials.select("subject", "trial", pl.col("outcomes") == AVOIDANCE, "latency").rows()
