"""Labelled questions whose labels a solver can reach only as feedback on a finished answer."""

from functools import partial
from pathlib import Path

from inspect_ai.dataset import Sample

from claimcut.data import load_samples
from claimcut.scorers.answers import is_outcome_correct
from claimcut.solvers.memory.refiner import MAX_VALIDATION_QUESTIONS
from claimcut.solvers.memory.stream import StreamQuestion
from claimcut.solvers.problem import Problem, read_problem


def build_stream_question(sample: Sample, has_feedback: bool, problem: Problem | None = None) -> StreamQuestion:
    """`problem` supplies the documents, in place of the sample's own."""
    metadata, text = sample.metadata or {}, " ".join(str(sample.input).split())
    accepted = [sample.target] if isinstance(sample.target, str) else sample.target
    grade_outcome = partial(is_outcome_correct, question=text, accepted=accepted, gold=metadata["gold"])
    problem = Problem(text, problem.documents, index=problem.index) if problem else read_problem(text, metadata)
    return StreamQuestion(str(sample.id), problem, grade_outcome if has_feedback else None)


def load_validation_questions(path: str | Path, problem: Problem) -> list[StreamQuestion]:
    """Return the first questions of the file `path`, on the documents of `problem`."""
    samples = load_samples(path, corpus_id="collection")[:MAX_VALIDATION_QUESTIONS]
    return [build_stream_question(sample, True, problem) for sample in samples]
