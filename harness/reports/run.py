"""An evaluation run, as read from an inspect log or from a record."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from claimcut.errors import InputError

# Why a question has no answer. `failed` is a model call that failed; `errored` is a sample that raised.
Failure = Literal["errored", "failed", "overflow", "truncated", "unreadable"]
FAILURES: tuple[Failure, ...] = get_args(Failure)
INFRASTRUCTURE_FAILURES: tuple[Failure, ...] = ("errored", "failed", "overflow")  # no reply was generated
Status = Literal["verified", "contested", "unsupported"]
Setting = bool | int | float | str | None
RECORD_EXTENSION = ".jsonl"
# The score names, ours and inspect's, that measure correctness, in order of preference.
CORRECTNESS_SCORE_NAMES = (
    *("em", "grounded", "correct", "exact", "match", "includes", "choice", "pattern", "answer"),
    *("model_graded_qa", "model_graded_fact", "accuracy", "f1"),
)


class Usage(NamedTuple):
    """Token, call and dollar totals. None means unknown, not 0."""

    tokens: float | None = None
    input_tokens: float | None = None
    output_tokens: float | None = None
    cached_tokens: float | None = None
    reasoning_tokens: float | None = None
    calls: float | None = None
    cost: float | None = None


class QuestionResult(NamedTuple):
    """One epoch of one question. `content` and `cluster` are digests, and `scores` leaves out what is not a number."""

    id: str
    epoch: int
    content: str
    cluster: str | None
    kind: str | None
    status: Status | None
    failure: Failure | None
    usage: Usage
    scores: dict[str, float]
    documents: str | None = None  # a digest of the documents in the metadata, if `content` does not cover them
    answerable: bool | None = None
    reduced_scores: dict[str, float] | None = None  # the question's scores under `Setup.reducer`


@dataclass(frozen=True)
class Setup:
    """The configuration of a run. It holds no dataset text, API key or local path."""

    task: str
    task_version: int | str
    dataset: str
    data_hash: str | None
    model: str
    revision: str | None
    solver: str
    settings: dict[str, Setting]
    score: str | None  # the main score, or None if the log is ambiguous
    created: str
    commit: str | None
    packages: dict[str, str]
    hardware: str | None
    code_digest: str | None = None
    reducer: str | None = None  # the task's epoch reducer, unless that is the mean
    explicit_settings: list[str] | None = None  # the solver settings that the user passed

    @property
    def code_version(self) -> str | None:
        """The digest of the source code if the log states one, and else the git commit."""
        return self.code_digest or self.commit


@dataclass(frozen=True)
class EvaluationRun:
    source: Path
    setup: Setup
    outcomes: list[QuestionResult]

    @cached_property
    def questions(self) -> dict[str, list[QuestionResult]]:
        """The results of all epochs, by question id."""
        epochs: dict[str, list[QuestionResult]] = {}
        for outcome in self.outcomes:
            epochs.setdefault(outcome.id, []).append(outcome)
        return epochs

    @property
    def is_record(self) -> bool:
        return self.source.suffix == RECORD_EXTENSION

    def __post_init__(self) -> None:
        if not self.outcomes:
            raise InputError(f"{self.source} has no samples. Run it again without --no-log-samples.")
        repeated = [
            name
            for name, epochs in self.questions.items()
            if len({one.epoch for one in epochs}) < len(epochs) or len({one.content for one in epochs}) > 1
        ]
        if repeated:
            raise InputError(
                f"{self.source} has duplicate ids ({format_truncated_list(repeated)}). Give each question its own id."
            )


def format_truncated_list(names: Iterable[str], limit: int = 3) -> str:
    """Return the first `limit` names in sorted order, and the count of the rest."""
    names = sorted(names)
    return ", ".join(map(repr, names[:limit])) + (f" and {len(names) - limit} more" if len(names) > limit else "")
