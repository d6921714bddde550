"""What kind of thing a value is, and its units. Durations are held in seconds and doses in mg/kg."""

import re
from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True)
class Type:
    """A number with powers of time and dose, or another kind. `of` names the factor of a level."""

    kind: str
    time: int = 0
    dose: int = 0
    of: str = ""

    def __str__(self) -> str:
        if self.kind == "level":
            return f"a level of `{self.of}`"
        return _WORDS.get(self, "a quantity with mixed units")

    @property
    def is_name(self) -> bool:
        """Whether its values are things with names, such as stimuli or levels."""
        return self.kind not in ("number", "truth")

    @property
    def unit(self) -> str:
        powers = (("s", self.time), ("mg/kg", self.dose))
        return " ".join(unit if power == 1 else f"{unit}^{power}" for unit, power in powers if power)


NUMBER = Type("number")
DURATION = Type("number", time=1)
RATE = Type("number", time=-1)
DOSE = Type("number", dose=1)
TRUTH = Type("truth")
STIMULUS = Type("stimulus")
CONTEXT = Type("context")
RESPONSE = Type("response")
TRIAL = Type("trial")
SCHEDULE = Type("schedule")
DRUG = Type("drug")
PHASE = Type("phase")
WORD = Type("word")

_WORDS = {
    NUMBER: "a plain number",
    DURATION: "a duration",
    RATE: "a rate",
    DOSE: "a dose",
    TRUTH: "a condition",
    **{t: f"a {t.kind}" for t in (STIMULUS, CONTEXT, RESPONSE, TRIAL, SCHEDULE, DRUG, PHASE, WORD)},
}

_UNITS = {
    spelling: (Decimal(size), kind)
    for spellings, size, kind in (
        ("%", "0.01", NUMBER),
        ("ms msec msecs millisecond milliseconds", "0.001", DURATION),
        ("s sec secs second seconds", "1", DURATION),
        ("min mins minute minutes", "60", DURATION),
        ("h hr hrs hour hours", "3600", DURATION),
        ("day days", "86400", DURATION),
        ("week weeks", "604800", DURATION),
        ("g/kg", "1000", DOSE),
        ("mg/kg", "1", DOSE),
        ("ug/kg μg/kg mcg/kg", "0.001", DOSE),
        ("ng/kg", "0.000001", DOSE),
    )
    for spelling in spellings.split()
}


def read_unit(text: str) -> tuple[Decimal, Type] | None:
    return _UNITS.get("".join(text.casefold().split()))


def split_quantity(text: str) -> tuple[str, str]:
    """`1.5 min` as its number and its unit."""
    number = re.match(r"[\d.]+(e[-+]?\d+)?", text, re.IGNORECASE)
    end = number.end() if number else 0
    return text[:end], text[end:]


def show(value: float, kind: Type) -> str:
    return f"{value:.10g} {kind.unit}".strip()
