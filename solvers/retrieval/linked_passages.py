"""Rank small linked sets of passages by how likely they are to hold all the evidence for a question."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from heapq import nlargest
from itertools import combinations, pairwise

from claimcut.graph_server.tokenization import FUNCTION_WORDS, find_names, get_stems, normalize_phrase, tokenize_words
from claimcut.solvers.language import get_question_stems
from claimcut.solvers.passages import Passage
from claimcut.solvers.protocols import Route
from claimcut.solvers.retrieval.lexical import PassageIndex, get_subjects

MAX_CANDIDATE_PASSAGES = 20
"""Passages selected by their terms. Up to as many more are added because those mention them."""
MAX_ROUTES = 12

# A softmax fit over all pairs of passages in the tune splits of the three benchmarks, with titles and without.
WORD_COVERAGE_WEIGHT = 5.6
PHRASE_COVERAGE_WEIGHT = 1.8
NAMED_BY_QUESTION_WEIGHT = 2.0
LINKED_WEIGHT = 1.3
LINK_LEAVES_QUESTION_WEIGHT = 2.6
SHARED_RARE_NAME_WEIGHT = 2.8
BOTH_SIDES_OF_CHOICE_WEIGHT = 4.2

MAX_RUNNER_UP_SHARE = 0.7
"""A passage is dominant if no other matches this share of the question's term weight that it matches."""
MIN_LINKING_NAME_SCORE = 0.8


class LinkedPassageRetriever:
    def __init__(self, index: PassageIndex) -> None:
        self._index = index

    def retrieve_routes(self, query: str) -> list[Route]:
        return rank_routes(query, self._index)

    def retrieve_passages(self, query: str, limit: int) -> list[Passage]:
        return self._index.search_bm25(query, limit)

    def extract_excerpt(self, query: str, passages: Sequence[Passage]) -> Route:
        return extract_excerpt(query, passages, self._index)


def rank_routes(question: str, index: PassageIndex) -> list[Route]:
    """Return pairs of passages, best first, each in the order in which one leads to the other.

    If one passage dominates the first pair and nothing links it to the other, it comes first, alone.
    """
    scorer = _RouteScorer(question, index)
    if len(scorer.candidates) < 2:
        return [tuple(scorer.candidates)]
    pairs = sorted(combinations(scorer.candidates, 2), key=lambda pair: -scorer.score_pair(*pair))
    routes = [scorer.order_pair(*pair) for pair in pairs[:MAX_ROUTES]]
    best_passages = index.search_bm25(question, 2)
    if not scorer.mentioned and not any(start for start, _ in find_names(question)):
        # The pair score depends on names. Without any, the two best single passages are more likely.
        routes.insert(0, tuple(best_passages))
    if scorer.is_sufficient(best_passages[0], routes[0]):
        routes.insert(0, (best_passages[0],))
    return list({frozenset(route): route for route in routes}.values())


def select_hop_context(question: str, entities: Sequence[str], focus: Sequence[Passage], index: PassageIndex) -> Route:
    """Return the context for one hop: the passage on its subject, and any more relevant sentences elsewhere."""
    query_terms = get_stems(question)

    def score_relevance(passage: Passage) -> float:
        return index.sum_idf(query_terms & get_stems(f"{passage.title} {passage.text}"))

    own = focus or list(index.find_mentions(question))
    documents = {passage.document for passage in own}
    names = list(map(normalize_phrase, entities))
    matches = index.search(question, MAX_CANDIDATE_PASSAGES)
    main = nlargest(2, dict.fromkeys([*own, *(p for p in matches if p.document in documents)]), key=score_relevance)
    if main:
        main = [p for p in main if p.document == main[0].document]
    sentences = [
        s for p in matches if p not in main for s in p.sentences if any(n in normalize_phrase(s.text) for n in names)
    ]
    best = max(map(score_relevance, main), default=0)
    more = [s for s in nlargest(2, sentences, key=score_relevance) if score_relevance(s) > best]
    return (*sorted(main, key=lambda passage: passage.start), *more) or tuple(matches[:2])


def find_linked_passages(answer: str, source: Passage, index: PassageIndex) -> list[Passage]:
    """Return the passages, other than `source`, whose subject is `answer` or, if none, that mention it."""
    parts = answer.split(", ")  # "Da Nang, Vietnam"
    found = (_find_passages_about(part, source, index) for part in dict.fromkeys([answer, *parts]))
    return next(filter(None, found), [])


def _find_passages_about(answer: str, source: Passage, index: PassageIndex) -> list[Passage]:
    key = normalize_phrase(answer)
    linked = [passage for passage, name in index.find_mentions(source.text).items() if key in name or name in key]
    matches = index.search(answer, MAX_CANDIDATE_PASSAGES)
    about = [p for p in matches if any(set(key.split()) <= set(name.split()) for name in get_subjects(p))]
    for found in (
        linked,
        index.find_by_subject(answer),
        about,
        [p for p in matches if key in normalize_phrase(p.text)],
    ):
        if others := [p for p in found if not p.contains(source)]:
            return others
    return []


