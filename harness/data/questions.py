"""Loading of the questions that the `dataset` setting names."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from claimcut.data.bulk import prefetch_items
from claimcut.data.files import reject_unknown_dataset, user_path
from claimcut.data.hub import HUB_DATASETS, read_hub_records
from claimcut.data.layouts import FIELDS, IGNORED_COLUMNS, get_sub_questions, parse_question
from claimcut.data.native_layouts import convert_records
from claimcut.data.records import Question
from claimcut.data.row import Row
from claimcut.data.rows import build_rows, read_records
from claimcut.errors import InputError
from claimcut.garbage_collection import pause_garbage_collection

BUNDLED_DATASETS = {"fictional": (20, 1), "fictional-tune": (200, 2), "fictional-test": (200, 3)}
"""The size and seed of each generated set."""

SPLITS = ("train", "tune", "dev", "validation", "test")


@pause_garbage_collection()
def load_questions(dataset: str | Path, *, need_documents: bool = True) -> list[Question]:
    """Load a bundled set, a benchmark from the hub (`hotpotqa`, `2wiki`, `musique`), or a file.

    Args:
        dataset: The set's name or the file's path.
        need_documents: If false, the rows' documents are not read, because the questions share a corpus.
    """
    return list(iterate_questions(dataset, need_documents=need_documents))


def iterate_questions(dataset: str | Path, *, need_documents: bool = True) -> Iterable[Question]:
    """Like `load_questions`, but parse each row of a file only when its question is requested."""
    name = str(dataset)
    if name in BUNDLED_DATASETS:
        from claimcut.generator import generate  # avoids an import cycle

        return [replace(question, rules="hotpotqa") for question in generate(*BUNDLED_DATASETS[name])]
    if name in HUB_DATASETS:
        rows = build_rows(name, read_hub_records(name), FIELDS, IGNORED_COLUMNS)
    else:
        reject_unknown_dataset(name, BUNDLED_DATASETS | HUB_DATASETS)
        rows = _read_question_rows(name)
    return _parse_questions(rows, need_documents)


def read_task(path: str | Path) -> Question:
    """Read a file that holds one question, with or without its expected answer."""
    rows = list(_read_question_rows(str(path)))
    if len(rows) > 1:
        raise InputError(f"{path}: holds {len(rows)} questions, where one is expected. Evaluate it as a dataset.")
    return parse_question(rows[0], "1", need_answer=False)


def get_dataset_name(dataset: str | Path) -> str:
    """Return the name for logs and tables. It includes the parent directory only if the file is named after a split.

    >>> get_dataset_name("data/2wiki/test.json"), get_dataset_name("data/support.csv")
    ('2wiki/test', 'support')
    """
    path = user_path(dataset)
    return f"{path.parent.name}/{path.stem}" if path.stem in SPLITS else path.stem


def _read_question_rows(path: str) -> Iterator[Row]:
    return build_rows(path, convert_records(path, read_records(path, FIELDS)), FIELDS, IGNORED_COLUMNS)


def _parse_questions(rows: Iterable[Row], need_documents: bool) -> Iterator[Question]:
    pending: list[Question] = []
    step_ids = []
    locations_by_id: dict[tuple[str, bool], str] = {}
    are_answers_withheld = True
    for number, row in enumerate(prefetch_items(rows), 1):
        question = parse_question(row, str(number), need_documents=need_documents)
        is_musique = question.rules == "musique"
        # MuSiQue's full set gives a question and its unanswerable variant the same id.
        if (key := (question.id, is_musique and not question.answerable)) in locations_by_id:
            raise row.error("id", f"{question.id!r} is also the id of {locations_by_id[key]}. Make ids unique.")
        locations_by_id[key] = row.location
        if is_musique or pending:  # MuSiQue's clusters depend on all rows.
            pending.append(question)
            step_ids.append({str(step["id"]) for step in get_sub_questions(row) if "id" in step})
        else:
            yield question
        if question.answerable or row.has("answerable") or row.columns["expected_answer"] == "expected_answer":
            are_answers_withheld = False
    # Public test splits give null for every answer, which would otherwise be scored as unanswerable.
    if are_answers_withheld and len(locations_by_id) > 1:
        remedy = "Use a split with answers or, if no question has one, set 'answerable' to false."
        raise row.error("expected_answer", f"null, as in every row. {remedy}")
    yield from _cluster_musique_questions(pending, step_ids)


def _cluster_musique_questions(questions: list[Question], step_ids: list[set[str]]) -> Iterator[Question]:
    """Assign each question the cluster of its most frequent sub-question, and unanswerable variants a unique id.

    Joining all rows that share any sub-question would chain them into a few very large clusters.
    """
    frequencies = Counter(step_id for ids in step_ids for step_id in ids)
    answerable_ids = {question.id for question in questions if question.answerable}
    for question, ids in zip(questions, step_ids, strict=True):
        is_variant = not question.answerable and question.id in answerable_ids
        yield replace(
            question,
            id=f"{question.id}-unanswerable" if is_variant else question.id,
            cluster=question.cluster or max(sorted(ids), key=frequencies.__getitem__, default=None),
        )
