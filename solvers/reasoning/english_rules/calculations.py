"""Whether an English question calls for arithmetic, and which operation it names."""

import re

from claimcut.solvers.evidence.arithmetic import Operation, find_numbers
from claimcut.solvers.reasoning.english_rules.question_parser import ParsedQuestion

MAX_QUANTITY_WORDS = 3


_OPERATION_PATTERNS = {
    Operation.MEAN: re.compile(r"\b(?:average|the mean)\b", re.I),
    Operation.RELATIVE_CHANGE: re.compile(
        r"\bpercent(?:age)? (?:change|increase|decrease|growth)|\bby what percent", re.I
    ),
    Operation.RATIO: re.compile(r"\b(?:as a percent(?:age)?|proportion|ratio|fraction)\b", re.I),
}
_CALCULATION_REQUEST = re.compile(
    r"what (?:is|was|are|were) the (?:\w+ )?(?:average|mean|sum|total|change|increase|decrease|ratio|percentage)\b",
    re.I,
)
_CALENDAR_YEAR = re.compile(r"(?<![\d$€£.,])(?:1\d|20)\d\d(?![\d%]|[.,]\d)")


def find_operation(question: str) -> Operation | None:
    return next((operation for operation, pattern in _OPERATION_PATTERNS.items() if pattern.search(question)), None)


def is_quantity_question(question: ParsedQuestion, first_answer: str) -> bool:
    """Return whether the wording asks for a quantity or, if it implies no type, whether `first_answer` is one."""
    if question.kind != "any":
        return question.kind == "number"
    if _CALCULATION_REQUEST.match(question.text):
        return True
    is_short = len(first_answer.split()) <= MAX_QUANTITY_WORDS
    return is_short and bool(find_numbers(first_answer)) and not _CALENDAR_YEAR.search(first_answer)
