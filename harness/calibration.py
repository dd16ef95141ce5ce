"""Confidence thresholds from labelled runs, with a certified precision for `verified`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

from claimcut.errors import InputError
from claimcut.reports import EvaluationRun
from claimcut.stats import compute_precision_lower_bound

CONFIDENCE_LEVEL = 0.95
THRESHOLDS = (0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95)
"""Fixed in advance and each tested at a Bonferroni-corrected level, so the bound holds for whichever is chosen."""
_CORRECTED_LEVEL = 1 - (1 - CONFIDENCE_LEVEL) / len(THRESHOLDS)


@dataclass(frozen=True)
class Observation:
    """A question whose best guess is grounded."""

    confidence: float
    is_verifiable: bool
    is_correct: bool
    is_answerable: bool = True


@dataclass(frozen=True)
class Certificate:
    threshold: float
    correct_count: int
    verified_count: int
    lower_bound: float


def collect_observations(runs: Sequence[EvaluationRun]) -> list[Observation]:
    """Return one observation for each cluster. Epochs and questions that share a cluster are not independent."""
    if len(setups := {(run.setup.model, run.setup.solver) for run in runs}) > 1:
        names = ", ".join(sorted(f"{solver} on {model}" for model, solver in setups))
        raise InputError(f"The logs come from several setups ({names}). Calibrate one at a time.")
    if len({repr(run.setup.settings | {"calibration": None}) for run in runs}) > 1:
        raise InputError("The logs were made with different solver settings. Calibrate one setup at a time.")
    observations: dict[str, Observation | None] = {}
    for run in runs:
        if not any("confidence" in result.scores for result in run.outcomes):
            raise InputError(f"{run.source} has no `confidence` score. Run the orchestrator with its default scorers.")
        for result in run.outcomes:
            scores, observation = result.scores, None
            if "confidence" in scores:
                flags = bool(scores["verifiable"]), bool(scores["guess_correct"]), result.answerable is not False
                observation = Observation(scores["confidence"], *flags)
            observations.setdefault(result.cluster or result.content, observation)
    return [observation for observation in observations.values() if observation]


def certify_threshold(observations: Sequence[Observation], precision: float) -> Certificate:
    """Return the lowest threshold at which `verified` has at least `precision`, with 95% confidence.

    Raises:
        InputError: No threshold can be certified. The message says whether the run is too small or the model too weak.
    """
    certificates = [_measure_threshold(observations, threshold) for threshold in THRESHOLDS]
    if certified := [certificate for certificate in certificates if certificate.lower_bound >= precision]:
        return certified[0]
    best = max(certificates, key=lambda certificate: certificate.lower_bound)
    min_count = next(n for n in count(1) if (1 - _CORRECTED_LEVEL) ** (1 / n) >= precision)
    is_too_small = certificates[0].verified_count < min_count or best.correct_count > precision * best.verified_count
    cause = "The model is too weak for it. Lower --precision, or use another model."
    if is_too_small:
        cause = f"The run is too small: it takes at least {min_count} verified answers, all right. Add questions."
    raise InputError(
        f"--precision {precision} cannot be certified. At the best threshold, {best.threshold}, {best.correct_count} "
        f"of {best.verified_count} independent answers are right, which certifies {best.lower_bound:.2f}. {cause}"
    )


def select_decline_threshold(observations: Iterable[Observation], maximum: float) -> float:
    """Return the threshold, at most `maximum`, with the most right answers and right refusals; the highest on a tie."""
    observations = list(observations)

    def count_right(threshold: float) -> int:
        return sum(one.is_correct if one.confidence >= threshold else not one.is_answerable for one in observations)

    return max((step / 20 for step in reversed(range(20)) if step / 20 <= maximum), key=count_right)


def _measure_threshold(observations: Sequence[Observation], threshold: float) -> Certificate:
    results = [one.is_correct for one in observations if one.is_verifiable and one.confidence >= threshold]
    lower_bound = compute_precision_lower_bound(sum(results), len(results), _CORRECTED_LEVEL)
    return Certificate(threshold, sum(results), len(results), lower_bound)