def extract_excerpt(question: str, route: Sequence[Passage], index: PassageIndex) -> Route:
    """Return each passage's first sentence, its link to the others, and its two most relevant sentences."""
    sentences: list[Passage] = []
    for passage in route:
        query_terms = get_stems(question) - get_stems(passage.title)
        others = [name for other in route for name in get_subjects(other) if name not in get_subjects(passage)]
        ranked = sorted(
            passage.sentences[1:], key=lambda sentence: -index.sum_idf(query_terms & get_stems(sentence.text))
        )
        links = [sentence for sentence in ranked if any(name in normalize_phrase(sentence.text) for name in others)]
        best = [sentence for sentence in ranked[:2] if query_terms & get_stems(sentence.text)]
        sentences += sorted({passage.sentences[0], *links[:1], *best}, key=lambda sentence: sentence.start)
    return tuple(sentences)


def has_link(index: PassageIndex, source: Passage, target: Passage) -> bool:
    name = index.find_mentions(source.text).get(target)
    return name is not None and name not in get_subjects(source)


class _RouteScorer:
    def __init__(self, question: str, index: PassageIndex) -> None:
        self.index = index
        self.question = normalize_phrase(question)
        self.mentioned = index.find_mentions(question)
        self.is_choice = bool(re.search(" (or|both|same) ", self.question))
        self.query_terms = get_stems(question)
        self.content_terms = get_question_stems(question)
        matches = list(
            dict.fromkeys(
                [*list(self.mentioned)[:MAX_CANDIDATE_PASSAGES], *index.search(question, MAX_CANDIDATE_PASSAGES)]
            )
        )
        linked = dict.fromkeys(other for passage in matches for other in index.find_mentions(passage.text))
        self.candidates = matches + [passage for passage in linked if passage not in matches][:MAX_CANDIDATE_PASSAGES]
        word_pairs = {
            f" {a} {b} " for a, b in pairwise(tokenize_words(question)) if not FUNCTION_WORDS.issuperset((a, b))
        }
        self.phrases = {
            p: {pair for pair in word_pairs if pair in normalize_phrase(f"{p.title} {p.text}")} for p in self.candidates
        }
        self.phrase_counts = Counter(pair for found in self.phrases.values() for pair in found)
        self.name_counts = Counter(name for passage in self.candidates for name in index.get_names(passage))
        self.total_term_idf = index.sum_idf(self.query_terms) or 1
        self.total_phrase_idf = self._sum_phrase_idf(self.phrase_counts) or 1

    def score_pair(self, a: Passage, b: Passage) -> float:
        index = self.index
        covered = (self.query_terms & index.get_stems(a)) | (self.query_terms & index.get_stems(b))
        mentioned_count = len({self.mentioned[passage] for passage in (a, b) if passage in self.mentioned})
        links = [(source, target) for source, target in ((a, b), (b, a)) if has_link(index, source, target)]
        return (
            WORD_COVERAGE_WEIGHT * index.sum_idf(covered) / self.total_term_idf
            + PHRASE_COVERAGE_WEIGHT * self._sum_phrase_idf(self.phrases[a] | self.phrases[b]) / self.total_phrase_idf
            + NAMED_BY_QUESTION_WEIGHT * mentioned_count
            + LINKED_WEIGHT * bool(links)
            + LINK_LEAVES_QUESTION_WEIGHT
            * any(source in self.mentioned and target not in self.mentioned for source, target in links)
            + SHARED_RARE_NAME_WEIGHT * self._score_shared_names(a, b)
            + BOTH_SIDES_OF_CHOICE_WEIGHT * (self.is_choice and mentioned_count == 2)
        )

    def is_sufficient(self, passage: Passage, route: Route) -> bool:
        """Return whether `passage` is dominant, and the rest of `route` is neither named by the question nor linked."""
        weights = {p: self.index.sum_idf(self.content_terms & self.index.get_stems(p)) for p in self.candidates}
        if passage not in route or not weights.keys() >= set(route):
            return False
        max_weight = MAX_RUNNER_UP_SHARE * weights.pop(passage)
        return max(weights.values()) < max_weight and not any(
            other in self.mentioned
            or has_link(self.index, passage, other)
            or has_link(self.index, other, passage)
            or self._score_shared_names(passage, other) >= MIN_LINKING_NAME_SCORE
            for other in route
            if other != passage
        )

    def order_pair(self, a: Passage, b: Passage) -> Route:
        def get_priority(passage: Passage, other: Passage) -> tuple[bool, int, bool]:
            position = self.question.find(self.mentioned.get(passage, ""))
            return passage in self.mentioned, -position, has_link(self.index, passage, other)

        return (a, b) if get_priority(a, b) >= get_priority(b, a) else (b, a)

    def _sum_phrase_idf(self, pairs: Iterable[str]) -> float:
        return math.fsum(math.log((len(self.candidates) + 1) / self.phrase_counts[pair]) for pair in pairs)

    def _score_shared_names(self, a: Passage, b: Passage) -> float:
        names = self.index.get_names(a) & self.index.get_names(b)
        return max((self._score_shared_name(name) for name in names if name not in self.question), default=0.0)

    def _score_shared_name(self, name: str) -> float:
        idf = self.index.sum_idf(get_stems(name)) / math.log(len(self.index.passages) + 1)
        return math.sqrt(idf / (self.name_counts[name] - 1))
