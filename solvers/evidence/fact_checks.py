"""Mechanical checks of statements and answers against their cited sentences, the same for every kind of run."""

import re
from collections.abc import Collection, Sequence

from claimcut.graph_server.tokenization import (
    FUNCTION_WORDS,
    MONTHS,
    find_names,
    find_words,
    has_negation,
    normalize_phrase,
    tokenize_words,
)
from claimcut.solvers.evidence.arithmetic import find_numbers, find_signs_and_scales, is_derivable
from claimcut.solvers.passages import Passage
from claimcut.solvers.runs import AnswerRejectedError, Gap, GapKind, RejectionReason

PRECEDING_CHARACTERS = 400
MAX_TABLE_HEADER_LINES = 3
INFLECTED_PREFIX_LENGTH = 4
POLAR_ANSWERS = frozenset(
    "yes no true false ja nein nee nej nei oui non si sim nao tak nie evet да нет 是 是的 否 不是 はい いいえ".split()
)
CURRENCY_WORDS = frozenset("dollar dollars euro euros pound pounds percent".split())
POLAR_GAP = Gap(GapKind.UNCONFIRMED, "no quote can show a yes, a no or a choice")
_MONTH = re.compile(rf"\b(?:{MONTHS})\b|\d{{4}}-\d\d-\d\d", re.I)


def check_statement(statement: str, evidence: Sequence[Passage], documents: Sequence[Passage]) -> Gap | None:
    """Compare the numbers, names and negation of `statement` with `evidence`.

    Returns:
        None if all agree, or an `UNCONFIRMED` gap for a difference that a rewording may explain.

    Raises:
        AnswerRejectedError: There is no evidence, or a number can neither be found in it nor be derived from it.
    """
    gap = check_numbers_and_names(statement, evidence, documents)
    if has_negation(statement) not in [has_negation(sentence.text) for sentence in evidence]:
        gap = gap or Gap(GapKind.UNCONFIRMED, "only one of a statement and its source is negated")
    return gap


def check_numbers_and_names(statement: str, evidence: Sequence[Passage], documents: Sequence[Passage]) -> Gap | None:
    """Like `check_statement`, but without the negation."""
    if not evidence:
        raise AnswerRejectedError(RejectionReason.NOT_GROUNDED, "it has no source sentence")
    context = "\n".join(get_sentence_context(sentence, documents) for sentence in evidence)
    gap = _check_numbers(statement, evidence, context, is_table=any("|" in sentence.text for sentence in evidence))
    # A sentence's first word is capitalized whether or not it is a name.
    names = " ".join(statement[start:end] for start, end in find_names(statement) if start or " " in statement[:end])
    if missing := _list_missing_words(names, set(tokenize_words(context))):
        gap = gap or Gap(GapKind.UNCONFIRMED, f"no cited sentence contains “{missing[0]}”")
    return gap


def check_answer(answer: str, evidence: Sequence[Passage], question: str) -> Gap | None:
    """Return None if `evidence` states `answer`, or an `UNCONFIRMED` gap if it may be derived or reworded from it.

    Raises:
        AnswerRejectedError: There is no evidence, or it cannot be the source of one of the answer's names or numbers.
    """
    if not evidence:
        raise AnswerRejectedError(RejectionReason.NOT_GROUNDED, "it has no source sentence")
    if is_polar_answer(answer):
        return POLAR_GAP
    if gap := _check_numbers(answer, evidence, ""):
        return gap
    text = "\n".join(sentence.titled_text for sentence in evidence)
    words = set(tokenize_words(text))
    if find_numbers(answer):  # The question or a currency sign may give the unit.
        words |= {*tokenize_words(question), *CURRENCY_WORDS}
    if not _list_missing_words(answer, words):
        return _check_clause(answer, text, question)
    prefixes = {word[:INFLECTED_PREFIX_LENGTH] for word in words}
    spans = [(start, end) for start, end in find_names(answer) if start or " " in answer[:end] or end == len(answer)]
    name_words = _list_missing_words(" ".join(answer[start:end] for start, end in spans), ())
    unknown_count = sum(word[:INFLECTED_PREFIX_LENGTH] not in prefixes for word in name_words)
    if unknown_count and 2 * unknown_count >= len(name_words) and not find_numbers(answer):
        raise AnswerRejectedError(RejectionReason.NOT_GROUNDED, "no cited sentence contains it")
    return Gap(GapKind.UNCONFIRMED, "its source has other words for it")


