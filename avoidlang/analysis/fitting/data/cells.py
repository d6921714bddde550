"""Single cells: names, numbers, times and yes-or-no marks. A bad one raises ValueError(cause, remedy)."""

import re
import unicodedata
from collections.abc import Callable, Iterable

BLANKS = frozenset({"", "na", "n/a", "#n/a", "n.a.", "nan", "null", "\\n", "<na>", ".", "-", "–", "—", "?"})
YES = frozenset({"true", "t", "yes", "y", "wahr", "vrai", "verdadero", "ja", "oui"})
NO = frozenset({"false", "f", "no", "n", "falsch", "faux", "falso", "nein", "non"})
SECONDS = {
    **dict.fromkeys(["ms", "msec", "millisecond", "milliseconds"], 0.001),
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], 1.0),
    **dict.fromkeys(["min", "mins", "minute", "minutes"], 60.0),
}
_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?P<mark>[.,' ])\d{3}((?P=mark)\d{3})*(?!(?P=mark))([.,]\d+)?", re.ASCII)
_THOUSANDS_OR_DECIMAL = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def tidy(text: str) -> str:
    """The text without what spreadsheets add: odd spaces and dashes, and the wrapping that guards 007."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    text = re.sub("[\u200b\ufeff]", "", text).strip()
    wrapped = re.fullmatch(r"""="(.*)"|'(.*?)'?""", text)
    return wrapped[wrapped.lastindex or 0] if wrapped else text


def plain(name: str) -> str:
    """A name without its case, spaces and punctuation: `Trial No.` and `trialNo` give `trial_no`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", tidy(name))
    return "_".join(re.findall(r"[^\W_]+", spaced.casefold()))


def squashed(name: str) -> str:
    return plain(name).replace("_", "")


def is_blank(text: str) -> bool:
    return tidy(text).casefold() in BLANKS


def match_name(text: str, names: Iterable[str], *, inflected: bool = False) -> str | None:
    """The one name that the text spells; with `inflected`, `avoided` also spells `avoidance`."""

    def stem(word: str) -> str:
        return re.sub(r"(?<=...)(ances?|ures?|ing|ed|es|e|s)$", "", squashed(word))

    names = list(names)
    for spelling in [tidy, _level, squashed, stem][: 3 + inflected]:
        if spelling is squashed and re.search(r"\d[.,]\d|^[-.,]", text):
            return None  # without their punctuation 1.5 and 15 would be one level
        found = [name for name in names if spelling(name) == spelling(text)]
        if len(found) == 1:
            return found[0]
    return None


def _level(text: str) -> str:
    """A level such as `0,50 mg/kg`, with its number in one spelling."""
    compact = re.sub(r"\s", "", tidy(text).casefold())
    return re.sub(r"\d*[.,]?\d+", lambda digits: f"{float(digits[0].replace(',', '.')):g}", compact)


def number(text: str) -> float:
    digits = tidy(text).casefold()
    if not _PLAIN.fullmatch(digits) and (grouped := _GROUPED.fullmatch(digits)):
        digits = digits.replace(grouped["mark"], "")
    if not _PLAIN.fullmatch(digits):
        raise ValueError(f"`{text}` is not a number", "Write a number, or leave the cell empty.")
    return float(digits.replace(",", "."))


def whole(text: str) -> int:
    if _THOUSANDS_OR_DECIMAL.fullmatch(text) and not text.endswith("000"):
        return int(re.sub("[.,]", "", text))  # a whole number has no decimals to confuse this with
    value = number(text)
    if not 0 <= value < 10**9 or value != int(value):
        raise ValueError(f"`{text}` is not a whole number of 0 or more", "Correct the cell.")
    return int(value)


def ordinal(text: str) -> int:
    """A trial's or session's number, also as `T3` or `day 3`."""
    labelled = re.fullmatch(r"(?:t|trial|s|session|d|day)[ _.-]?(\d+)", tidy(text), re.IGNORECASE)
    return whole(labelled[1] if labelled else text)


def seconds(text: str, unit: float) -> float:
    """A time, in the unit that the cell names or else in the column's."""
    clean = tidy(text).casefold()
    if clock := re.fullmatch(r"(\d+):(\d\d):(\d\d(?:[.,]\d+)?)", clean):
        return 3600 * int(clock[1]) + 60 * int(clock[2]) + number(clock[3])
    if (written := re.fullmatch(r"(.*\d) ?([a-z]+)", clean)) and written[2] in SECONDS:
        clean, unit = written[1], SECONDS[written[2]]
    if unit < 1 and _THOUSANDS_OR_DECIMAL.fullmatch(clean):
        raise ValueError(
            f"`{text}` could be {number(clean):g} ms or {re.sub('[.,]', '', clean)} ms",
            "Save the column without a thousands separator, or in seconds.",
        )
    value = number(clean) * unit
    if not 0 <= value < 1e7:
        raise ValueError(f"`{text}` is not a possible time", "Correct it, or leave it empty if it was lost.")
    return value


def flag(text: str) -> bool:
    word = tidy(text).casefold()
    if word in YES or word in NO:
        return word in YES
    if _PLAIN.fullmatch(word) and number(word) in (0, 1):
        return number(word) == 1
    raise ValueError(f"`{text}` is neither 0 nor 1", "Write 1 for yes and 0 for no, or leave the cell empty.")


def passes(reader: Callable[[str], object], text: str) -> bool:
    try:
        reader(text)
    except ValueError:
        return False
    return True
