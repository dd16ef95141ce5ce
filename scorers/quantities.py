"""Parsing and comparison of answers that consist of one number, with an optional scale and unit."""

import re
from dataclasses import dataclass
from decimal import Decimal

from claimcut.graph_server.tokenization import FUNCTION_WORDS
from claimcut.scorers.normalization import fold_typography, tokenize_answer

MAX_UNIT_TOKENS = 3
MAX_QUANTITY_TOKENS = 12
MAX_ROUNDING_ERROR = Decimal("0.005")
"""The largest relative difference between an expected decimal and a more precise prediction that rounds to it."""

SCALES = {
    name: 10**exponent
    for exponent, names in {
        3: "thousand thousands tausend 千",
        4: "万",
        6: "million millions millionen mn mio",
        8: "亿",
        9: "billion billions milliarde milliarden bn mrd",
        12: "trillion trillions",
    }.items()
    for name in names.split()
}
CURRENCY_SCALES = {"k": 10**3, "m": 10**6, "b": 10**9}
CURRENCIES = frozenset("$€£¥₹")
UNITS = {
    name: names[0]
    for names in map(
        str.split,
        (
            "% percent percentage pct prozent, $ dollar usd, € euro eur, £ pound gbp, p pence, ¥ yen, ₹ rupee, "
            "km kilometre kilometer, m metre meter, cm centimetre centimeter, mm millimetre millimeter, mi mile, "
            "ft foot feet, yd yard, kg kilogram, g gram, mg milligram, l litre liter, ml millilitre milliliter, "
            "h hr hour, min minute, sec second, ms millisecond, yr year, ° degree, c celsius, f fahrenheit, "
            "kb kilobyte, mb megabyte, gb gigabyte, tb terabyte, v volt, w watt, kw kilowatt, mw megawatt, hz hertz"
        ).split(","),
    )
    for name in names
}
NON_UNITS = FUNCTION_WORDS | frozenset(
    "january february march april may june july august september october november december jan feb mar apr jun jul aug "
    "sep sept oct nov dec bc bce am pm no not never more less fewer plus minus half hundred dozen + / ^ 月 多".split()
)
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,26})(?:\.\d{1,26})?")  # "007" is an identifier, not a number


@dataclass(frozen=True, slots=True)
class Quantity:
    """For "$4.5 million": `number` 4.5, `scale` 1,000,000 and `unit` ("$",)."""

    number: Decimal
    scale: int
    unit: tuple[str, ...]


def parse_quantity(text: str, question_tokens: frozenset[str]) -> Quantity | None:
    """Return the quantity that `text` consists of, or None.

    A capitalized word after the number is a unit only if it is in `UNITS` or `question_tokens`, so that
    "12 Angry Men" is not a quantity.
    """
    tokens = tokenize_answer(text)
    if not 0 < len(tokens) <= MAX_QUANTITY_TOKENS:
        return None
    currency = []
    while len(tokens) > 1 and (tokens[0] in ("+", "us") or UNITS.get(tokens[0]) in CURRENCIES):
        prefix, *tokens = tokens
        if prefix in UNITS:
            currency = [UNITS[prefix]]
    number, suffix = _split_number(tokens)
    if number is None:
        return None
    scales = SCALES | CURRENCY_SCALES if currency else SCALES
    scale = 1
    while suffix and suffix[0] in scales:
        scale *= scales[suffix.pop(0)]
    if suffix == ["per", "cent"]:
        suffix = ["%"]
    if len(suffix) > MAX_UNIT_TOKENS or not all(_is_unit(token, text, question_tokens) for token in suffix):
        return None
    return Quantity(number, scale, tuple(dict.fromkeys(currency + [_normalize_unit(token) for token in suffix])))


def match_quantities(predicted: Quantity, expected: Quantity, question_tokens: frozenset[str]) -> bool:
    """Return whether the values are equal and the units do not conflict.

    `predicted` may omit the expected scale. It may add a scale only if the question names that scale.
    """
    if predicted.unit and expected.unit and predicted.unit != expected.unit:
        return False
    if _match_numbers(predicted.number * predicted.scale / expected.scale, expected.number):
        return predicted.unit != ("%",) or expected.scale == 1
    is_scale_omitted = predicted.scale == 1 and predicted.unit != ("%",)
    is_scale_asked = expected.scale == 1 and predicted.scale in map(SCALES.get, question_tokens)
    return (is_scale_omitted or is_scale_asked) and _match_numbers(predicted.number, expected.number)


def _match_numbers(predicted: Decimal, expected: Decimal) -> bool:
    """Accept a prediction with more decimals if it rounds to `expected`, at two decimals or more."""
    if expected == expected.to_integral_value():
        return predicted == expected
    half_step = Decimal("0.5").scaleb(min(-2, int(expected.as_tuple().exponent)))
    return abs(predicted - expected) <= min(half_step, abs(expected) * MAX_ROUNDING_ERROR)


def _split_number(tokens: list[str]) -> tuple[Decimal | None, list[str]]:
    """Return the leading number, in digits or English words, and the remaining tokens."""
    from text_to_num import text2num

    if _NUMBER.fullmatch(tokens[0]):
        return Decimal(tokens[0]), tokens[1:]
    for end in range(len(tokens), 0, -1):
        words = tokens[:end]
        if words[-1] in SCALES or not all(map(str.isalpha, words)):
            continue
        try:
            return Decimal(text2num(" ".join(words), "en")), tokens[end:]
        except ValueError:
            continue
    return None, tokens


def _is_unit(token: str, text: str, question_tokens: frozenset[str]) -> bool:
    if _normalize_unit(token) in UNITS:
        return True
    if token in NON_UNITS or token in SCALES or any(map(str.isdigit, token)):
        return False
    text = fold_typography(text)
    is_attached = token.isascii() and re.search(rf"\d{re.escape(token)}", text, re.IGNORECASE)  # "49ers", "3rd"
    is_name = token != token.title() and token.title() in text
    return not is_attached and (not is_name or token in question_tokens)


def _normalize_unit(token: str) -> str:
    singular = token.removesuffix("s") if len(token) > 2 else token
    return UNITS.get(token) or UNITS.get(singular, singular)
