"""A sweep's page and its summary in the terminal."""

import numpy as np
from report.reading import figure

import avoidlang
from avoidlang.report.api import page_of

CLAIM = "avoidlang: 1\nextends: shuttle_box\nexpect: {Quick: 'latency[training] < 9 s'}\n"


def test_a_tile_of_several_points_shows_the_share_at_which_a_claim_holds(tmp_path):
    (path := tmp_path / "p.yaml").write_text(CLAIM)
    vary = {"shock_cost": [0, 4], "temperature": [0.2, 0.3], "actor_rate": "0.0001 to 0.3 log"}
    sweep = avoidlang.sweep(path, vary, sobol=4, subjects=10)
    page = page_of(sweep)
    (tiles,) = figure(page, "Where each claim holds").panels[0].marks
    held = sweep.claims.group_by("shock_cost", "learner.temperature", maintain_order=True).agg("verdict")
    shares = [np.mean(np.array(verdicts) == "holds") for verdicts in held["verdict"].to_list()]
    assert any(0 < share < 1 for share in shares)
    assert [float(text) for text in tiles.texts] == shares
    assert page.sections[1].blocks[0].title == "latency"


def test_the_terminal_breaks_no_name_to_fit_its_table(cli):
    path = "phases.acquisition.sessions"
    printed = cli(
        "sweep",
        "safety_signal",
        "--vary",
        f"{path}=1, 2",
        "--subjects",
        2,
        "--set",
        "rest=0 s",
        "--no-report",
    )
    assert path in printed
