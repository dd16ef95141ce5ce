"""The hashes that identify a run's data. Stored records hold them, so their values must not change."""

import hashlib
import json
from collections.abc import Iterable
from json.encoder import encode_basestring_ascii as quote
from typing import TYPE_CHECKING

from claimcut.data.records import Document

if TYPE_CHECKING:
    from inspect_ai.dataset import Sample


def content_hash(*json_parts: object) -> str:
    """Return a 16-digit hash of JSON-serializable values, independent of key order."""
    return _hash_text(json.dumps(json_parts, sort_keys=True))


def hash_question(question: str, documents: Iterable[Document], answers: Iterable[str]) -> str:
    """Return the `content_hash` of a question, its documents as dicts and its answers, several times as fast."""
    objects = [f'{{"text": {quote(document.text)}, "title": {quote(document.title)}}}' for document in documents]
    return _hash_text(f"[{quote(question)}, [{', '.join(objects)}], [{', '.join(map(quote, answers))}]]")


def data_hash(samples: Iterable[Sample]) -> str:
    """Return a hash of `samples`, including their order and labels."""
    return content_hash([content_hash(sample.id, sample.target, sample.metadata) for sample in samples])


def _hash_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
