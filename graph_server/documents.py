"""Document storage and exact quote search."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from . import limits
from .limits import GraphInputError
from .model import Citation, Source
from .sentences import sentence_spans
from .tokenization import normalize_quote_marks

_SCANS_BEFORE_INDEXING = 100  # building the word index costs about this many scans
_COLLAPSED_WHITESPACE = re.compile(r"\A\s+|\s{2,}")


def find_quote(text: str, quote: str) -> tuple[int, int] | None:
    """Return the offsets of the first occurrence of `quote`, normalizing only whitespace and quote marks.

    >>> find_quote("It is  not safe.", "is not")
    (3, 10)
    """
    return _SearchableText(text).find_span(_normalize_text(quote))


def _normalize_text(text: str) -> str:
    return " ".join(normalize_quote_marks(text).split())


@dataclass
class _SearchableText:
    """A text whose derived views are built on first use, so an unquoted document costs nothing."""

    raw: str

    @cached_property
    def normalized(self) -> str:
        return _normalize_text(self.raw)

    @cached_property
    def sentences(self) -> list[tuple[int, int]]:
        return sentence_spans(self.raw)

    @cached_property
    def _offset_shifts(self) -> list[tuple[int, int]]:
        """(normalized offset, count of characters removed before it), at each offset where the count changes."""
        shifts, dropped = [(0, 0)], 0
        for space in _COLLAPSED_WHITESPACE.finditer(self.raw):
            dropped += len(space[0]) - (space.start() > 0)
            shifts.append((space.end() - dropped, dropped))
        return shifts

    def find_span(self, normalized_quote: str) -> tuple[int, int] | None:
        start = self.normalized.find(normalized_quote)
        if start < 0 or not any(map(str.isalnum, normalized_quote)):
            return None
        return self._get_raw_offset(start), self._get_raw_offset(start + len(normalized_quote) - 1) + 1

    def _get_raw_offset(self, offset: int) -> int:
        index = bisect_right(self._offset_shifts, offset, key=lambda shift: shift[0]) - 1
        return offset + self._offset_shifts[index][1]


class Document(NamedTuple):
    id: str
    title: str
    text: _SearchableText
    original_id: str  # the first document with this text; copies count as one source

    def find_sentences(self, start: int, end: int) -> tuple[Source, ...]:
        """Return the sentences that overlap the span."""
        sentences = self.text.sentences
        first = bisect_right(sentences, start, key=lambda sentence: sentence[1])
        last = bisect_left(sentences, end, key=lambda sentence: sentence[0])
        return tuple(Source("sentence", self.original_id, *sentence) for sentence in sentences[first:last])


class QuoteMatch(NamedTuple):
    """The offsets of a quote, and the sentences that it overlaps."""

    document: str
    start: int
    end: int
    sentences: tuple[Source, ...]


class DocumentIndex:
    def __init__(self) -> None:
        self.documents: dict[str, Document] = {}
        self._originals: dict[str, Document] = {}
        self._ids_by_content: dict[tuple[str, str], str] = {}
        self._character_count = 0
        self._scan_count = 0
        self._unindexed: list[Document] = []
        self._documents_by_word: dict[str, list[Document]] = defaultdict(list)  # word -> documents
        self._matches: dict[Citation, QuoteMatch] = {}
        self._unmatched: set[Citation] = set()

    def add_document(self, text: str, title: str, document_id: str | None) -> str:
        """Store a document, unless it is already stored, and return its id."""
        document_id = document_id or self._ids_by_content.get((title, text)) or self._allocate_id()
        if stored := self.documents.get(document_id):
            if stored.text.raw != text:
                raise GraphInputError(f"document id {document_id!r} is in use for a different text; use a new id")
            return document_id
        if len(self.documents) >= limits.MAX_DOCUMENTS_PER_GRAPH:
            raise GraphInputError(f"document limit of {limits.MAX_DOCUMENTS_PER_GRAPH:,} per graph reached")
        if self._character_count + len(text) > limits.MAX_CHARACTERS_PER_GRAPH:
            raise GraphInputError(
                f"`text` exceeds the limit of {limits.MAX_CHARACTERS_PER_GRAPH:,} characters per graph"
            )
        original = self._originals.setdefault(text, Document(document_id, title, _SearchableText(text), document_id))
        self.documents[document_id] = Document(document_id, title, original.text, original.id)
        if original.id == document_id:
            self._unindexed.append(original)
        self._ids_by_content.setdefault((title, text), document_id)
        self._character_count += len(text)
        self._unmatched.clear()
        return document_id

    def locate_citation(self, citation: Citation) -> QuoteMatch | None:
        if citation not in self._matches and citation not in self._unmatched:
            if match := next(self.iterate_matches(citation), None):
                self._matches[citation] = match
            else:
                self._unmatched.add(citation)
        return self._matches.get(citation)

    def iterate_matches(self, citation: Citation) -> Iterator[QuoteMatch]:
        """Yield the first match of `citation` in each document, in the order in which they were added."""
        quote = _normalize_text(citation.quote or "")
        for document in self._select_candidates(quote, citation.document) if quote else ():
            if quote in document.text.normalized and (span := document.text.find_span(quote)):
                yield QuoteMatch(document.id, *span, document.find_sentences(*span))

    def _select_candidates(self, quote: str, document_id: str | None) -> Iterable[Document]:
        if document_id is not None:
            return [self.documents[document_id]] if document_id in self.documents else []
        self._scan_count += 1
        whole_words = quote.split()[1:-1]  # a quote may begin and end inside a word
        if self._scan_count <= _SCANS_BEFORE_INDEXING or not whole_words:
            return self._originals.values()
        for document in self._unindexed:
            for word in set(document.text.normalized.split()):
                self._documents_by_word[word].append(document)
        self._unindexed.clear()
        return min((self._documents_by_word.get(word, []) for word in whole_words), key=len)

    def _allocate_id(self) -> str:
        number = len(self.documents) + 1
        while f"doc{number}" in self.documents:
            number += 1
        return f"doc{number}"
