"""Seeded damage to the library's protocols, from a slip of the finger to a hostile edit."""

import random
import re
from functools import cache

from avoidlang.frontend.files import library, read_source

NUMBERS = [
    *(
        "0",
        "1",
        "2",
        "3",
        "-1",
        "0.5",
        "1e-9",
        "1e9",
        "1e308",
        "1e999",
        "0,5",
        "1,000",
        "99999999999999999999",
    ),
    *("(1 / step * 1 s)", "trial", "session", "(0 * 1e308)", "(1e308 * 10)", "(1 / (2 - 2))", "50%", "٣"),
    *("uniform(0, 3)", "normal(2, 1)", "one_of(1, 2)", "cycle(1, 2)", "exponential(2)", "chance(0.5)"),
]
DURATIONS = [
    *("0 s", "1 ms", "step", "1 h 30 min", "1000 days", "vi(4 s)", "uniform(0 s, 4 s)", "normal(2 s, 9 s)"),
    *(
        "trial_time",
        "state_time",
        "session_time",
        "trial * 1 s",
        "shuffled(2 s, 4 s)",
        "-2 s",
        "max(step, 0)",
    ),
    *("uniform(2 s, 6 s) each trial", "one_of(10 s, 20 s) each subject", "cycle(10 s, 20 s) each session"),
]
CONDITIONS = [
    *("true", "false", "chance(0.5)", "trial > 2", "session == 1", "state_time < 4 s", "not NAME", "NAME"),
    *("mean(NAME, last 3 trials) > 0", "count(NAME, last 20 s) > 1", "phase == NAME", "NAME == NAME"),
    *("level(NAME) > 0", "1 < trial < 3", "NAME > 1"),
]
LINES = [
    *("enter: end", "enter: go to NAME", "on NAME: go to NAME", "on other 2 times: count NAME", "show: NAME"),
    *("every 10 s of the session: deliver NAME", "after 10 s of the trial: end", "when NAME: end"),
    *("enter: record prediction(NAME) as seen", "on NAME: record weight(NAME, NAME) as seen", "pause: NAME"),
    *("enter: record probability(NAME) as NAME", "enter: give 1 mg/kg of NAME", "enter: start latency"),
    *("like: NAME", "before: NAME", "gap: 1 h", "sessions: 0", "sessions: 2", "omit: NAME", "prevent: NAME"),
    *("yoke: NAME to NAME", "yoke: NAME to NAME, only NAME", "until: true", "if: false", "set: {NAME: 2}"),
    *("for each: NAME in 1, 2, in a Latin square", "for each: level_ in 1, -1, shuffled", "alongside: NAME"),
    *(
        "- skip 1 h",
        "- wait 20 s in NAME",
        "- 0 trials of NAME",
        "- deliver NAME",
        "- trials of NAME for 1 min",
    ),
    *("- record prediction as seen", "NAME: remove", "NAME: NAME", "NAME: [NAME, NAME]", "NAME: {NAME: 1}"),
    *("extends: shuttle_box", "measures: {rate: NAME / NAME}", "variables: {kept: NAME}", "fit: NAME", "---"),
    *(
        "learner.model: [scripted, radell2015]",
        "step: [1 s, 2 s]",
        "parameters: {extra: NAME}",
        "context: NAME",
    ),
    'parameters: {extra: "one_of(NAME, NAME)"}',
]
SIGNS = [*" \t\n:,-[]{}()#&*!|>'\"%@`?.=<+/\\\0\x1b\x85\u2028\ufeff−é音", ": ", "- ", " if ", " and ", "  "]


@cache
def originals():
    return [(path, read_source(path).text) for path in library().values()]


def mutant(seed):
    """A library protocol's path, and its text with one to three changes."""
    chance = random.Random(seed)
    path, text = chance.choice(originals())
    for _ in range(chance.choice((1, 1, 2, 3))):
        text = chance.choice(CHANGES)(text, chance)
    return path, text


def _body(text):
    """Where the free text at the top ends."""
    found = re.search(r"(?m)^(step|extends|parameters|stimuli):", text)
    return found.start() if found else 0


def _named(template, text, chance):
    keys = re.findall(r"(?m)^ +([^\W\d]\w*):", text) or ["tone"]
    pool = chance.choice((keys, keys, re.findall(r"[^\W\d]\w*", text[_body(text) :]) or keys))
    return re.sub("NAME", lambda _: chance.choice(pool), template)


def _replacing(pattern, *choices):
    def change(text, chance):
        places = list(re.compile(pattern).finditer(text, _body(text)))
        if not places:
            return text
        place = chance.choice(places)
        new = _named(chance.choice(choices), text, chance).replace("SAME", place[0])
        return text[: place.start()] + new + text[place.end() :]

    return change


def _add_line(text, chance):
    lines = text.split("\n")
    at = chance.randrange(text.count("\n", 0, _body(text)), len(lines))
    indent = re.match(" *", lines[at])[0]
    lines.insert(at, indent + _named(chance.choice(LINES), text, chance))
    return "\n".join(lines)


def _borrow_line(text, chance):
    lines = text.split("\n")
    lines.insert(chance.randrange(len(lines)), chance.choice(chance.choice(originals())[1].split("\n")))
    return "\n".join(lines)


def _swap_lines(text, chance):
    lines = text.split("\n")
    at = chance.randrange(len(lines))
    lines[at : at + 2] = reversed(lines[at : at + 2])
    return "\n".join(lines)


def _cut(text, chance):
    return text[: chance.randrange(len(text) + 1)]


_WITH_IF = [f"SAME if {condition}" for condition in CONDITIONS]
CHANGES = [
    *[_replacing(r"(?<![\w.])\d[\d.]*", *NUMBERS)] * 3,
    *[_replacing(r"(?<![\w.])\d[\d.]* (s|min|h)\b", *DURATIONS)] * 3,
    *[_replacing(r"[^\W\d]\w*", "NAME", "NAME", "NAME", "", "remove", "other", "one_of(SAME, NAME)")] * 2,
    _replacing(r"(?m)\b(on|after|every) [^:\n]+(?=:)", *_WITH_IF),
    _replacing(r"(?m)(?<=[a-z])(?=,|$)", *_WITH_IF),
    _replacing(r"(?m)(?<=: ).+", "", "remove", "NAME", "[]", "{}", "[SAME]", "SAME, SAME", *CONDITIONS),
    _replacing(r"(?m)^.+\n", "", "", "SAMESAME"),
    _replacing(r"(?m)^( +)\S.*\n(\1 .*\n)*", ""),
    _replacing(r"(?m)^  ", "", " ", "    ", "\t"),
    *[_replacing(r"(?s).", "", *SIGNS, *(f"SAME{sign}" for sign in SIGNS))] * 2,
    *[_add_line] * 4,
    _borrow_line,
    _swap_lines,
    _cut,
]
