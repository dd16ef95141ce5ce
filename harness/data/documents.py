"""Parsing of a row's documents from the structures that benchmarks and users use."""

import html
import json
import re
from functools import lru_cache
from typing import Any, NamedTuple

from claimcut.data.cells import is_blank, parse_list
from claimcut.data.columns import normalize_column_name
from claimcut.data.limits import MAX_TEXT_CHARACTERS
from claimcut.data.records import Document
from claimcut.data.row import Row, is_normalized_text

TEXT_KEYS = ("text", "paragraphtext", "sentences", "pagecontent", "content", "contents", "passage", "body", "fact")
HEADING_KEYS = frozenset(("content", "contents", "passage", "body", "fact"))
"""The text keys that may also be section headings, as in {"Header": …, "Body": …}."""
LABEL_KEYS = frozenset(
    "idx issupporting supporting hasanswer isselected isgold gold isrelevant relevant relevance score embedding".split()
)
"""Retrieval labels, which are withheld from the model because they can reveal the evidence."""
SENTENCE = re.compile(r"\s[^\sA-Z]+\s.*[.!?]$|[。！？]$", re.DOTALL)


class AnnotatedDocuments(NamedTuple):
    documents: tuple[Document, ...] = ()
    unit_ends: tuple[tuple[int, ...], ...] = ()
    """For each document, the end offsets of its evidence units."""
    supporting: tuple[int, ...] = ()
    """The indexes of the documents that are labelled as evidence."""


class _DocumentKeys(NamedTuple):
    title: Any
    text: Any
    supporting: Any
    attributes: tuple[Any, ...]


def read_documents(row: Row, field: str) -> tuple[Document, ...]:
    """Read one text, texts by title, or a list of texts, of pairs or of objects with a title and a text."""
    return parse_documents(row, field, row.nested(field)).documents


def parse_documents(row: Row, field: str, value: Any) -> AnnotatedDocuments:
    """Parse `value` into documents. Errors name `field` of `row`."""
    if isinstance(value, dict) and not _is_document(value):
        value = [{"title": title, "text": text} for title, text in value.items()]
    documents: list[Document] = []
    unit_ends, supporting = [], []
    items = parse_list(value)
    if plain_documents := _parse_plain_documents(items):
        return AnnotatedDocuments(plain_documents, tuple([(len(document.text),) for document in plain_documents]))
    for item in items:
        title, body, attributes = None, item, ""
        if isinstance(item, dict):
            keys = _match_keys(tuple(item))
            if keys.text is None:
                remedy = "Rename the key that holds it."
                raise row.error(field, f"a document has no 'text', only {list(item)!r:.100}. {remedy}")
            title, body = item.get(keys.title), item[keys.text]
            if keys.supporting and item[keys.supporting] is True:
                supporting.append(len(documents))
            if keys.attributes:
                attributes = _format_attributes(row, field, {key: item[key] for key in keys.attributes})
        elif isinstance(item, list | tuple):
            title, body = item if _is_titled_pair(item) else (None, list(item))
        elif is_blank(item):
            continue
        title = row.as_text(field, title).strip() if isinstance(title, str) or not is_blank(title) else ""
        if isinstance(body, list):
            text, ends = _join_sentences(row, field, body)
            title = html.unescape(title)  # HotpotQA's titles hold "&amp;"
        else:
            text = row.as_text(field, body).strip()
            ends = (len(text),)
        if attributes:
            text = f"{text}\n\n{attributes}".strip()
            ends = (*ends[:-1], len(text))
        documents.append(Document(title, text))
        unit_ends.append(ends)
    if not any(document.text for document in documents):
        raise row.error(field, "holds no text. Add a document, or remove the row.")
    return AnnotatedDocuments(tuple(documents), tuple(unit_ends), tuple(supporting))


def _parse_plain_documents(items: list[Any]) -> tuple[Document, ...]:
    """Parse the common forms, texts and objects of only a title and a text, with one check for all. Else return ()."""
    try:
        documents = [
            Document("", item.strip())
            if isinstance(item, str)
            else Document(item["title"].strip(), item["text"].strip())
            for item in items
            if (item.strip() if isinstance(item, str) else len(item) == 2)
        ]
    except TypeError, KeyError, AttributeError:
        return ()
    text = "\n".join([part for document in documents for part in (document.title, document.text)])
    is_valid = len(text) <= MAX_TEXT_CHARACTERS and is_normalized_text(text)
    return tuple(documents) if items and is_valid and len(documents) == len(items) and documents[0].text else ()


def _is_document(value: dict[Any, Any]) -> bool:
    """Return whether a top-level object is one document, or the hub's columnar list of them, and not texts by title."""
    keys = _match_keys(tuple(value))
    if keys.text is None:
        return False
    return keys.title is not None or len(value) == 1 or normalize_column_name(keys.text) not in HEADING_KEYS


def _is_titled_pair(item: list[Any] | tuple[Any, ...]) -> bool:
    """Return whether `item` is a title and a text, and not a list of sentences."""
    return len(item) == 2 and (isinstance(item[1], list) or not SENTENCE.search(str(item[0])[-200:]))


@lru_cache(maxsize=256)
def _match_keys(keys: tuple[Any, ...]) -> _DocumentKeys:
    by_name = {normalize_column_name(str(key)): key for key in keys}
    title, text = by_name.get("title"), next((by_name[name] for name in TEXT_KEYS if name in by_name), None)
    attributes = tuple(key for key in keys if key not in (title, text) and not _is_label(key))
    return _DocumentKeys(title, text, by_name.get("issupporting"), attributes)


def _is_label(key: object) -> bool:
    return normalize_column_name(str(key)) in LABEL_KEYS


def _format_attributes(row: Row, field: str, attributes: dict[Any, Any]) -> str:
    """Return one "key: value" paragraph per attribute. The keys of a `metadata` object count as attributes."""
    if row.columns.get(field) == "fake_passages":  # ConflictNQ's `summary` only repeats the passage.
        return ""
    pairs = list(attributes.items())
    if isinstance(metadata := attributes.get("metadata"), dict):
        pairs = [pair for pair in (*pairs, *metadata.items()) if pair[1] is not metadata and not _is_label(pair[0])]
    lines = [
        f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)}"
        for key, value in pairs
        if not is_blank(value)
    ]
    return row.as_text(field, "\n\n".join(lines))


def _join_sentences(row: Row, field: str, sentences: list[Any]) -> tuple[str, tuple[int, ...]]:
    """Return the joined text and each sentence's end offset. Blank sentences keep their index, as labels count them."""
    parts: list[str] = []
    ends, end = [], 0
    for sentence in sentences:
        if sentence := row.as_text(field, sentence).strip():
            end += len(sentence) + 1 if parts else len(sentence)
            parts.append(sentence)
        ends.append(end)
    if end > MAX_TEXT_CHARACTERS:
        raise row.error(field, f"a document is longer than the limit of {MAX_TEXT_CHARACTERS:,} characters. Split it.")
    return " ".join(parts), tuple(ends)
