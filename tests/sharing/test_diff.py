import pytest

from avoidlang.frontend.files import find
from avoidlang.loading.protocols import load, load_text
from avoidlang.sharing.diff import Difference, differences

TEXT = find("safety_signal").read_text(encoding="utf-8")


def changed(*replacements):
    text = TEXT
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    return differences(load("safety_signal"), load_text(text))


@pytest.mark.parametrize(
    "replacements",
    [
        [("iti: 3 min", "iti: 180s")],
        [("after 60 s", "After 1 minute")],
        [("show: tone, shock", "show: [shock, tone]")],
        [("  iti: 3 min\n", ""), ("after iti", "after 2 min + 60 s")],
        [("iti:", "interval:")],
        [("model: radell2015", "model: radell2015\n  discount: 90%")],
        [
            ("      on press: count intertrial_presses\n", ""),
            ("end\n\nphases", "end\n      on press: count intertrial_presses\n\nphases"),
        ],
        [("title: Safety", "title: On safety")],
    ],
)
def test_spelling_is_no_difference(replacements):
    assert changed(*replacements) == []


@pytest.mark.parametrize(
    ("old", "new", "place", "first", "second"),
    [
        ("iti: 3 min", "iti: 30 s", "parameters > iti", "3 min", "30 s"),
        ("cost: 0.2", "cost: 0.3", "responses > press > cost", "0.2", "0.3"),
        ("omit: shock, light", "omit: shock", "phases > extinction > omit", "light, shock", "shock"),
        ("radell2015", "radell2015\n  temperature: 0.5", "learner > temperature", "1", "0.5"),
        ("shock_cost: 8", "shock_cost: 9", "design > factors > sex > female > shock_cost", "8", "9"),
        (
            "signal == present",
            "signal != present",
            "trials > lever > safe > show",
            "light if signal == present",
            "light if signal != present",
        ),
        (
            "after 60 s",
            "after 60 s of the trial",
            "trials > lever > warning > in time",
            "after 60 s: go to danger",
            "after 60 s of the trial: go to danger",
        ),
    ],
)
def test_a_change_of_meaning_is_found_once(old, new, place, first, second):
    assert changed((old, new)) == [Difference(place, first, second)]


def test_the_command_shows_both_sides(cli):
    printed = cli("diff", "shuttle_box", "dopamine_blockade")
    assert "- 50 trials of warned" in printed
    assert "+ 30 trials of warned" in printed
    assert "the same" in cli("diff", "sidman", "sidman")


def test_parameters_that_double_at_each_link_are_compared_at_once():
    def chain(name, first):
        links = "".join(f"  {name}{n + 1}: {name}{n} + {name}{n}\n" for n in range(40))
        uses = f"stimuli: {{shock: {{value: -{name}40}}}}"
        return load_text(
            f"avoidlang: 1\nextends: shuttle_box\nparameters:\n  {name}0: {first}\n{links}{uses}\n"
        )

    assert differences(chain("a", "1"), chain("b", "2 / 2")) == []
    assert differences(chain("a", "shock_cost"), chain("b", "2 * shock_cost"))
