"""The learner in docs/adding-a-learner.md, and a protocol that records what it learns."""

import re
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs" / "adding-a-learner.md").read_text("utf-8")
SOURCE = re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1]
PROTOCOL = """
avoidlang: 1
stimuli: {food: {value: 1}}
responses: [press]
drugs: {amnesic: {blocks: learning_rate, ed50: 1 mg/kg, lasts: session}}
trials:
  fed:
    only:
      on press: deliver food, go to read
    read:
      enter: record weight(press, food) as learned, end
phases: {main: {run: [give 1 mg/kg of amnesic, 5 trials of fed]}}
learner: {model: averager, learning_rate: 0.5}
design: {subjects: 2}
"""
