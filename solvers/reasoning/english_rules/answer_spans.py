"""From the words that a model copied to the whole name, date or number that its source gives."""

import re

from claimcut.graph_server.tokenization import find_names, get_stems, normalize_phrase, tokenize_words
from claimcut.solvers.reasoning.english_rules.question_parser import ParsedQuestion
from claimcut.solvers.reasoning.english_rules.values import DATE


def expand_answer_span(answer: str, sentence: str, question: ParsedQuestion) -> str:
    if question.kind == "date":
        return _find_unique_span(DATE.findall(sentence), answer)
    if question.kind == "number":  # "How many miles …?" has given the unit.
        number, _, unit = answer.partition(" ")
        is_unit_given = unit.isalpha() and any(word.startswith(unit.lower()) for word in tokenize_words(question.text))
        return number if is_unit_given and number[-1].isdigit() else answer
    if "name" in get_stems(question.text):  # A first or a middle name may be the expected answer.
        return answer
    found = [sentence[start:end].removeprefix("The ") for start, end in find_names(sentence)]
    if expansion := next((name for name in found if _is_abbreviation(answer, name, sentence)), None):
        return expansion
    full_name = _find_unique_span(found, answer)
    one_more_word = len(tokenize_words(full_name)) == len(tokenize_words(answer)) + 1 <= 3 and normalize_phrase(
        full_name
    ).startswith(normalize_phrase(answer))
    return (
        full_name
        if one_more_word and not get_stems(full_name) - get_stems(answer) <= get_stems(_join_entities(question))
        else answer
    )


def _find_unique_span(spans: list[str], answer: str) -> str:
    """Return the span that contains `answer`, or `answer` if there is not exactly one."""
    containing = {span for span in spans if normalize_phrase(answer) in normalize_phrase(span)}
    return containing.pop() if len(containing) == 1 else answer


def _is_abbreviation(answer: str, name: str, sentence: str) -> bool:
    initials = "".join(word[0] for word in name.split() if word[0].isupper())
    return len(answer) > 1 and answer == initials and bool(re.search(rf"\(\W*{re.escape(answer)}\b", sentence))


def _join_entities(question: ParsedQuestion) -> str:
    return " ".join(question.text[start:end] for start, end in question.entities)
