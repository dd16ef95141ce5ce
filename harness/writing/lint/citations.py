"""From a citation's definition to the passages that it stands for. URLs are never visited."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import unquote

from claimcut.documents.collection import Collection
from claimcut.graph_server.alignment import align_quote
from claimcut.graph_server.tokenization import get_stems, normalize_phrase
from claimcut.solvers.passages import Passage
from claimcut.writing.lint.support import select_sources

SEARCHED_PASSAGES = 5
SEARCHED_QUOTE_PASSAGES = 40
_QUOTE_START = re.compile(r"(?:^|: )[“\"]")
_FILE_NAME = re.compile(r"[\w-]\.(?:md|markdown|txt|rst|pdf|docx|html?|csv|tsv|xlsx|jsonl)\b", re.I)


class Target(NamedTuple):
    """A citation's quoted sentences, else its files' documents. With neither, it stands for all the files."""

    sentences: tuple[Passage, ...] = ()
    documents: frozenset[int] = frozenset()
    fault: str | None = None


class CitationResolver:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._documents_by_file: defaultdict[str, set[int]] = defaultdict(set)
        for index, origin in enumerate(collection.origins):
            self._documents_by_file[origin.file.name].add(index)

    def resolve_definition(self, definition: str) -> Target:
        opening, text = _QUOTE_START.search(definition), definition.rstrip(". ")
        quote = text[opening.end() : -1] if opening and text.endswith(("”", '"')) else ""
        location = unquote(definition[: opening.start()] if opening and quote else definition)
        documents = self._find_documents(location)
        if not documents and "://" not in location and _FILE_NAME.search(location):
            return Target(fault="it names a file that is not among the sources")
        if not quote:
            return Target(documents=documents)
        passages = self._search_passages(quote, documents, SEARCHED_QUOTE_PASSAGES)
        phrase, location_phrase = normalize_phrase(quote), normalize_phrase(location)
        exact = [passage for passage in passages if phrase in normalize_phrase(passage.text)]
        # Of equal sentences, the one under the heading that the definition names is meant.
        exact.sort(key=lambda one: normalize_phrase(self._get_heading(one)) not in location_phrase)
        for passage in exact or passages[:SEARCHED_PASSAGES]:
            if span := align_quote(passage.text, quote):
                return Target(tuple(passage.find_overlapping_sentences(passage.get_span(*span))))
        # Without a file, the quoted words may be a title.
        return Target(fault="its quote is not in the sources") if documents else Target()

    def find_sources(self, statement: str, targets: Sequence[Target]) -> list[Passage]:
        """Return the quoted sentences, with the best sentences of any target that has no quote."""
        sources = [sentence for target in targets for sentence in target.sentences]
        if unquoted := [target.documents for target in targets if not target.sentences]:
            documents = frozenset[int]().union(*unquoted) if all(unquoted) else frozenset[int]()
            sources += select_sources(statement, self._search_passages(statement, documents, SEARCHED_PASSAGES))
        return list(dict.fromkeys(sources))

    def _get_heading(self, passage: Passage) -> str:
        return self._collection.origins[passage.document].heading or ""

    def _find_documents(self, location: str) -> frozenset[int]:
        """Return the documents of the files whose path, or else whose base name, `location` contains."""
        for get_name in (str, lambda path: PurePath(path).name):
            names = [name for name in self._documents_by_file if get_name(name) in location]
            pattern = r"(?<![\w.-]){}(?!\w)"
            if names := [name for name in names if re.search(pattern.format(re.escape(get_name(name))), location)]:
                return frozenset(index for name in names for index in self._documents_by_file[name])
        return frozenset()

    def _search_passages(self, query: str, documents: frozenset[int], limit: int) -> list[Passage]:
        return self._collection.index.search(query, limit, documents or None) if get_stems(query) else []
