"""Conversion of one row, in a benchmark's layout or a user-defined one, to a question."""

import html
import logging
import re
from typing import Any

from claimcut.data.cells import parse_list
from claimcut.data.documents import AnnotatedDocuments, parse_documents
from claimcut.data.records import Question
from claimcut.data.row import Row

logger = logging.getLogger(__name__)

# Beside `ground_truth` or RAGAS's `reference`, `answer` is a model's output, so it comes last.
FIELDS = {
    "id": ("_id", "question_id", "qid", "uid"),
    "question": ("query", "question_text", "user_input", "input", "prompt"),
    "documents": (
        *("document", "docs", "doc", "context", "contexts", "paragraphs", "paragraph", "passages", "passage"),
        *("ctxs", "retrieved_contexts", "reference_contexts", "sources", "evidence", "evidence_list", "text"),
    ),
    "expected_answer": (
        *("expected_answers", "golden_answers", "golden_answer", "gold_answers", "gold_answer", "ground_truth"),
        *("ground_truths", "correct_answer", "reference_answer", "expected_output", "expected", "gold", "target"),
        *("reference", "answers", "answer"),
    ),
    "answer_aliases": ("aliases",),
    "answerable": ("is_answerable",),
    "cluster": ("cluster_id",),
    "kind": ("type", "question_type"),
    "supporting_facts": (),
    "question_decomposition": (),
}
IGNORED_COLUMNS = ("level", "evidences", "evidences_id", "entity_ids", "answer_id")
INTEGRAL_DECIMAL = re.compile(r"-?\d+\.0")


def parse_question(row: Row, default_id: str, *, need_answer: bool = True, need_documents: bool = True) -> Question:
    """Parse `row`. Without `need_answer` the answer is optional. Without `need_documents` no documents are read."""
    question, steps, answerable = row.text("question"), get_sub_questions(row), _is_answerable(row)
    annotated = _parse_row_documents(row, steps, answerable) if need_documents else AnnotatedDocuments()
    has_label = answerable and (need_answer or row.has("expected_answer"))
    return Question(
        id=row.optional("id") or default_id,
        question=question,
        documents=annotated.documents,
        answers=_parse_answers(row) if has_label else (),
        answerable=answerable,
        rules="musique" if steps else "hotpotqa" if "supporting_facts" in row.values else "general",
        units=annotated.unit_ends,
        evidence=_parse_evidence(row, annotated) if answerable and need_documents else (),
        cluster=row.optional("cluster"),
        kind=row.optional("kind") or (f"{len(steps)}-hop" if steps else None),
    )


def _parse_row_documents(row: Row, steps: list[dict[str, Any]], answerable: bool) -> AnnotatedDocuments:
    if "documents" in row.values:
        value = row.nested("documents")
        return AnnotatedDocuments() if value == [] and not answerable else parse_documents(row, "documents", value)
    if not steps:
        hint = f", rename the one of {list(row.unused)!r:.200} that holds them" if row.unused else ""
        raise row.error("documents", f"missing. Add them{hint}, or give all questions one corpus with -T corpus=PATH.")
    # FlashRAG keeps only MuSiQue's supporting paragraphs, inside the steps.
    paragraphs = {
        str(step.get("paragraph_support_idx", i)): step.get("support_paragraph") for i, step in enumerate(steps)
    }
    return parse_documents(row, "question_decomposition", list(paragraphs.values()))


def get_sub_questions(row: Row) -> list[dict[str, Any]]:
    """Return MuSiQue's single-hop steps, or an empty list for other layouts."""
    if "question_decomposition" not in row.values:
        return []
    steps = _get_items(row, "question_decomposition")
    if not all(isinstance(step, dict) for step in steps):
        raise row.error("question_decomposition", "expected a list of objects, as in MuSiQue. Rename or remove it.")
    return steps


def _is_answerable(row: Row) -> bool:
    marked = row.flag("answerable")
    null = row.values.get("expected_answer", "") is None
    if null and marked:
        raise row.error("expected_answer", "null, but the row is marked answerable. Give the answer.")
    return marked is not False and not null


def _parse_answers(row: Row) -> tuple[str, ...]:
    if "expected_answer" in row.values and not _get_items(row, "expected_answer"):
        remedy = "Give the answer or, if the documents hold none, set 'answerable' to false."
        raise row.error("expected_answer", f"empty. {remedy}")
    answers = row.texts("expected_answer")
    if isinstance(truth := row.values["expected_answer"], bool):
        answers.append("yes" if truth else "no")
    if "answer_aliases" in row.values and _get_items(row, "answer_aliases"):
        answers += row.texts("answer_aliases")
    # pandas saves 1994 as 1994.0, which the official scorers would read as 19940.
    answers += [answer[:-2] for answer in answers if INTEGRAL_DECIMAL.fullmatch(answer)]
    return tuple(dict.fromkeys(answers))


def _parse_evidence(row: Row, annotated: AnnotatedDocuments) -> tuple[tuple[int, int], ...]:
    evidence = {(i, unit) for i in annotated.supporting for unit in range(len(annotated.unit_ends[i]))}
    if "supporting_facts" not in row.values:
        return tuple(sorted(evidence))
    index = {document.title: i for i, document in reversed(list(enumerate(annotated.documents)))}
    for fact in _get_items(row, "supporting_facts"):
        match fact:
            case [str(title), int(unit)] | {"title": str(title), "sent_id": int(unit)}:
                i = index.get(html.unescape(title.strip()), index.get(title.strip()))
            case _:
                raise row.error("supporting_facts", f"expected a title and a sentence number, found {fact!r:.60}.")
        if i is not None and 0 <= unit < len(annotated.unit_ends[i]):
            evidence.add((i, unit))
        else:  # the official files have a few such labels, so this cannot be an error
            logger.warning(
                "%s: the supporting fact %.80r is not in the documents, and is not used.", row.location, fact
            )
    return tuple(sorted(evidence))


def _get_items(row: Row, field: str) -> list[Any]:
    return parse_list(row.nested(field)) if row.has(field) else []
