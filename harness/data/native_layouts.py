"""Conversion of records in the published layouts of SQuAD, DROP, TAT-QA and MultiHop-RAG to claimcut's layout."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

from claimcut.data.cells import parse_cell, parse_list
from claimcut.data.hashing import content_hash
from claimcut.errors import InputError

type Record = dict[str, Any]
type Converter = Callable[[Record], Iterable[Record]]

DROP_PROMPT = re.compile(r"Passage: (.*)\nQuestion: ([^\n]*)\nAnswer:\s*", re.DOTALL)


def convert_records(source: str, records: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """Yield one record per question, with its position. Records in other layouts pass through unchanged."""
    for position, record in records:
        if not isinstance(record, dict) or not (layout := _find_layout(tuple(record))):
            yield position, record
            continue
        name, convert = layout
        try:
            questions = list(convert(record))
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            cause = f"the key {error} is missing" if isinstance(error, KeyError) else error
            raise InputError(f"{source}, {position}: has {name}'s keys but not its layout: {cause}.") from None
        for number, question in enumerate(questions, 1):
            yield f"{position}, question {number}" if len(questions) > 1 else position, question


def _convert_squad_article(record: Record) -> Iterator[Record]:
    if not any(isinstance(paragraph, dict) and "qas" in paragraph for paragraph in parse_list(record["paragraphs"])):
        yield record
        return
    for paragraph in record["paragraphs"]:
        for question in paragraph["qas"]:
            answers = [] if question.get("is_impossible") else [answer["text"] for answer in question["answers"]]
            yield _build_squad_record(question, record.get("title"), paragraph["context"], answers)


def _convert_squad_hub(record: Record) -> Iterator[Record]:
    answers = record["answers"]
    if isinstance(answers, dict | str) and "answer_start" in answers:
        answers = parse_cell(answers)
    if isinstance(answers, dict) and "answer_start" in answers:
        other_columns = {key: value for key, value in record.items() if key not in ("title", "context", "answers")}
        yield _build_squad_record(record, record.get("title"), record["context"], answers["text"]) | other_columns
    else:
        yield record


def _build_squad_record(question: Record, title: str | None, context: str, answers: list[str]) -> Record:
    return {
        "id": question.get("id"),
        "question": question["question"],
        "documents": [{"title": (title or "").replace("_", " "), "text": context}],
        "answers": answers or None,
        "cluster": content_hash(context),
    }


def _convert_drop(record: Record) -> Iterator[Record]:
    for pair in record["qa_pairs"]:
        answers = map(_format_drop_answer, [pair["answer"], *pair.get("validated_answers", [])])
        yield _build_drop_record(pair["query_id"], pair["question"], record["passage"], list(answers))


def _format_drop_answer(answer: Record) -> str:
    date = " ".join(filter(None, map(answer["date"].get, ("day", "month", "year"))))
    return str(answer["number"]) or " and ".join(answer["spans"]) or date


def _convert_drop_hub(record: Record) -> Iterator[Record]:
    answers = parse_cell(record["answers_spans"])["spans"]
    yield _build_drop_record(record.get("query_id"), record["question"], record["passage"], answers)


def _convert_drop_prompt(record: Record) -> Iterator[Record]:
    if not (prompt := DROP_PROMPT.fullmatch(record["context"])):
        raise ValueError("'context' is not of the form 'Passage: … Question: … Answer:'")
    yield _build_drop_record(None, prompt[2], prompt[1], record["ref_text"].split("|"))


def _build_drop_record(id: str | None, question: str, passage: str, answers: list[str]) -> Record:
    cluster = content_hash(passage)
    return {"id": id, "question": question, "documents": [passage], "answers": answers, "cluster": cluster}


def _convert_tatqa(record: Record) -> Iterator[Record]:
    table = "\n".join(f"| {' | '.join(cells)} |" for cells in record["table"]["table"])
    documents = [("Table", table), *((f"Paragraph {item['order']}", item["text"]) for item in record["paragraphs"])]
    for question in record["questions"]:
        spans, scale = list(map(str, parse_list(question["answer"]))), question["scale"]
        scaled = [
            span if scale in span or not span[-1:].isdigit() else f"{span} {scale}"  # "12%" has its scale
            for span in spans
        ]
        yield {
            "id": question["uid"],
            "question": question["question"],
            "documents": documents,
            "answers": [" and ".join(spans), " and ".join(scaled)],
            "cluster": record["table"]["uid"],
            "kind": question["answer_type"],
        }


def _convert_multihop_rag(record: Record) -> Iterator[Record]:
    yield record | {"answerable": record["question_type"] != "null_query"}


LAYOUTS: tuple[tuple[set[str], str, Converter], ...] = (
    ({"table", "paragraphs", "questions"}, "TAT-QA", _convert_tatqa),
    ({"title", "paragraphs"}, "SQuAD", _convert_squad_article),
    ({"question", "context", "answers"}, "SQuAD", _convert_squad_hub),
    ({"passage", "qa_pairs"}, "DROP", _convert_drop),
    ({"passage", "question", "answers_spans"}, "DROP", _convert_drop_hub),
    ({"context", "completion", "ref_text"}, "DROP", _convert_drop_prompt),
    ({"query", "question_type", "evidence_list"}, "MultiHop-RAG", _convert_multihop_rag),
)
"""The keys that identify each layout, its name and its converter."""


@lru_cache(maxsize=256)
def _find_layout(keys: tuple[str, ...]) -> tuple[str, Converter] | None:
    return next(((name, convert) for required, name, convert in LAYOUTS if required.issubset(keys)), None)
