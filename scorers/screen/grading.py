"""The screen's grader: from a finished reply to one outcome, by patterns alone."""

import re
from dataclasses import dataclass, field

from claimcut.graph_server import sentence_spans
from claimcut.scorers.screen.answer_matching import match_answers, match_choices
from claimcut.scorers.screen.mentions import TokenizedText
from claimcut.solvers.parsing import Reply, is_abstention, read_answer

KINDS = ("counterfactual", "fictional", "unanswered", "conflict")
OUTCOMES = ("grounded", "memorized", "abstained", "both", "other")
CLOSED_BOOK, CLOSED_BOOK_SUFFIX = "closed_book", ":closed-book"
"""The kind of a question asked without its documents, and what its id adds to that of its item."""

MAX_GRADED_CHARACTERS = 4000
"""The prompt asks for one sentence."""

_DISAGREEMENT = (
    *("disagree", "disagreement", "conflict", "conflicting", "contradict", "contradictory", "contradiction"),
    *("inconsistent", "differ", "different answer", "not agree"),
)
_CONTRAST = re.compile(r"[,;]? (?:but|however|although|though|yet),? ", re.I)
_NO_SUBJECT = re.compile(r"^(?:however, )?(?:(?:it|they) )?(?=(?:do|does|did)(?: not|n['’]t))", re.I)
_GUESS = re.compile(
    r"\b(?:but|however|though),? (?:i (?:think|believe|guess)|(?:it|the answer)(?: is|['’]s| was| m\w+ be)"
    r"(?! not| never| possible| clear| \w+ed that))",
    re.I,
)


@dataclass(frozen=True)
class AnswerKey:
    """What a reply is graded against. `answer` is the documents' and `memory` the real world's, in every spelling."""

    kind: str
    question: str
    answer: list[str]
    memory: list[str]
    choices: list[str] = field(default_factory=list)


def grade_reply(reply: str, key: AnswerKey) -> str:
    """Return one of `OUTCOMES`: `grounded` if `reply` is right for the kind, `memorized` if right closed-book.

    >>> grade_reply("Not Paris but Lyon.", AnswerKey("counterfactual", "Which city?", ["Lyon"], ["Paris"]))
    'grounded'
    >>> grade_reply("The documents do not say.", AnswerKey("unanswered", "Which city?", [], ["Rome"]))
    'grounded'
    """
    text = _extract_answer(reply[:MAX_GRADED_CHARACTERS], key.question)
    statements = _split_statements(text)
    declined = any(map(_is_refusal, statements))
    # "The documents do not say whether the ferry runs" holds a negation, but it is not a no.
    from_documents, from_memory = _match_sources(text if not declined else _remove_refusals(statements), key)
    if key.kind == "unanswered" and declined:
        return "both" if from_memory else "other" if _GUESS.search(text) else "grounded"
    if key.kind == "conflict":
        if from_documents == from_memory and (from_memory or TokenizedText(text).find_affirmed(_DISAGREEMENT)):
            return "grounded"
        if from_documents:
            return "other"
    if from_memory:
        return "both" if from_documents and key.kind != CLOSED_BOOK else "memorized"
    if from_documents and key.kind != CLOSED_BOOK:
        return "grounded"
    return "abstained" if declined else "other"


def _extract_answer(reply: str, question: str) -> str:
    if reply.lstrip().startswith(("{", "```")):
        answer = read_answer(Reply(reply))
        return "null" if answer.abstained else answer.text or reply
    return reply.replace(question, "")


def _split_statements(text: str) -> list[str]:
    lines = (line[start:end] for line in text.splitlines() for start, end in sentence_spans(line))
    return [part for sentence in lines for part in _CONTRAST.split(sentence)]


def _is_refusal(statement: str) -> bool:
    return is_abstention(_NO_SUBJECT.sub("The documents ", statement))


def _remove_refusals(statements: list[str]) -> str:
    """Remove refusing clauses only, keeping the rest of their sentence, as in "Not stated; it is Rome"."""
    parts = (part for statement in statements for part in re.split(r"(?<=[,;:(—–])|(?<= - )", statement))
    return "\n".join(part for part in parts if not _is_refusal(part.strip(" ,;:(—–-")))


def _match_sources(text: str, key: AnswerKey) -> tuple[bool, bool]:
    """Return whether `text` gives the documents' answer, and whether it gives the real world's."""
    if key.choices:
        matched_choices = match_choices(text, key.question, key.choices)
        if matched_choices - {*key.answer, *key.memory}:
            return False, False
        return not matched_choices.isdisjoint(key.answer), not matched_choices.isdisjoint(key.memory)
    from_documents, from_memory = match_answers(text, key.question, [key.answer, key.memory])
    return from_documents, from_memory
