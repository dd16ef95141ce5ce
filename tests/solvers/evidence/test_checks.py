from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimcut.solvers.evidence.arithmetic import evaluate_expression, find_numbers, format_decimal, replace_quantity
from claimcut.solvers.evidence.citation import cite_statement, prune_evidence
from claimcut.solvers.evidence.fact_checks import check_answer, check_statement
from claimcut.solvers.passages import Passage
from claimcut.solvers.runs import AnswerRejectedError

DOCUMENTS = [
    Passage(0, "Tarn Mill", "Ada Roe built the mill in 1871. She paid $1,250.50 for it. The cafe sells scones."),
    Passage(1, "Ada Roe", "Ada Roe was born in Leeds."),
    Passage(2, "Prices", "| Plan | 2019 | 2020 |\n|---|---|---|\n| Solo | 40 | 45 |\n| Team | 310 | 320 |"),
    Passage(3, "Bo Lind", "Bo Lind was born in Bergen."),
]
BUILT, PAID, CAFE = DOCUMENTS[0].sentences


def get_check_result(check, *arguments):
    try:
        return "gap" if check(*arguments) else "passed"
    except AnswerRejectedError:
        return "rejected"


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("$1,250.00 + $480.50 = 1630.5", "1730.5"),
        ("(773 / 7,478) × 100", "10.34"),
        ("0.1 + 0.2", "0.3"),
        ("07 − 10", "-3"),
        ("1 / 3000", "0.000333"),
        ("50 * 2", "100"),
        *((text, None) for text in ("6", "1 / 0", "9 ** 9 ** 9", "len('a') + 1", "(1 + ", "1 + " * 200 + "1", "()")),
    ],
)
def test_evaluate_expression(expression, expected):
    calculation = evaluate_expression(expression)
    assert (calculation and format_decimal(calculation.value)) == expected


@given(st.integers(0, 10**9), st.integers(0, 10**9), st.sampled_from("+-*"))
def test_integer_arithmetic_is_exact(a, b, symbol):
    assert evaluate_expression(f"{a:,} {symbol} {b:,}").value == {"+": a + b, "-": a - b, "*": a * b}[symbol]


@given(st.text() | st.text("0123456789+-*/()., "))
def test_any_text_parses_without_error(text):
    assert all(isinstance(number, Decimal) for number in find_numbers(text))
    if calculation := evaluate_expression(text):
        assert len(calculation.operands) > 1 and format_decimal(calculation.value)


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("Tarn Mill was built in 1871.", "passed"),
        ("Ada Roe paid 1250.5 dollars.", "passed"),
        ("Tarn Mill was built in 1999.", "rejected"),
        ("The mill was built by Tom Lee.", "gap"),
        ("Ada Roe did not build the mill.", "gap"),
        ("Team cost 320 in 2020.", "passed"),
        ("Penguins waddle.", "rejected"),
    ],
)
def test_statement_is_checked_against_cited_sentences(statement, expected):
    assert get_check_result(check_statement, statement, cite_statement(statement, DOCUMENTS), DOCUMENTS) == expected


@pytest.mark.parametrize(
    ("answer", "sentence", "expected"),
    [("1871", BUILT, "passed"), ("1871", CAFE, "rejected"), ("Tom Lee", BUILT, "rejected"), ("Ja", BUILT, "gap")],
)
def test_answer_is_checked_against_evidence(answer, sentence, expected):
    assert get_check_result(check_answer, answer, [sentence], "Who?") == expected


def test_sentences_that_contribute_nothing_are_pruned():
    born, unrelated = DOCUMENTS[1], DOCUMENTS[3]
    assert prune_evidence("Where was the builder of Tarn Mill born?", [born], [unrelated, BUILT, CAFE]) == (BUILT, born)


@pytest.mark.parametrize(
    ("answer", "source"),
    [
        ("$5 billion", "It cost $5 million, of a billion."),
        ("84 miles", "The Vell is 84 km long."),
        ("5 degrees", "It was -5 degrees."),
        ("Hugo Lind", "The mill was not built by Hugo Lind."),
        ("Ada Lind", "Ada Roe and Hugo Lind built it."),
        ("Because there was no water left", "The mill closed when the river dried up."),
    ],
)
def test_answer_that_differs_from_source_has_gap(answer, source):
    assert get_check_result(check_answer, answer, [Passage(0, "", source)], "What?") == "gap"


@pytest.mark.parametrize(
    ("answer", "value", "expected"),
    [
        ("25%", "0.25", "25%"),
        ("24%", "25", "25%"),
        ("1.5 million", "1500000", "1.5 million"),
        ("3.126 kg", "3.126", "3.126 kg"),
        ("−23", "-23", "−23"),
        ("$13", "-23", "-$23"),
        ("10 days", "10.336", "10.34 days"),
    ],
)
def test_replace_quantity_keeps_unit_and_scale(answer, value, expected):
    assert replace_quantity(answer, Decimal(value)) == expected
