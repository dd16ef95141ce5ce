"""Ordered questions over one corpus, for solvers that remember."""

from dataclasses import replace

from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample

from claimcut.data import get_dataset_name, load_samples, to_sample
from claimcut.data.files import reject_unknown_dataset
from claimcut.errors import InputError, reject_unknown_settings
from claimcut.local import get_default_model
from claimcut.memory.validation import build_stream_question
from claimcut.multihop import load_corpus
from claimcut.scorers import answer, graph, memory
from claimcut.scorers.registration import build_task_scorers
from claimcut.solvers import memory_orchestrator
from claimcut.solvers.client import RunGuard
from claimcut.solvers.memory.refiner import MAX_VALIDATION_QUESTIONS
from claimcut.solvers.memory.stream import Stream, register_stream
from claimcut.solvers.passages import Passage
from claimcut.solvers.problem import register_corpus
from claimcut.task_metadata import build_task_metadata
from claimcut.task_options import reject_ignored_solver_arguments

BUNDLED_STREAMS = {"fictional-stream": (20, 1), "fictional-stream-tune": (60, 2), "fictional-stream-test": (100, 3)}
"""The size and seed of each generated stream."""
BUNDLED_VALIDATION = (8, 4)


@task
def stream(
    dataset: str = "fictional-stream",
    corpus: str | list[str] | None = None,
    validation: str | None = None,
    feedback: bool = False,
    **unknown: object,
) -> Task:
    """Answer questions in the order of their file.

    Args:
        dataset: `fictional-stream`, `fictional-stream-tune`, `fictional-stream-test`, or the path of a question file.
        corpus: The files or directories that a question file is answered from.
        validation: A file of other questions over the corpus. Its first 8 decide on edits of the procedure graph.
        feedback: Whether the solver is told, after each answer, if it was right.
    """
    reject_unknown_settings("stream", unknown)
    reject_ignored_solver_arguments("claimcut/memory_orchestrator")
    if not isinstance(feedback, bool):
        raise InputError(f"feedback={feedback!r}: expected true or false.")
    samples, validation_samples = _load_streams(str(dataset), corpus, validation)
    questions = [build_stream_question(sample, has_feedback=feedback) for sample in samples]
    stream_id = register_stream(Stream(questions, [build_stream_question(one, True) for one in validation_samples]))
    for position, sample in enumerate(samples):
        sample.metadata = {**(sample.metadata or {}), "stream": stream_id, "position": position}
    name = get_dataset_name(str(dataset))
    return Task(
        dataset=MemoryDataset(samples, name=name),
        solver=memory_orchestrator(),
        scorer=build_task_scorers(answer, graph, memory),
        early_stopping=RunGuard(),
        model=get_default_model(),
        metadata=build_task_metadata(name, samples, main_score="em"),
        version=1,
    )


def _load_streams(
    dataset: str, corpus: str | list[str] | None, validation: str | None
) -> tuple[list[Sample], list[Sample]]:
    if dataset in BUNDLED_STREAMS:
        if corpus is not None or validation is not None:
            raise InputError(f"dataset={dataset} has its own corpus and validation stream. Remove those settings.")
        return _generate_samples(*BUNDLED_STREAMS[dataset]), _generate_samples(*BUNDLED_VALIDATION)
    reject_unknown_dataset(dataset, BUNDLED_STREAMS)
    if corpus is None:
        raise InputError(f"dataset={dataset}: a stream is answered from one corpus. Add -T corpus=PATH.")
    samples = load_samples(dataset, corpus_id := load_corpus(corpus))
    validation_samples = load_samples(str(validation), corpus_id)[:MAX_VALIDATION_QUESTIONS] if validation else []
    if shared := {str(one.input) for one in validation_samples} & {str(one.input) for one in samples}:
        raise InputError(
            f"validation={validation} shares the question {min(shared)!r:.100} with the stream. Remove it."
        )
    return samples, validation_samples


def _generate_samples(count: int, seed: int) -> list[Sample]:
    """Every solver gets the same documents: after the changes, the edited ones."""
    from claimcut.generator.stream import generate_stream  # imported lazily, to keep startup fast

    generated = generate_stream(count, seed)
    documents = [Passage(index, one.title, one.text) for index, one in enumerate(generated.documents)]
    first_corpus = register_corpus(documents)
    for index, old, new in generated.changes:
        documents[index] = replace(documents[index], text=documents[index].text.replace(old, new))
    second_corpus = register_corpus(documents)
    samples = []
    for position, question in enumerate(generated.questions):
        is_changed = position >= generated.change_position
        samples.append(sample := to_sample(question, second_corpus if is_changed else first_corpus))
        if is_changed and sample.metadata:
            sample.metadata["gold"]["outdated_answers"] = generated.outdated_answers[question.id]
            sample.metadata["gold"]["outdated_sentences"] = [change.old for change in generated.changes]
    return samples
