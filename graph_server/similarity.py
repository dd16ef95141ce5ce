"""Finds similar claims. They are only suggested for merging, because "A bought B" and "B bought A" score 1."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

from rapidfuzz.distance import Indel

from .model import Claim, IdPair
from .tokenization import create_word_set, is_number, tokenize_claim

_STOP_WORDS = create_word_set(
    "a an the is are was were be been has have had of in on at to by for that this it and s than "
    "according document states"
)
_STEM_LENGTH = 4
_NAME_WEIGHT = 3  # paraphrases change their verbs, and keep their names and numbers
_BLOCKING_TERM_COUNT = 3
_NEIGHBOR_COUNT = 6
_MAX_CLAIMS_FOR_ALL_PAIRS = 30


class _Profile(NamedTuple):
    terms: frozenset[str]
    names: frozenset[str]
    text: str


def find_similar_pairs(claims: Iterable[Claim], min_jaccard: float, min_ratio: float) -> list[IdPair]:
    """Return the pairs that reach either threshold, most similar first."""
    ids, profiles = [], []
    for claim in claims:
        ids.append(claim.id)
        profiles.append(_build_profile(claim.text))
    scored = []
    for i, j in _select_candidate_pairs(profiles):
        a, b = profiles[i], profiles[j]
        jaccard, similarity = (
            _compute_jaccard(a, b),
            Indel.normalized_similarity(a.text, b.text, score_cutoff=min_ratio),
        )
        if jaccard >= min_jaccard or similarity >= min_ratio:
            scored.append((-jaccard, -similarity, i, j))
    return [(ids[i], ids[j]) for *_, i, j in sorted(scored)]


def _build_profile(text: str) -> _Profile:
    words = [
        word for word in tokenize_claim(text) if word.lower() not in _STOP_WORDS and (len(word) > 1 or word.isalnum())
    ]
    stems = [_stem_word(word) for word in words]
    names = (
        stem
        for word, word_stems in zip(words, stems, strict=True)
        if word[0].isupper() or is_number(word)
        for stem in word_stems
    )
    return _Profile(frozenset().union(*stems), frozenset(names), " ".join(words).lower())


def _stem_word(word: str) -> list[str]:
    if is_number(word):
        return [word]
    if word[0] >= "\u0e00" and len(word) > 2:  # scripts from Thai onwards mostly put no spaces between words
        return [word[start : start + 2] for start in range(len(word) - 1)]
    return [word.lower()[:_STEM_LENGTH]]


def _compute_jaccard(a: _Profile, b: _Profile) -> float:
    """Return the Jaccard index of the terms, with names and numbers weighted by `_NAME_WEIGHT`."""
    shared, names = a.terms & b.terms, a.names | b.names
    union_size = len(a.terms) + len(b.terms) - len(shared) + (_NAME_WEIGHT - 1) * len(names)
    return (len(shared) + (_NAME_WEIGHT - 1) * len(shared & names)) / max(union_size, 1)


def _select_candidate_pairs(profiles: list[_Profile]) -> set[tuple[int, int]]:
    """Pair each claim with a fixed number of those that share its rarest terms, which keeps the time linear."""
    if len(profiles) <= _MAX_CLAIMS_FOR_ALL_PAIRS:
        return set(combinations(range(len(profiles)), 2))
    postings: dict[str, list[int]] = defaultdict(list)
    for index, profile in enumerate(profiles):
        for term in profile.terms:
            postings[term].append(index)
    rank = {
        term: position for position, term in enumerate(sorted(postings, key=lambda term: (len(postings[term]), term)))
    }
    signatures = [sorted(rank[term] for term in p.terms if len(postings[term]) > 1) for p in profiles]
    blocks: dict[int, list[int]] = defaultdict(list)
    for index in sorted(range(len(profiles)), key=signatures.__getitem__):  # makes similar claims adjacent
        for term_rank in signatures[index][:_BLOCKING_TERM_COUNT]:
            blocks[term_rank].append(index)
    return {
        (min(a, b), max(a, b))
        for block in blocks.values()
        for position, a in enumerate(block, 1)
        for b in block[position : position + _NEIGHBOR_COUNT]
    }
