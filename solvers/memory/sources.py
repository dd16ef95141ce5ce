"""Look-ups of stored sources in the current documents."""

from collections.abc import Sequence
from hashlib import sha256

from claimcut.solvers.memory.records import Source
from claimcut.solvers.passages import Passage
from claimcut.solvers.retrieval.lexical import PassageIndex

MAX_SEARCHED_PASSAGES = 40


def describe_sources(sentences: Sequence[Passage]) -> tuple[Source, ...]:
    return tuple(dict.fromkeys(Source(sentence.title, sentence.text) for sentence in sentences))


def locate_sources(sources: Sequence[Source], index: PassageIndex) -> tuple[Passage, ...] | None:
    """Return the sentences that `sources` describe, or None if any is changed, superseded or absent."""
    located = []
    for source in sources:
        passages = index.search(f"{source.title} {source.text}", MAX_SEARCHED_PASSAGES)
        sentences = (s for p in passages if p.title == source.title and source.text in p.text for s in p.sentences)
        if not (sentence := next((s for s in sentences if s.text == source.text), None)):
            return None
        located.append(sentence)
    return tuple(located)


def compute_subject_digest(subject: str, index: PassageIndex) -> str:
    """Return a hash of the passages that mention `subject`, which is independent of their order."""
    ids = sorted(passage.id for passage in index.find_by_terms(subject))
    return sha256("".join(ids).encode()).hexdigest()[:16]
