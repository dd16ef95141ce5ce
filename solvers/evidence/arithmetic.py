"""Numbers in text, and arithmetic on them that code does in place of the model."""

import ast
import math
import operator
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto
from functools import lru_cache
from itertools import combinations, permutations

from claimcut.graph_server.tokenization import tokenize_claim

MAX_EXPRESSION_CHARACTERS = 300
MAX_OPERANDS = 24
CONVERSION_FACTORS = frozenset(map(Decimal, (7, 10, 12, 24, 60, 100, 365, 1000, 3600, 10**6, 10**9)))
NUMERAL = re.compile(r"(?<![\d.])(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?")

SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_QUANTITY = re.compile(rf"(?:(?<![\w)])([-−]))?[$€£¥]?({NUMERAL.pattern})(?:\s?({'|'.join(SCALES)}))?", re.I)
_OPERATORS: dict[type[ast.operator], Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_SYMBOLS = str.maketrans("×÷−–", "*/--", "$€£¥%")


class Operation(Enum):
    MEAN = auto()
    RELATIVE_CHANGE = auto()
    RATIO = auto()


@dataclass(frozen=True)
class Calculation:
    value: Decimal
    operands: tuple[Decimal, ...]


@lru_cache(maxsize=4096)
def find_numbers(text: str) -> frozenset[Decimal]:
    """Return the absolute values of the numerals and small number words in `text`."""
    return frozenset(Decimal(numeral.replace(",", "")) for numeral in NUMERAL.findall(" ".join(tokenize_claim(text))))


def find_signs_and_scales(text: str, number: Decimal) -> set[tuple[bool, str]]:
    """Return, for each occurrence of `number` in `text`, whether it is negative and its scale word, if any."""
    matches = _QUANTITY.findall(text)
    return {
        (bool(sign), scale.lower()) for sign, numeral, scale in matches if Decimal(numeral.replace(",", "")) == number
    }


def replace_quantity(answer: str, value: Decimal) -> str:
    """Return `answer`, which has one numeral, with `value` in its place unless it already states that value.

    An expression may or may not include the answer's scale word or percent sign, so the closer reading is used.
    If only the signs differ, the operands are taken to be swapped, and `answer` is kept.
    """
    match = _QUANTITY.search(answer)
    assert match
    written = Decimal(match[2].replace(",", "")) * (-1 if match[1] else 1)
    readings = [value]
    if match[3]:
        readings.append(value / SCALES[match[3].lower()])
    if re.search(r"%|percent", answer):
        readings.append(value * 100)
    value = min(readings, key=lambda reading: abs(math.log1p(abs(reading)) - math.log1p(abs(written))))
    if abs(abs(value) - abs(written)) < Decimal(5).scaleb(min(int(written.as_tuple().exponent), -2) - 1):
        return answer
    currency = answer[match.start() : match.start(2)].lstrip("-−")
    sign = "-" if value < 0 else ""
    return f"{answer[: match.start()]}{sign}{currency}{format_decimal(abs(value))}{answer[match.end(2) :]}"


def evaluate_expression(expression: str, is_mean: bool = False) -> Calculation | None:
    """Evaluate numbers joined by + - * / and parentheses, ignoring any `= result`. Return None for anything else.

    With `is_mean`, the question asks for an average, so "4 + 6 / 2" means "(4 + 6) / 2".
    """
    source = NUMERAL.sub(lambda match: match[0].replace(",", ""), expression.partition("=")[0].translate(_SYMBOLS))
    operands: list[Decimal] = []

    def evaluate_node(node: ast.expr) -> Decimal:
        match node:
            case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
                operands.append(Decimal(str(number)))
                return operands[-1]
            case ast.UnaryOp(op=ast.USub()):
                return -evaluate_node(node.operand)
            case ast.BinOp() if type(node.op) in _OPERATORS:
                return _OPERATORS[type(node.op)](evaluate_node(node.left), evaluate_node(node.right))
        raise SyntaxError

    if len(source) > MAX_EXPRESSION_CHARACTERS or not re.fullmatch(r"[\d\s.+*/()-]+", source):
        return None
    try:
        source = re.sub(r"(?<![\d.])0+(?=\d)", "", source).strip()
        value = evaluate_node(ast.parse(_repair_mean(source) if is_mean else source, mode="eval").body)
    except SyntaxError, ArithmeticError:
        return None
    return Calculation(value, tuple(operands)) if len(operands) > 1 else None


def _repair_mean(source: str) -> str:
    """Parenthesize a sum that ends in a division by its term count."""
    terms, _, divisor = source.rpartition("/")
    lacks_parentheses = re.fullmatch(r"[\d\s.+]+", terms) and divisor.strip() == str(terms.count("+") + 1)
    return f"({terms}) / {divisor}" if lacks_parentheses else source


def format_decimal(value: Decimal) -> str:
    """Round to two decimals, or to three significant digits under 1, and drop trailing zeros."""
    text = f"{value:z.{2 if abs(value) >= 1 else 2 - value.adjusted()}f}"
    return text.rstrip("0").removesuffix(".") if "." in text else text


def is_derivable(value: Decimal, operands: Collection[Decimal]) -> bool:
    """Return whether one common operation on `operands` gives `value`, at the precision in which it is written."""
    tolerance = Decimal(5).scaleb(min(int(value.as_tuple().exponent), 0) - 1)
    results = _generate_results(sorted(operands)[-MAX_OPERANDS:])
    return any(abs(abs(result) - value) < tolerance for result in results)


def _generate_results(operands: list[Decimal]) -> Iterator[Decimal]:
    for a in operands:
        yield 100 - a
        for factor in CONVERSION_FACTORS:
            yield from (a * factor, a / factor)
    for a, b in permutations(operands, 2):
        yield from (a + b, a - b, a * b, (a + b) / 2)
        if b:
            yield from (a / b, 100 * a / b, 100 * (a - b) / b)
    for terms in combinations(operands, 3):
        yield from (total := sum(terms, Decimal()), total / 3)
    yield sum(operands, Decimal())
