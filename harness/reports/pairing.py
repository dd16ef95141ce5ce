"""Alignment of several runs by question id and content."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum

from claimcut.errors import InputError
from claimcut.reports.labels import label_runs
from claimcut.reports.run import EvaluationRun, QuestionResult, format_truncated_list


@dataclass(frozen=True)
class Arm:
    """A run restricted to the paired questions, in their order."""

    name: str
    run: EvaluationRun
    score: str
    epochs: list[list[QuestionResult]]
    correct: list[float]  # the score of each question, reduced over its epochs


@dataclass(frozen=True)
class Pairing:
    ids: list[str]
    clusters: list[str]
    arms: list[Arm]
    notes: list[str]
    unscored: int  # questions left out because the score does not apply to their kind


def pair_runs(
    runs: Sequence[EvaluationRun], score: str | None = None, shared: bool = False, names: Sequence[str] = ()
) -> Pairing:
    """Pair by id and content. Runs must hold the same questions, unless `shared` asks for those that all have."""
    first = runs[0]
    ids = sorted(set(first.questions).intersection(*(run.questions for run in runs)))
    for run in runs[1:]:
        _validate_same_content(first, run, ids)
        if not (shared and ids) and (unshared_ids := first.questions.keys() ^ run.questions.keys()):
            raise InputError(
                f"{first.source} has {len(first.questions)} questions and {run.source} has {len(run.questions)}; "
                f"only one of them has {format_truncated_list(unshared_ids)}. Run both on the same questions"
                + (", or use `claimcut compare --shared` for those in common." if ids else ".")
            )

    score = score or _find_common_score(runs)
    unscored = _find_unscored_kinds(runs, score)
    kept = [name for name in ids if first.questions[name][0].kind not in unscored]
    arms = [_build_arm(name, run, kept, score) for name, run in zip(names or label_runs(runs), runs, strict=True)]
    if not kept:
        raise InputError(f"{first.source} shares no scored question with the other runs. Run all on the same ones.")
    notes = [
        f"{arm.name}: {omitted_count} of its {len(arm.run.questions)} questions are left out: another run lacks them."
        for arm in arms
        if (omitted_count := len(arm.run.questions) - len(ids))
    ]
    return Pairing(
        kept, _resolve_clusters(runs, kept), arms, notes + _list_scoring_differences(arms), len(ids) - len(kept)
    )


def is_same_question(one: QuestionResult, other: QuestionResult) -> bool:
    """Return whether both have the same content, and the same documents where both state them."""
    return one.content == other.content and (
        one.documents == other.documents or not (one.documents and other.documents)
    )


def _find_common_score(runs: Sequence[EvaluationRun]) -> str | None:
    """Return the first main score that every run has. Otherwise each run falls back to its own."""
    for score in dict.fromkeys(run.setup.score for run in runs):
        if all(any(score in outcome.scores for outcome in run.outcomes) for run in runs):
            return score
    return None


def _find_unscored_kinds(runs: Sequence[EvaluationRun], score: str | None) -> set[str]:
    """Return the answered question kinds that have the score in no run, such as the screen's closed-book items."""
    answered = {one.kind for run in runs for one in run.outcomes if one.kind and (one.scores or not one.failure)}
    return answered - {one.kind for run in runs for one in run.outcomes if (score or run.setup.score) in one.scores}


def _validate_same_content(first: EvaluationRun, other: EvaluationRun, ids: list[str]) -> None:
    if changed := [name for name in ids if not is_same_question(first.questions[name][0], other.questions[name][0])]:
        raise InputError(
            f"{first.source} and {other.source} were run on different data: the question, documents or answer "
            f"differ under the same id ({format_truncated_list(changed)}). Run both on the same data."
        )


def _build_arm(name: str, run: EvaluationRun, ids: list[str], score: str | None) -> Arm:
    key = score or run.setup.score
    present = {key for outcome in run.outcomes for key in outcome.scores}
    if key is None or key not in present:
        cause = f"no score {key!r}" if key else "no declared main score"
        remedy = (
            f"Choose among {format_truncated_list(present, 20)} with --score."
            if present
            else "Score it with `inspect score`."
        )
        raise InputError(f"{run.source} has {cause}. {remedy}")

    def get_score(outcome: QuestionResult) -> float:
        if run.setup.reducer:
            value = (outcome.reduced_scores or {}).get(key)
        else:
            value = None if outcome.failure == "errored" else outcome.scores.get(key)
        if value is None and outcome.failure:
            return 0.0
        if value is None or not 0 <= value <= 1:
            raise InputError(
                f"{run.source}: {key!r} is {'missing' if value is None else value} for question {outcome.id!r}, "
                "and a paired test needs a score from 0 to 1. Choose another score with --score."
            )
        return value

    epochs = [run.questions[question] for question in ids]
    # Rounded as in a record, so that a run does not differ from its own record.
    scores = [fsum(float(f"{get_score(outcome):.6g}") for outcome in group) / len(group) for group in epochs]
    return Arm(name, run, key, epochs, scores)


def _resolve_clusters(runs: Sequence[EvaluationRun], ids: list[str]) -> list[str]:
    """Return a cluster key per id, unique for an unclustered question. All runs with clusters must agree."""
    named = [(run, [run.questions[question][0].cluster for question in ids]) for run in runs]
    named = [(run, clusters) for run, clusters in named if any(clusters)] or named[:1]
    first, chosen = named[0]
    for run, clusters in named:
        if clusters != chosen:
            raise InputError(f"{first.source} and {run.source} cluster the questions differently. Use the same data.")
    return [f"cluster {cluster}" if cluster else f"alone {name}" for name, cluster in zip(ids, chosen, strict=True)]


def describe_scoring(arm: Arm) -> str:
    """Return all that decides whether two arms' scores are comparable, except the task's name."""
    reducer = arm.run.setup.reducer
    reduction = f" ({reducer} over {max(map(len, arm.epochs))} epochs)" if reducer else ""
    return f"{arm.score}{reduction} of task version {arm.run.setup.task_version}"


def _list_scoring_differences(arms: list[Arm]) -> list[str]:
    expected = describe_scoring(arms[0])
    return [
        f"{arm.name} is scored by {actual} and {arms[0].name} by {expected}, which may not be comparable."
        for arm in arms
        if (actual := describe_scoring(arm)) != expected
    ]
