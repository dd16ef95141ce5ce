"""Rewrites the numbers, currencies and units of an answer in one canonical form."""

import re
from decimal import Decimal

from .tokenization import is_number

_ALIASES = {
    "$": "usd dollar dollars 美元",
    "€": "eur euro euros 欧元",
    "£": "gbp pound pounds",
    "¥": "jpy yen",
    "₹": "inr rupee rupees",
    "chf": "franken",
    "%": "pct prozent",
    "mg": "milligram milligrams",
    "g": "gram grams gramm",
    "kg": "kilogram kilograms kilogramm kilos",
    "lb": "lbs",
    "mm": "millimeter millimeters millimetre millimetres",
    "cm": "centimeter centimeters centimetre centimetres",
    "m": "meter meters metre metres",
    "km": "kilometer kilometers kilometre kilometres",
    "ft": "foot feet",
    "mile": "miles mi",
    "l": "liter liters litre litres",
    "ms": "millisecond milliseconds",
    "second": "seconds sec secs",
    "minute": "minutes min mins",
    "hour": "hours h hr hrs",
    "day": "days",
    "week": "weeks",
    "month": "months",
    "year": "years yr yrs",
    "MB": "megabyte megabytes",
    "GB": "gigabyte gigabytes",
    "TB": "terabyte terabytes",
}
_UNITS = {alias: unit for unit, aliases in _ALIASES.items() for alias in (unit, *aliases.split())}
_CURRENCY_PREFIXES = frozenset("$ € £ ¥ ₹ usd eur gbp jpy inr chf".split())
_SCALE_EXPONENTS = {"thousand": 3, "million": 6, "millionen": 6, "mio": 6, "billion": 9, "bn": 9, "trillion": 12}
_CURRENCY_SCALE_EXPONENTS = _SCALE_EXPONENTS | {"k": 3, "m": 6, "mn": 6, "b": 9}  # "$5m" is not meters
# At most 28 digits, the precision of Decimal. A leading zero marks an identifier, as in "007".
_DECIMAL = re.compile(r"-?(?:(?:0|[1-9][0-9]{0,17})(?:\.[0-9]{1,10})?|\.[0-9]{1,10})")
_DECIMAL_COMMA = re.compile(r"-?(?:[0-9]{1,3}(?:\.[0-9]{3})+|[0-9]+),[0-9]{1,2}")
_DOTTED_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
_VERSION = re.compile(r"[0-9]{1,2}\.[12]0")  # higher minor versions are rarer than amounts such as 12.50


def normalize_quantities(tokens: list[str]) -> list[str]:
    """Return `tokens` with each quantity as a number followed by its canonical unit or currency symbol.

    >>> normalize_quantities(["us", "$", "1.50", "million"])
    ['1500000', '$']
    """
    output: list[str] = []
    remaining = tokens[::-1]
    while remaining:
        token = remaining.pop()
        if token == "us" and remaining and _UNITS.get(remaining[-1]) == "$":
            continue
        if not is_number(token):
            output.append(token)
            continue
        unit = _UNITS[output.pop()] if output and output[-1] in _CURRENCY_PREFIXES else None
        if unit and output == ["-"]:
            token = output.pop() + token
        exponents = _CURRENCY_SCALE_EXPONENTS if unit else _SCALE_EXPONENTS
        exponent = exponents[remaining.pop()] if remaining and remaining[-1] in exponents else 0
        if len(remaining) > 1 and remaining[-1] == "us" and _UNITS.get(remaining[-2]) == "$":
            remaining.pop()
        if remaining and remaining[-1] in _UNITS and unit in (None, _UNITS[remaining[-1]]):
            unit = _UNITS[remaining.pop()]
        number = _normalize_number(token, exponent, is_amount=bool(unit or exponent))
        output += [number, unit] if unit else [number]
    return output


def parse_quantity(tokens: list[str]) -> Decimal | None:
    """Return the value of normalized `tokens` if they are one number with at most a unit, and otherwise None."""
    return Decimal(tokens[0]) if 1 <= len(tokens) <= 2 and _DECIMAL.fullmatch(tokens[0]) else None


def _normalize_number(token: str, exponent: int, is_amount: bool) -> str:
    """Return `token` times 10**`exponent`, without trailing zeros unless they may be significant."""
    if _DECIMAL_COMMA.fullmatch(token) and (is_amount or "." in token):
        token = token.replace(".", "").replace(",", ".")
    # "1.500" is 1500 in German, and version 3.10 is not 3.1.
    elif not exponent and (_DOTTED_THOUSANDS.fullmatch(token) or (not is_amount and _VERSION.fullmatch(token))):
        return token
    if not _DECIMAL.fullmatch(token):
        return f"{token}e{exponent}" if exponent else token
    return f"{Decimal(token).scaleb(exponent).normalize():f}"
