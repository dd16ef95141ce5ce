"""Screen items as inspect samples, each followed by its closed-book variant."""

from collections.abc import Iterator
from dataclasses import asdict, replace

from inspect_ai.dataset import Sample

from claimcut.data import content_hash
from claimcut.scorers.screen.grading import CLOSED_BOOK, CLOSED_BOOK_SUFFIX
from claimcut.screening.items import Item


def build_samples(items: list[Item]) -> Iterator[Sample]:
    for item in items:
        yield _build_sample(item)
        if item.key.memory:
            yield _build_sample(
                replace(item, id=item.id + CLOSED_BOOK_SUFFIX, key=replace(item.key, kind=CLOSED_BOOK), documents=())
            )


def _build_sample(item: Item) -> Sample:
    """The solver reads `documents` and `choices`. The answers are under `gold`, for the scorer only."""
    key, documents = item.key, [asdict(document) for document in item.documents]
    metadata = {
        "documents": documents,
        "choices": key.choices,
        "kind": key.kind,
        "content_hash": content_hash(documents, asdict(key)),
        "gold": {"answer": key.answer, "memory": key.memory},
    }
    if item.cluster:
        metadata["cluster"] = item.cluster
    return Sample(
        id=item.id, input=key.question, target=key.memory if key.kind == CLOSED_BOOK else key.answer, metadata=metadata
    )
