"""The text of the questions whose score differs between a baseline and an arm."""

from dataclasses import dataclass

from claimcut.errors import InputError
from claimcut.reports.comparison import Comparison
from claimcut.reports.logs.reader import read_sample_texts
from claimcut.reports.run import EvaluationRun


@dataclass(frozen=True)
class Flip:
    """An answer is None if its run is a record. The distinct answers of several epochs are joined by " / "."""

    arm: str
    id: str
    gained: bool
    question: str
    target: str
    baseline_answer: str | None
    arm_answer: str | None


def read_flips(baseline: EvaluationRun, arm: EvaluationRun, comparison: Comparison) -> list[Flip]:
    """Return the lost and then the gained questions of `comparison`. At least one of the runs must be a log."""
    if baseline.is_record and arm.is_record:
        raise InputError(f"--flips needs a log, but {baseline.source} and {arm.source} are records, without text.")
    gained_by_id = dict.fromkeys(comparison.lost, False) | dict.fromkeys(comparison.gained, True)
    old, new = ({} if run.is_record else read_sample_texts(run.source, gained_by_id) for run in (baseline, arm))
    flips = []
    for question_id, gained in gained_by_id.items():
        text = (new or old)[question_id]
        answers = (" / ".join(texts[question_id].answers) if texts else None for texts in (old, new))
        flips.append(Flip(comparison.arm, question_id, gained, text.question, text.target, *answers))
    return flips
