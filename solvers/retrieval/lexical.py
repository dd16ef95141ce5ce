"""An inverted index of passages by term, and by the name that each passage is about. Titles are optional."""

import math
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache

from claimcut.graph_server.tokenization import (
    FUNCTION_WORDS,
    STEM_LENGTH,
    find_names,
    get_stems,
    normalize_phrase,
    tokenize_words,
)
from claimcut.solvers.passages import Passage, split_document

CACHE_SIZE = 4096
RERANKED_COUNT = 50
BM25_K1, BM25_B = 1.5, 0.75
MAX_PASSAGES_PER_SUBJECT = 20
"""A title that many passages share, such as a table's, does not identify any of them."""
_OPENING = re.compile(r"[\s#*\"“]*+(.{2,80}?)[*\"”]{0,4}(?:\s{0,4}[(,\n]| (?:is|was|are|were) )")


class PassageIndex:
    def __init__(self, documents: Iterable[Passage]) -> None:
        self.passages = [passage for document in documents for passage in split_document(document)]
        self._document_indexes = array("i", (passage.document for passage in self.passages))
        self._postings: defaultdict[str, array[int]] = defaultdict(lambda: array("i"))
        self._by_document: defaultdict[int, list[Passage]] = defaultdict(list)
        self._by_subject: defaultdict[str, list[Passage]] = defaultdict(list)
        self._subject_lengths: defaultdict[str, set[int]] = defaultdict(set)
        for position, passage in enumerate(self.passages):
            self._by_document[passage.document].append(passage)
            for stem in _get_passage_stems(passage):
                self._postings[stem].append(position)
            for subject in get_subjects(passage):
                if len(self._by_subject[subject]) < MAX_PASSAGES_PER_SUBJECT:
                    self._by_subject[subject].append(passage)
                words = subject.split()
                self._subject_lengths[words[0]].add(len(words))
        self.find_mentions = lru_cache(CACHE_SIZE)(self._find_mentions)
        self.get_names = lru_cache(CACHE_SIZE)(_get_passage_names)
        self.get_stems = lru_cache(CACHE_SIZE)(_get_passage_stems)

    def sum_idf(self, stems: Iterable[str]) -> float:
        """Return the summed inverse document frequency of `stems`. A stem that no passage contains adds 0."""
        total = len(self.passages) + 1
        return math.fsum(math.log(total / len(postings)) for stem in stems if (postings := self._postings.get(stem)))

    def search(self, query: str, limit: int, documents: Iterable[int] | None = None) -> list[Passage]:
        """Return the `limit` passages with the highest summed IDF of query terms, in document order on a tie.

        With `documents`, only the passages of those documents are considered.
        """
        import numpy as np  # Slow, and inspect imports this module at start.

        scores = np.zeros(len(self.passages))
        for stem in self._postings.keys() & get_stems(query):
            scores[np.frombuffer(self._postings[stem], np.intc)] += self.sum_idf([stem])
        positions = np.arange(len(scores))
        if documents is not None:
            positions = positions[np.isin(np.frombuffer(self._document_indexes, np.intc), list(documents))]
        scores = scores[positions].round(9)
        if 0 < limit < len(scores):  # Sorting all scores would take most of the time.
            is_candidate = scores >= np.partition(scores, -limit)[-limit]
            positions, scores = positions[is_candidate], scores[is_candidate]
        return [self.passages[position] for position in positions[np.argsort(-scores, kind="stable")[:limit]]]

    def search_bm25(self, query: str, limit: int) -> list[Passage]:
        """Rerank the results of `search` with BM25, which adds term frequency and passage length."""
        passages, query_stems = self.search(query, max(limit, RERANKED_COUNT)), get_stems(query)
        counts = {p: Counter(word[:STEM_LENGTH] for word in tokenize_words(p.titled_text)) for p in passages}
        mean_length = sum(count.total() for count in counts.values()) / (len(passages) or 1) or 1

        def score_passage(passage: Passage) -> float:
            count = counts[passage]
            saturation = BM25_K1 * (1 - BM25_B + BM25_B * count.total() / mean_length)
            return math.fsum(self.sum_idf([s]) * count[s] / (count[s] + saturation) for s in query_stems & count.keys())

        return sorted(passages, key=score_passage, reverse=True)[:limit]

    def find_by_terms(self, text: str) -> list[Passage]:
        """Return every passage that has all the content terms of `text`."""
        rarest, *others = sorted((self._postings.get(stem, ()) for stem in get_stems(text)), key=len) or [()]
        return [self.passages[position] for position in sorted(set(rarest).intersection(*others))]

    def find_containing_passages(self, sentences: Iterable[Passage]) -> list[Passage]:
        """Return the passages that contain any of `sentences`, in document order."""
        found = {p for sentence in sentences for p in self._by_document[sentence.document] if p.contains(sentence)}
        return sorted(found, key=lambda passage: (passage.document, passage.start))

    def find_by_subject(self, name: str) -> list[Passage]:
        return self._by_subject.get(_normalize_subject(name), [])

    def _find_mentions(self, text: str) -> dict[Passage, str]:
        """Map each passage whose subject `text` mentions to that subject. Of overlapping names the longest counts."""
        mentions: dict[Passage, str] = {}
        words, covered_end = tokenize_words(text), 0
        for position, word in enumerate(words):
            for length in sorted(self._subject_lengths.get(word, ()), reverse=True):
                subject = f" {' '.join(words[position : position + length])} "
                if subject in self._by_subject and position + length > covered_end:
                    for passage in self._by_subject[subject]:
                        mentions.setdefault(passage, subject)
                    covered_end = position + length
                    break
        return mentions


def get_subjects(passage: Passage) -> list[str]:
    """Return what a passage is about: its title, with and without qualifiers, and the name with which it opens."""
    names = []
    if passage.start == 0:
        names += [passage.title, base_title := passage.title.split("(")[0], base_title.split(",")[0]]
    opening = _OPENING.match(passage.text)
    if opening and 2 * sum(not word.islower() for word in opening[1].split()) > len(opening[1].split()):
        names.append(opening[1])
        if not passage.title and len(parts := opening[1].split()) > 2:
            names.append(f"{parts[0]} {parts[-1]}")  # a person, without the middle names
    subjects = dict.fromkeys(map(_normalize_subject, names))
    return [subject for subject in subjects if not FUNCTION_WORDS.issuperset(subject.split())]


def _get_passage_stems(passage: Passage) -> set[str]:
    return get_stems(passage.titled_text)


def _get_passage_names(passage: Passage) -> set[str]:
    return {normalize_phrase(passage.text[start:end]) for start, end in find_names(passage.text)}


def _normalize_subject(name: str) -> str:
    return f" {normalize_phrase(name).removeprefix(' the ').strip()} "
