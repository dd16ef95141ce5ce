"""Mechanical checks of a short answer: its type, and the shown sentence that contains it."""

import re
from collections.abc import Sequence
from contextlib import suppress

from claimcut.graph_server.tokenization import find_names, get_stems, normalize_phrase, tokenize_words
from claimcut.solvers.evidence.arithmetic import find_numbers
from claimcut.solvers.evidence.citation import prune_evidence
from claimcut.solvers.evidence.fact_checks import POLAR_GAP, check_answer, is_polar_answer
from claimcut.solvers.passages import Passage
from claimcut.solvers.reasoning.english_rules.answer_spans import expand_answer_span
from claimcut.solvers.reasoning.english_rules.evidence_gaps import find_evidence_gap
from claimcut.solvers.reasoning.english_rules.question_parser import ParsedQuestion
from claimcut.solvers.reasoning.english_rules.values import DATE
from claimcut.solvers.retrieval.lexical import PassageIndex, get_subjects
from claimcut.solvers.runs import AnswerRejectedError, Gap, GapKind, ReasoningStep, RejectionReason, select_worst_gap

MAX_CANDIDATES = 60

_NUMERAL = re.compile(r"\b\d+(?:[,.]\d+)*\b|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)\b")
YEAR = re.compile(r"(?<![\d,.])\d{3,4}(?![\d,]\d)(?: BCE?\b)?")
_CANDIDATE_PATTERNS = {"year": YEAR, "date": re.compile(f"{DATE.pattern}|{YEAR.pattern}", re.I), "number": _NUMERAL}
_NUMBER_WORD = re.compile(
    r"\d|\b(?:no(?:ne)?|zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif"
    r"|six|seven|eigh|nine)ty|dozens?|hundreds?|thousands?|millions?|billions?|twice|once)\b",
    re.I,
)
_ALTERNATIVE = re.compile(r" (?:or|oder|ou|o|или) |还是|或|哪个")
_TIME_WORD = re.compile(r"\b(?:[A-Z]\w+|century|before|after|during|since|until|spring|summer|autumn|fall|winter)\b")


def validate_answer(
    answer: str, question: ParsedQuestion, context_passages: Sequence[Passage], index: PassageIndex
) -> ReasoningStep:
    answer = coerce_answer_type(answer, question)
    context_passages = [passage for passage in context_passages if passage.sentences]
    gap: Gap | None
    if question.options or (is_polar_answer(answer) and question.kind == "any"):
        evidence, gap = _find_entity_sentences(question, context_passages, index), POLAR_GAP
    else:
        source = _find_answer_sentence(answer, question, context_passages, index)
        if (
            question.kind == "number"
            and re.fullmatch(r"\d{4}", answer)
            and f" in {answer} " in normalize_phrase(source.text)
        ):
            raise AnswerRejectedError(RejectionReason.WRONG_FORM, "it is a year")
        answer = expand_answer_span(answer, source.text, question)
        evidence = _find_evidence_chain(source, question, context_passages, index)
        gap = find_evidence_gap(source.text, answer, question) or check_answer(answer, [source], question.text)
    return ReasoningStep(question.text, answer, tuple(dict.fromkeys(evidence)), gap=gap)


def validate_cited_answer(answer: str, question: ParsedQuestion, evidence: Sequence[Passage]) -> ReasoningStep:
    """Check an answer against the sentences that its run cites. An unexpected form is a gap, not a rejection."""
    form_gap = None
    try:
        answer = coerce_answer_type(answer, question)
    except AnswerRejectedError as error:
        if error.rejection.reason == RejectionReason.NOT_GROUNDED:
            raise
        form_gap = Gap(GapKind.UNCONFIRMED, error.rejection.message)
    if evidence and answer in question.options:
        return ReasoningStep(question.text, answer, tuple(evidence), gap=POLAR_GAP)
    source_gap = check_answer(answer, evidence, question.text)
    relation_gap = find_evidence_gap(" ".join(sentence.text for sentence in evidence), answer, question)
    return ReasoningStep(
        question.text, answer, tuple(evidence), gap=select_worst_gap([form_gap, source_gap, relation_gap])
    )


def list_candidates(question: ParsedQuestion, context_passages: Sequence[Passage]) -> list[str]:
    """Return the spans of the passages that have the expected answer type."""
    if question.options:
        return list(dict.fromkeys(question.options))
    pattern, found = _CANDIDATE_PATTERNS.get(question.kind), []
    for text in (passage.text for passage in context_passages):
        spans = [match.span() for match in pattern.finditer(text)] if pattern else find_names(text)
        for start, end in spans:
            with suppress(AnswerRejectedError):
                found.append(coerce_answer_type(text[start:end], question))
    return list(dict.fromkeys(found))[:MAX_CANDIDATES]


