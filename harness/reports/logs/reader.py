"""Conversion of an inspect log of any task to an `EvaluationRun`."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from claimcut.errors import InputError
from claimcut.reports.logs.archive import Json, open_log
from claimcut.reports.logs.main_score import select_main_score
from claimcut.reports.logs.samples import read_numeric_scores, read_question_result
from claimcut.reports.logs.setup import read_setup
from claimcut.reports.run import EvaluationRun, QuestionResult, format_truncated_list


class SampleText(NamedTuple):
    question: str
    target: str
    answers: list[str]  # distinct, in epoch order


def read_log(path: Path) -> EvaluationRun:
    """Read a finished `.eval` or `.json` log. A log that lacks any of its samples is refused."""
    try:
        with open_log(path) as log:
            _validate_status(path, log.header)
            outcomes = [read_question_result(summary, log.read_sample) for summary in log.summaries]
            setup = read_setup(log.header, select_main_score(log.header, log.summaries))
            if setup.reducer:
                outcomes = _add_reduced_scores(outcomes, log.read_reductions(), setup.reducer)
        run = EvaluationRun(path, setup, outcomes)
        _validate_sample_count(run, log.header)
    except InputError:
        raise
    except Exception as error:  # the archive, its compression and the JSON each raise their own exception types
        raise InputError(
            f"{path} cannot be read as an inspect log ({type(error).__name__}: {error}). "
            "Give a .eval or .json log, a .record.jsonl file, or a directory of them."
        ) from error
    return run


def read_sample_texts(path: Path, ids: Collection[str]) -> dict[str, SampleText]:
    """Return the question, target and answers of each of `ids`, from a log that `read_log` accepts."""
    texts: dict[str, SampleText] = {}
    with open_log(path) as log:
        for summary in sorted(log.summaries, key=lambda summary: summary["epoch"]):
            if (question_id := str(summary["id"])) not in ids:
                continue
            sample = log.read_sample(summary)
            target = sample["target"] if isinstance(sample["target"], str) else " / ".join(sample["target"])
            text = texts.setdefault(question_id, SampleText(_get_question_text(sample["input"]), target, []))
            if (answer := _get_answer_text(sample)) not in text.answers:
                text.answers.append(answer)
    return texts


def _get_question_text(sample_input: str | list[Json]) -> str:
    content = sample_input if isinstance(sample_input, str) else sample_input[-1]["content"]
    return content if isinstance(content, str) else " ".join(part["text"] for part in content if "text" in part)


def _get_answer_text(sample: Json) -> str:
    """Return the first scorer's answer, or else the completion. An abstention's completion is only a best guess."""
    score: Json = next(iter((sample.get("scores") or {}).values()), {})
    if not score.get("answer") and isinstance(score.get("value"), dict) and score["value"].get("abstained"):
        return "(declined)"
    return str(score.get("answer") or (sample.get("output") or {}).get("completion") or "(no answer)")


def _add_reduced_scores(outcomes: list[QuestionResult], reductions: list[Json], reducer: str) -> list[QuestionResult]:
    """Attach the values that inspect computed with `reducer`, which may be a function of the task's own."""
    scores_by_id: dict[str, Json] = {}
    for reduction in reductions:
        if reduction.get("reducer") == reducer:
            for score in reduction["samples"]:
                scores_by_id.setdefault(str(score["sample_id"]), {})[reduction["scorer"]] = score
    return [one._replace(reduced_scores=read_numeric_scores(scores_by_id.get(one.id, {})) or None) for one in outcomes]


def _validate_status(path: Path, header: Json) -> None:
    if header["status"] != "success":
        raise InputError(
            f"{path} is an unfinished run (status {header['status']!r}). Finish it with `inspect eval-retry`."
        )
    if header.get("invalidated"):
        raise InputError(f"{path} has samples that were marked invalid. Run them again with `inspect eval-retry`.")


def _validate_sample_count(run: EvaluationRun, header: Json) -> None:
    epochs = header["eval"]["config"].get("epochs") or 1
    planned = [str(name) for name in header["eval"]["dataset"].get("sample_ids") or run.questions]
    incomplete_ids = [name for name in planned if len(run.questions.get(name, ())) < epochs]
    total = max(len(planned) * epochs, (header.get("results") or {}).get("total_samples", 0))
    if incomplete_ids or len(run.outcomes) < total:
        raise InputError(
            f"{run.source} is a partial run: it holds {len(run.outcomes)} of {total} samples"
            f"{f' (missing {format_truncated_list(incomplete_ids)})' if incomplete_ids else ''}. Run it to the end."
        )
