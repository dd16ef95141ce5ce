"""Conversion of questions to inspect samples."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from claimcut.data.bulk import prefetch_items
from claimcut.data.hashing import content_hash, hash_question
from claimcut.data.questions import iterate_questions
from claimcut.data.records import Question
from claimcut.garbage_collection import pause_garbage_collection

if TYPE_CHECKING:
    from inspect_ai.dataset import Sample


@pause_garbage_collection()
def load_samples(dataset: str | Path, corpus_id: str | None = None) -> list[Sample]:
    """Load `dataset` as the multi-hop task's samples. With `corpus_id`, the rows' own documents are not read."""
    questions = iterate_questions(dataset, need_documents=corpus_id is None)
    samples = [to_sample(question, corpus_id) for question in prefetch_items(questions)]
    labels = [sample.metadata["gold"] for sample in samples if sample.metadata]
    has_unanswerable = not all(gold["answerable"] for gold in labels)
    for gold in labels:
        gold["abstaining_counts"] = has_unanswerable
    return samples


def to_sample(question: Question, corpus_id: str | None = None) -> Sample:
    """Build the sample. Solvers read `documents`, or `corpus` if `corpus_id` is given. All labels are under `gold`."""
    from inspect_ai.dataset import Sample  # slow to import, and reading a file does not need it

    metadata: dict[str, Any] = {}
    if corpus_id:
        question = replace(question, documents=(), units=(), evidence=())
        metadata["corpus"] = corpus_id
        metadata["content_hash"] = content_hash(question.question, corpus_id, question.answers)
    else:
        metadata["documents"] = [{"title": document.title, "text": document.text} for document in question.documents]
        metadata["content_hash"] = hash_question(question.question, question.documents, question.answers)
    metadata["gold"] = {
        "rules": question.rules,
        "answerable": question.answerable,
        "units": [[*ends] for ends in question.units] or [[len(document.text)] for document in question.documents],
        "evidence": [[*unit] for unit in question.evidence],
        "width": question.width,
    }
    if question.cluster:
        metadata["cluster"] = question.cluster
    if question.kind:
        metadata["kind"] = question.kind
    return Sample(id=question.id, input=question.question, target=list(question.answers), metadata=metadata)
