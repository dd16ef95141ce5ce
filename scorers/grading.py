"""Grading of a predicted answer against the accepted answers."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from claimcut.data.records import Question, Rules
from claimcut.scorers.normalization import fold_typography, tokenize_answer
from claimcut.scorers.official import compute_official_scores, compute_token_f1, tokenize_official
from claimcut.scorers.quantities import match_quantities, parse_quantity

MAX_LIST_ITEMS = 50
_CONJUNCTION = re.compile(r"(?:, ?| )(?:and|und) |; ?(?:and )?", re.IGNORECASE)
_COMMA = re.compile(r", |(?<!\d),|,(?!\d)")
_ORDER_WORDS = frozenset("order ordered sequence rank ranked sort sorted respectively chronologically".split())


class Grade(NamedTuple):
    """Scores between 0 and 1, each the best over the accepted answers."""

    em: float
    f1: float
    contains: float


def grade_answer(prediction: str | None, question: Question) -> Grade:
    """Grade `prediction` by `question.rules`. None is an abstention, which only an unanswerable question accepts."""
    accepted = question.answers if question.answerable else None
    return grade_text(prediction, accepted, question.rules, question.question)


def grade_text(
    prediction: str | None, accepted: Sequence[str] | None, rules: Rules = "general", question: str = ""
) -> Grade:
    """Grade an answer without a `Question` record.

    Args:
        prediction: The predicted answer, or None for an abstention.
        accepted: The accepted answers, or None if the question is unanswerable.
        rules: `general`, or the benchmark whose official normalization applies.
        question: The question's text, which may name a unit or a scale, or ask for an order.
    """
    if prediction is None or accepted is None:
        score = float(prediction is None and accepted is None)
        return Grade(score, score, score)
    if rules != "general":
        em, f1 = compute_official_scores(prediction, accepted, rules)
        tokens = tokenize_official(prediction)
        return Grade(em, f1, float(em or any(_contains_tokens(tokens, tokenize_official(gold)) for gold in accepted)))
    question_tokens = frozenset(tokenize_answer(question))
    if any(_match_answer(prediction, gold, question_tokens) for gold in _drop_unscaled(accepted, question_tokens)):
        return Grade(1.0, 1.0, 1.0)
    tokens = tokenize_answer(prediction)
    f1 = max((compute_token_f1(tokens, tokenize_answer(gold)) for gold in accepted), default=0.0)
    return Grade(0.0, f1, float(any(_contains_answer(tokens, gold) for gold in accepted)))


def _drop_unscaled(accepted: Sequence[str], question_tokens: frozenset[str]) -> list[str]:
    """Remove "4" if "4 million" is accepted too. That still matches "4", but no longer "4 percent"."""
    quantities = {gold: parse_quantity(gold, question_tokens) for gold in accepted}
    scaled = {quantity.number for quantity in quantities.values() if quantity and quantity.scale > 1}
    return [
        gold
        for gold, quantity in quantities.items()
        if not quantity or quantity.scale > 1 or quantity.unit or quantity.number not in scaled
    ]


def _match_answer(prediction: str, gold: str, question_tokens: frozenset[str]) -> bool:
    if _match_span(prediction, gold, question_tokens):
        return True
    predicted_spans, gold_spans = _split_spans(prediction), _split_spans(gold)
    if not 1 < len(predicted_spans) == len(gold_spans) <= MAX_LIST_ITEMS:
        return False
    if not _is_list(gold) or question_tokens & _ORDER_WORDS:
        return all(_match_span(*pair, question_tokens) for pair in zip(predicted_spans, gold_spans, strict=True))
    for gold_span in gold_spans:
        matches = [span for span in predicted_spans if _match_span(span, gold_span, question_tokens)]
        if not matches:
            return False
        predicted_spans.remove(gold_span if gold_span in matches else matches[0])
    return True


def _match_span(prediction: str, gold: str, question_tokens: frozenset[str]) -> bool:
    if tokenize_answer(prediction) == tokenize_answer(gold):
        return True
    if expected := parse_quantity(gold, question_tokens):
        predicted = parse_quantity(prediction, question_tokens)
        return predicted is not None and match_quantities(predicted, expected, question_tokens)
    return False


def _split_spans(text: str) -> list[str]:
    spans = [span for part in _CONJUNCTION.split(fold_typography(text)) for span in _COMMA.split(part)]
    return [span for span in spans if span.strip()]


def _is_list(text: str) -> bool:
    """Return whether `text` is an enumeration. Two parts around a comma, as in "Paris, Texas", are not."""
    return bool(_CONJUNCTION.search(fold_typography(text))) or len(_split_spans(text)) > 2


def _contains_answer(tokens: list[str], gold: str) -> bool:
    spans = (_is_list(gold) and _split_spans(gold)) or [gold]
    return all(_contains_tokens(tokens, tokenize_answer(span)) for span in spans)


def _contains_tokens(tokens: list[str], gold: list[str]) -> bool:
    return bool(gold) and f" {' '.join(gold)} " in f" {' '.join(tokens)} "