def coerce_answer_type(answer: str, question: ParsedQuestion) -> str:
    """Return the part of `answer` that has the expected type, or raise `AnswerRejectedError`."""
    if question.options:
        matches = [option for option in question.options if normalize_phrase(option) == normalize_phrase(answer)] or [
            option
            for option in question.options
            if normalize_phrase(option) in normalize_phrase(answer)
            or normalize_phrase(answer) in normalize_phrase(option)
        ]
        if len(matches) != 1:
            raise AnswerRejectedError(RejectionReason.WRONG_FORM, "it is not one of the choices")
        return matches[0]
    without_aside = re.sub(r"(?<=\w) \([^()]*\)$", "", answer)
    if find_numbers(without_aside) or not find_numbers(answer) or question.kind == "name":
        answer = without_aside
    if not tokenize_words(answer):
        raise AnswerRejectedError(RejectionReason.NOT_GROUNDED, "it has no words")
    if _repeats_question(answer, question):
        raise AnswerRejectedError(RejectionReason.REPEATS_QUESTION, "it repeats the question")
    if question.kind == "year" and len(years := YEAR.findall(answer)) == 1:
        return str(years[0])
    if not _matches_answer_type(answer, question):
        raise AnswerRejectedError(
            RejectionReason.WRONG_FORM, f"the question asks for a {question.kind}, which {answer!r} is not"
        )
    return answer


def _repeats_question(answer: str, question: ParsedQuestion) -> bool:
    """A question with "or" may offer its own answer."""
    question_text = question.text.removeprefix("Who or what ")
    answer_words, question_words = (normalize_phrase(text.replace(" & ", " and ")) for text in (answer, question_text))
    return answer_words.replace(" the ", " ", 1) in question_words and not _ALTERNATIVE.search(question_text)


def _matches_answer_type(answer: str, question: ParsedQuestion) -> bool:
    match question.kind:
        case "year":
            return any(map(str.isdigit, answer))
        case "date":
            return bool(re.search(r"\d", answer) or _TIME_WORD.search(answer))
        case "number":
            return bool(_NUMBER_WORD.search(answer))
        case "name":
            return any(map(str.isalpha, answer))
        case _:
            return True


def _find_answer_sentence(
    answer: str, question: ParsedQuestion, context_passages: Sequence[Passage], index: PassageIndex
) -> Passage:
    """Return the shown sentence that contains `answer` and is most similar to the question."""
    key = normalize_phrase(answer)
    sentences = [sentence for passage in context_passages for sentence in passage.sentences]
    found = [sentence for sentence in sentences if key in normalize_phrase(sentence.text)]
    found = found or [passage.sentences[0] for passage in context_passages if key in normalize_phrase(passage.title)]
    found = found or [
        sentence for sentence in sentences if _is_subsequence(tokenize_words(answer), tokenize_words(sentence.text))
    ]
    if not found:
        raise AnswerRejectedError(RejectionReason.NOT_GROUNDED, "no shown sentence contains it")
    return find_closest_sentence(question.text, found, index)


def _is_subsequence(answer_words: list[str], sentence: list[str]) -> bool:
    """A subsequence match allows an omitted middle name or county."""
    rest = iter(sentence)
    return all(word in rest for word in answer_words if word not in ("the", "a", "an"))


def _find_evidence_chain(
    last: Passage, question: ParsedQuestion, context_passages: Sequence[Passage], index: PassageIndex
) -> list[Passage]:
    """Return the sentences that lead from the question to `last`, followed by `last`."""
    evidence = [last]
    for passage in context_passages:
        if passage.document == last.document:
            continue
        source_subjects = [
            name for other in context_passages if other.document == last.document for name in get_subjects(other)
        ]
        links = [
            sentence
            for sentence in passage.sentences
            if any(name in normalize_phrase(sentence.text) for name in source_subjects)
        ]
        covered = set().union(*(get_stems(f"{sentence.title} {sentence.text}") for sentence in evidence))
        best = find_closest_sentence(question.text, links or passage.sentences, index)
        if len(context_passages) <= 2 or (get_stems(question.text) & get_stems(best.text) - covered and links):
            evidence.insert(-1, best)
    return list(prune_evidence(question.text, [last], evidence))


def _find_entity_sentences(
    question: ParsedQuestion, context_passages: Sequence[Passage], index: PassageIndex
) -> list[Passage]:
    """Return one sentence for each entity, since no sentence contains a yes, a no or a choice."""
    evidence = []
    for span in question.entities:
        name = question.text[slice(*span)]
        entity_passages = [
            p for p in context_passages if any(a.document == p.document for a in index.find_mentions(name))
        ]
        sentences = [s for passage in entity_passages for s in passage.sentences]
        sentences = sentences or [
            s
            for passage in context_passages
            for s in passage.sentences
            if normalize_phrase(name) in normalize_phrase(s.text)
        ]
        if sentences:
            evidence.append(find_closest_sentence(question.text, sentences, index))
        elif name in question.options or (len(question.entities) == 2 and index.find_mentions(name)):
            raise AnswerRejectedError(RejectionReason.NOT_GROUNDED, f"no shown passage mentions {name}")
    if not question.entities:
        evidence = [find_closest_sentence(question.text, passage.sentences, index) for passage in context_passages[:1]]
    if not evidence:
        raise AnswerRejectedError(RejectionReason.NOT_GROUNDED, "no shown passage mentions what the question names")
    return evidence


def find_closest_sentence(text: str, sentences: Sequence[Passage], index: PassageIndex) -> Passage:
    return max(sentences, key=lambda sentence: index.sum_idf(get_stems(text) & get_stems(sentence.text)))
