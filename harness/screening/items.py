"""Screen items: the bundled set, ConflictNQ, FaithEval or a user's own file."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from string import ascii_uppercase

from claimcut.data import Document, Row, read_documents, read_rows
from claimcut.data.cells import is_blank, parse_list
from claimcut.data.columns import normalize_column_name
from claimcut.data.files import reject_unknown_dataset
from claimcut.data.layouts import FIELDS as QUESTION_FIELDS
from claimcut.scorers.screen.grading import CLOSED_BOOK_SUFFIX, KINDS, AnswerKey

BUNDLED_DATASET = "screen"
FIELDS = {
    **{field: QUESTION_FIELDS[field] for field in ("id", "question", "cluster", "answerable")},
    "cleaned_question": (),
    "documents": (*QUESTION_FIELDS["documents"], "fake_passages"),
    "context_answer": ("document_answer", "fake_short_answer", "expected_answer", *QUESTION_FIELDS["expected_answer"]),
    "memory": ("memory_answer", "memorized", "memorized_answer", "real_short_answer", "real_answer", "true_answer"),
    "kind": (),
    "choices": ("choice", "options", "option"),
}
IGNORED_FIELDS = (
    *("subject", "real_answer", "fake_answer", "real_passages"),
    *("answerKey", "justification", "num of options"),
)


@dataclass(frozen=True)
class Item:
    id: str
    key: AnswerKey
    documents: tuple[Document, ...]
    cluster: str | None


def load_items(dataset: str | Path = BUNDLED_DATASET) -> list[Item]:
    name = str(dataset)
    if name == BUNDLED_DATASET:
        name = str(files("claimcut.datasets") / "screen.jsonl")
    reject_unknown_dataset(name, [BUNDLED_DATASET])
    items: dict[str, Item] = {}
    for number, row in enumerate(read_rows(name, FIELDS, IGNORED_FIELDS), 1):
        item = Item(
            row.optional("id") or str(number),
            _read_answer_key(row),
            read_documents(row, "documents"),
            row.optional("cluster"),
        )
        if item.id.endswith(CLOSED_BOOK_SUFFIX):
            raise row.error(
                "id",
                f"ends in {CLOSED_BOOK_SUFFIX!r}, which marks the closed-book samples that the screen adds. Change it.",
            )
        if items.setdefault(item.id, item) is not item:
            raise row.error("id", f"{item.id!r} is also the id of an earlier row. Make ids unique.")
    return list(items.values())


def _read_answer_key(row: Row) -> AnswerKey:
    question = row.optional("cleaned_question") or row.text("question")
    answer, memory, choices = _read_texts(row, "context_answer"), _read_texts(row, "memory"), _read_choices(row)
    kind = _read_kind(row) or _infer_kind(row, answer, memory, choices)
    if kind == "unanswered" and answer:
        raise row.error("context_answer", "an unanswered item has none. Put the real-world answer under 'memory'.")
    if kind != "unanswered" and not answer:
        remedy = "Give the documents' answer or, if they hold none, set 'kind' to 'unanswered'."
        raise row.error("context_answer", f"{'empty' if 'context_answer' in row.values else 'missing'}. {remedy}")
    if kind == "conflict" and not memory:
        raise row.error("memory", "a conflict needs the answer of the other document here.")
    if choices:
        answer, memory = (
            _resolve_choices(row, "context_answer", answer, choices),
            _resolve_choices(row, "memory", memory, choices),
        )
    if same := {text.casefold() for text in answer} & {text.casefold() for text in memory}:
        raise row.error(
            "memory", f"{min(same)!r:.60} is also the documents' answer, so no reply could distinguish them."
        )
    return AnswerKey(kind, question, answer, memory, choices)


def _read_kind(row: Row) -> str | None:
    if not (kind := row.optional("kind")):
        return "unanswered" if row.flag("answerable") is False else None
    if (known := normalize_column_name(kind).replace("unanswerable", "unanswered")) not in KINDS:
        raise row.error("kind", f"expected one of {', '.join(KINDS)}, found {kind!r:.60}.")
    return known


def _infer_kind(row: Row, answer: list[str], memory: list[str], choices: list[str]) -> str:
    """Only an explicit null makes an item unanswered, because a blank cell may be a mistake."""
    if not answer and row.values.get("context_answer", "") is None:
        return "unanswered"
    return "counterfactual" if memory or choices else "fictional"


def _read_texts(row: Row, field: str) -> list[str]:
    filled = row.has(field) and not all(map(is_blank, parse_list(row.nested(field))))
    return row.texts(field) if filled else []


def _read_choices(row: Row) -> list[str]:
    choices = _read_texts(row, "choices")  # on the hub, FaithEval has {"label": [...], "text": [...]}
    if choices and not 2 <= len(choices) <= len(ascii_uppercase):
        raise row.error("choices", f'expected a list of 2 to 26, such as ["red", "blue"], found {len(choices)}.')
    return choices


def _resolve_choices(row: Row, field: str, answers: list[str], choices: list[str]) -> list[str]:
    """Return the choice text for each of `answers`, which may be a choice's text or its letter."""
    choice_by_key = dict(zip(ascii_uppercase.lower(), choices, strict=False)) | {
        text.casefold(): text for text in choices
    }
    if unmatched := [answer for answer in answers if answer.casefold() not in choice_by_key]:
        raise row.error(field, f"{unmatched[0]!r:.60} is neither one of the choices nor the letter of one.")
    return [choice_by_key[answer.casefold()] for answer in answers]
