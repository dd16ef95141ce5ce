"""A sample's documents, and the passages into which long ones are cut."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any

from claimcut.graph_server import sentence_spans
from claimcut.graph_server.tokenization import Span

DOCUMENT_KEYS = ("documents", "context", "passages")
MAX_UNSPLIT_CHARACTERS = 1500
"""A longer document is split between sentences."""
TARGET_PASSAGE_CHARACTERS = 700


@dataclass(frozen=True)
class Passage:
    """A whole document, or a span of one that begins at the offset `start`."""

    document: int
    title: str
    text: str
    start: int = 0

    @cached_property
    def id(self) -> str:
        """A hash of the title and text. For a whole document, it is its id in the graph, stable across questions."""
        return sha256(f"{self.title}\0{self.text}".encode(errors="replace")).hexdigest()[:16]

    @cached_property
    def sentences(self) -> list[Passage]:
        return [self.get_span(start, end) for start, end in _split_sentences(self.text)]

    @property
    def titled_text(self) -> str:
        return f"{self.title}\n{self.text}"

    def find_overlapping_sentences(self, span: Passage) -> list[Passage]:
        return [sentence for sentence in self.sentences if sentence.contains(span) or span.contains(sentence)]

    def contains(self, other: Passage) -> bool:
        return self.document == other.document and self.start <= other.start < self.start + len(self.text)

    def get_span(self, start: int, end: int) -> Passage:
        return Passage(self.document, self.title, self.text[start:end], self.start + start)


def read_documents(metadata: Mapping[str, Any]) -> list[Passage]:
    key = next((key for key in DOCUMENT_KEYS if key in metadata), None)
    if key is None:
        raise ValueError(
            "This solver needs documents: put a list of texts under 'documents' in each sample's metadata."
        )
    documents = metadata[key] if isinstance(metadata[key], list | tuple) else [metadata[key]]
    passages = []
    for index, document in enumerate(documents):
        fields = document if isinstance(document, Mapping) else {"text": document}
        if not isinstance(fields.get("text"), str):
            raise ValueError(
                f"Item {index + 1} of '{key}' in the sample's metadata is not a string and has no 'text' field."
            )
        passages.append(Passage(index, str(fields.get("title") or ""), fields["text"]))
    return passages


def split_document(document: Passage) -> Iterator[Passage]:
    """Yield the passages of a document. A blank line or a heading ends one once it has half the target length."""
    if len(document.text) <= MAX_UNSPLIT_CHARACTERS:
        if document.text.strip():
            yield document
        return
    start = end = 0
    for piece in _split_sentences(document.text):
        new_paragraph = document.text.count("\n", end, piece.start) > 1
        if end > start and piece.end - start > TARGET_PASSAGE_CHARACTERS // (2 if new_paragraph else 1):
            yield document.get_span(start, end)
            start = piece.start
        end = piece.end
    if end > start:
        yield document.get_span(start, end)


def _split_sentences(text: str) -> Iterator[Span]:
    """Yield sentence spans. A sentence over `MAX_UNSPLIT_CHARACTERS` is split at spaces."""
    for start, end in sentence_spans(text):
        while end - start > MAX_UNSPLIT_CHARACTERS:
            cut = max(text.rfind(" ", start, start + TARGET_PASSAGE_CHARACTERS), start + TARGET_PASSAGE_CHARACTERS // 2)
            yield Span(start, cut)
            start = cut
        yield Span(start, end)
