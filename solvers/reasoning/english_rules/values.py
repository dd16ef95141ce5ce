"""Dates, quantities and names, read from short answers so that code can compare them."""

import re
from typing import NamedTuple

from claimcut.graph_server import answer_key, rival_answers

_MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = re.compile(
    rf"(?:\b(\d\d?)(?:st|nd|rd|th)? (?:of )?)?\b({'|'.join(_MONTH_NAMES)})[a-z]*\.?(?: (\d\d?)(?!\d))?", re.I
)
DATE = re.compile(rf"\b(?:\d\d? )?(?:{'|'.join(_MONTH_NAMES)})[a-z]* (?:\d\d?,? )?\d{{3,4}}\b", re.I)
_YEAR = re.compile(r"(?<!\d)(\d{1,4}(?= ?BC)|\d{3,4})(?!\d)(?:-(\d\d)-(\d\d)\b)?( ?BC)?")
_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?")
_SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9}
_SCALE_AND_UNIT = rf"(?:({'|'.join(_SCALES)}) ?)?(square |sq )?([a-z]*)( [2²](?![\d.]))?"
_UNITS = {
    name: (kind, size)
    for names, kind, size in (
        ("m metre meter", "m", 1.0),
        ("km kilometre kilometer", "m", 1000.0),
        ("cm centimetre centimeter", "m", 0.01),
        ("ft foot feet", "m", 0.3048),
        ("mi mile", "m", 1609.344),
        ("ha hectare", "m2", 10_000.0),
        ("acre", "m2", 4046.86),
        ("g gram", "kg", 0.001),
        ("kg kilogram", "kg", 1.0),
        ("lb pound", "kg", 0.4536),
        ("tonne ton", "kg", 1000.0),
        ("minute", "s", 60.0),
        ("hour", "s", 3600.0),
    )
    for name in names.split()
}


class Date(NamedTuple):
    year: int
    month: int | None
    day: int | None

    def subtract(self, other: Date) -> float:
        """Return the difference in years, at the lower of the two precisions: 1950 minus May 1950 is 0."""
        years = float(self.year - other.year)
        if self.month and other.month:
            years += (self.month - other.month) / 12
            if self.day and other.day:
                years += (self.day - other.day) / 372
        return years


class Quantity(NamedTuple):
    amount: float
    unit: str | None


def parse_date(text: str) -> Date | None:
    """Return None unless `text` contains exactly one year."""
    years = _YEAR.findall(text)
    if len(years) != 1:
        return None
    year, month, day, before_era = years[0]
    if month_match := _MONTH.search(text):
        month, day = _MONTH_NAMES.index(month_match[2].lower()) + 1, month_match[1] or month_match[3]
    return Date(-int(year) if before_era else int(year), int(month) if month else None, int(day) if day else None)


def parse_quantity(answer: str, source: str) -> Quantity | None:
    """Return the answer's number with the scale and unit that follow it in `source`. Sizes are in SI units."""
    number = _NUMBER.search(answer_key(answer))
    if not number:
        return None
    match = re.search(rf"(?<![\w.]){re.escape(number[0])} {_SCALE_AND_UNIT}", answer_key(source))
    scale, square, unit, squared = match.groups("") if match else [""] * 4
    amount = float(number[0]) * _SCALES.get(scale, 1)
    kind, size = _UNITS.get(unit.removesuffix("s"), (None, 1.0))
    if kind == "m" and (square or squared):
        kind, size = "m2", size**2
    return Quantity(amount * size, kind)


def is_same_entity(a: str, b: str) -> bool:
    """Whether two answers name one thing, as "Canada" and "Canadian", or "Oslo" and "Oslo, Norway", do."""
    short, long = sorted((answer_key(a), answer_key(b)), key=len)
    adjective = re.fullmatch(r"([a-z]{3,}?)(?:ian|an|ese|ish|i|n)", long)
    return not rival_answers(a, b) or bool(adjective and " " not in short and short[:-1].startswith(adjective[1][:-1]))
