"""Runs and logs with chosen outcomes, for the tests of the reports."""

from dataclasses import replace
from pathlib import Path

from claimcut.reports import EvaluationRun, QuestionResult, Setup, Usage, write_records


def make_run(
    score_digits_by_epoch,
    *,
    solver="single_shot",
    model="mockllm/model",
    settings=None,
    dataset="toy",
    score="em",
    setup_fields=None,
    **field_values,
):
    """`score_digits_by_epoch` is a string of 1s and 0s, or a list of such strings, one for each epoch.

    Any other keyword sets that field of `QuestionResult` or `Usage`: one value for all questions, or a list.
    """
    fields = {"tokens": 100, "calls": 1, "cluster": None, "kind": None, "status": None, "failure": None} | field_values
    outcomes = []
    for epoch, score_digits in enumerate(
        [score_digits_by_epoch] if isinstance(score_digits_by_epoch, str) else score_digits_by_epoch, 1
    ):
        for index, digit in enumerate(score_digits):
            values = {key: value[index] if isinstance(value, list) else value for key, value in fields.items()}
            usage = Usage(**{key: values.pop(key) for key in Usage._fields if key in values})
            scores = {score: float(digit)} | values.pop("scores", {})
            values = {"id": f"q{index:03}", "content": f"c{index}"} | values
            outcomes.append(QuestionResult(epoch=epoch, usage=usage, scores=scores, **values))
    setup = Setup(
        task="claimcut/multihop",
        task_version=1,
        dataset=dataset,
        data_hash="0123",
        model=model,
        revision=None,
        solver=solver,
        settings=settings or {},
        score=score,
        created="2026-01-01T00:00:00+00:00",
        commit=None,
        packages={},
        hardware=None,
    )
    return EvaluationRun(Path(solver), replace(setup, **setup_fields or {}), outcomes)


def make_runs_from_table(both, wins, losses, neither, **arm_options):
    """A baseline and an arm with this 2x2 table."""
    baseline = make_run("1" * both + "0" * wins + "1" * losses + "0" * neither)
    return baseline, make_run("1" * (both + wins) + "0" * (losses + neither), solver="orchestrator", **arm_options)


def save_records(directory, *runs):
    """The paths of the runs' records, as command-line arguments."""
    return [str(path) for path in write_records(runs, directory, [f"run{index}" for index in range(len(runs))])]