def is_polar_answer(answer: str) -> bool:
    return "".join(tokenize_words(re.split("[,，]", answer)[0])) in POLAR_ANSWERS


def contains_answer(sentence: Passage, answer: str) -> bool:
    """Return whether `sentence` has the answer's words in order or, for a numeric answer, its numbers."""
    numbers = find_numbers(answer)
    if numbers and len(tokenize_words(answer)) <= 3:
        return numbers <= find_numbers(sentence.text)
    return normalize_phrase(answer) in normalize_phrase(sentence.text)


def get_sentence_context(sentence: Passage, documents: Sequence[Passage]) -> str:
    """Return the sentence with its title, and its table's header or the text that its pronouns may refer to."""
    text = documents[sentence.document].text
    preceding = text[max(0, sentence.start - PRECEDING_CHARACTERS) : sentence.start]
    if "|" in sentence.text:
        table_start = text.rfind("\n\n", 0, sentence.start) + 1
        lines = text[table_start : sentence.start].split("\n", MAX_TABLE_HEADER_LINES + 1)
        preceding = "\n".join(lines[:MAX_TABLE_HEADER_LINES])
    return f"{preceding}\n{sentence.titled_text}"


def _check_clause(answer: str, text: str, question: str) -> Gap | None:
    """Check the source around an answer whose words it contains."""
    if span := find_words(text, answer):
        clause = re.split(r"[,;:.\n，。]", text[: span.start])[-1]
        if has_negation(clause) and not has_negation(question):
            return Gap(GapKind.UNCONFIRMED, "its source negates it")
        return None
    # A middle name or a county may be omitted, but "Ada Lind" is not in "Ada Roe and Hugo Lind".
    for start, end in find_names(answer):
        name_words = set(tokenize_words(answer[start:end]))
        if not any(name_words <= set(tokenize_words(text[slice(*span)])) for span in find_names(text)):
            return Gap(GapKind.UNCONFIRMED, f"no cited sentence contains “{answer[start:end]}” as one name")
    return None


def _check_numbers(statement: str, evidence: Sequence[Passage], context: str, is_table: bool = False) -> Gap | None:
    text = "\n".join(sentence.titled_text for sentence in evidence)
    source_numbers = find_numbers(text)
    missing = sorted(find_numbers(statement) - source_numbers - (find_numbers(context) if is_table else set()))
    item_count = max(len(find_names(text)), text.count(",") + 1, len(evidence))
    for number in missing:
        is_count = number <= item_count
        is_duration = number < 1000 and len(_MONTH.findall(text)) > 1 and not number % 1
        if not (is_count or is_duration or number in find_numbers(context) or is_derivable(number, source_numbers)):
            raise AnswerRejectedError(RejectionReason.NOT_GROUNDED, f"no cited sentence contains {number}")
    if missing:
        return Gap(GapKind.UNCONFIRMED, f"the model, not code, derived {missing[0]}")
    for number in find_numbers(statement):
        written, source = find_signs_and_scales(statement, number), find_signs_and_scales(text, number)
        for sign, scale in written if source else ():
            if not any(
                sign == source_sign and (scale == source_scale or not (scale and source_scale))
                for source_sign, source_scale in source
            ):
                return Gap(GapKind.UNCONFIRMED, f"its source gives {number} another sign or scale")
    return None


def _list_missing_words(text: str, source_words: Collection[str]) -> list[str]:
    words = (word for word in tokenize_words(text) if word not in FUNCTION_WORDS and not find_numbers(word))
    return [word for word in words if word not in source_words]
