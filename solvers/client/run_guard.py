"""The check that ends an evaluation as an error when every question failed."""

from collections import Counter
from typing import Any

from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSpec
from inspect_ai.scorer import SampleScore

from claimcut.solvers.parsing import REMEDIES, Failure


class AllQuestionsFailedError(RuntimeError):
    """No question got a usable reply, so the scores would describe the server and not the model."""


class RunGuard:
    """Pass as `Task(early_stopping=…)`, inspect's only callback that sees all scores and can fail the run.

    It skips no sample. A run of one question keeps its named failure, unless the server gave no reply.
    """

    async def start_task(self, task: EvalSpec, samples: list[Sample], epochs: int) -> str:
        self._model, self._question_count = task.model, len(samples) * epochs
        self._failure_counts: Counter[Failure] = Counter()
        return "claimcut/run_guard"

    async def schedule_sample(self, id: str | int, epoch: int) -> None:
        return None

    async def complete_sample(self, id: str | int, epoch: int, scores: dict[str, SampleScore]) -> None:
        values = [score.score.value for score in scores.values() if isinstance(score.score.value, dict)]
        self._failure_counts.update(failure for failure in REMEDIES if any(v.get(failure) == 1 for v in values))

    async def complete_task(self) -> dict[str, Any]:
        counts = self._failure_counts
        if counts.total() >= self._question_count and (counts.total() > 1 or counts["failed"]):
            causes = " ".join(f"{count} ended as '{failure}'. {REMEDIES[failure]}" for failure, count in counts.items())
            raise AllQuestionsFailedError(f"No question got a usable reply from {self._model}: {causes}")
        return {}
