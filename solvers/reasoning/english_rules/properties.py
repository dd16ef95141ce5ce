"""Questions on whether two named things have a property, which code reads from the passage on each."""

import re

from claimcut.graph_server.tokenization import NEGATION, get_stems
from claimcut.solvers.passages import Passage
from claimcut.solvers.reasoning.english_rules.answer_validation import find_closest_sentence
from claimcut.solvers.reasoning.english_rules.question_parser import ParsedQuestion, mask_entities
from claimcut.solvers.retrieval.lexical import PassageIndex
from claimcut.solvers.runs import ReasoningStep

_DEGREE = re.compile(r"\b(?:than|same|more|most|less|least|fewer|first|last|either|\w{3,}est|(?:is|was|an?) \w+er)\b")
_IGNORED_STEMS = get_stems("type kind sort located considered known based found example")


def match_property(question: ParsedQuestion, index: PassageIndex) -> ReasoningStep | None:
    """Answer "Are A and B both …?" and "Which is …, A or B?" by the words that each passage has of the question.

    A small model is at chance on these. Words cannot show more than that, so the answer needs a run that agrees.
    """
    masked = mask_entities(question.text, question.entities)
    if not question.options or _DEGREE.search(masked) or NEGATION.search(masked):
        return None
    names = [question.text[slice(*span)] for span in question.entities]
    entities = list(question.options) if question.kind == "choice" else _find_conjoined_entities(question)
    passages = [list(index.find_mentions(entity)) for entity in entities]
    if len(entities) != 2 or not all(passages):
        return None
    query_terms = (
        _get_singular_stems(" ".join([masked.replace("X", ""), *(name for name in names if name not in entities)]))
        - _IGNORED_STEMS
    )
    matched_terms = [
        query_terms & _get_singular_stems(" ".join(_truncate_at_negation(entity_passages)))
        for entity_passages in passages
    ]
    if question.kind == "choice":
        answer = (
            None
            if len(matched_terms[0]) == len(matched_terms[1])
            else entities[len(matched_terms[1]) > len(matched_terms[0])]
        )
    else:
        answer = "no" if matched_terms[0] != matched_terms[1] else "yes" if matched_terms[0] == query_terms else None
    if not answer or not any(matched_terms):
        return None
    sentences = (
        [sentence for passage in entity_passages for sentence in passage.sentences] for entity_passages in passages
    )
    return ReasoningStep(
        question.text,
        answer,
        tuple(find_closest_sentence(" ".join(query_terms), entity_sentences, index) for entity_sentences in sentences),
    )


def _find_conjoined_entities(question: ParsedQuestion) -> list[str]:
    first_two = question.entities[:2]
    joined = len(first_two) == 2 and re.fullmatch(
        r'"?,? and (?:the )?"?', question.text[first_two[0].end : first_two[1].start]
    )
    return [question.text[slice(*span)] for span in first_two] if joined else []


def _truncate_at_negation(passages: list[Passage]) -> list[str]:
    """Return each sentence, up to its first negation."""
    return [NEGATION.split(sentence.text)[0] for passage in passages for sentence in passage.sentences]


def _get_singular_stems(text: str) -> set[str]:
    return {stem.removesuffix("s") if len(stem) > 3 else stem for stem in get_stems(text)}
