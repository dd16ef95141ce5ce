"""Fit the weights in solvers/confidence.py on logs of the orchestrator, which must be of tuning splits.

python benchmarks/fit_confidence.py LOG...

The logs are either all of questions or all of the verify task.
"""

import sys
from dataclasses import astuple, fields

import numpy as np
from inspect_ai.log import read_eval_log, read_eval_log_samples
from scipy.optimize import minimize
from scipy.special import expit

from claimcut.solvers.confidence import ConfidenceFeatures
from claimcut.solvers.outcome import Outcome

QUESTION_PRIOR = ConfidenceFeatures(0.6, 0.6, 0.6, -1.0, -0.6, 1.5, -0.8, 1.0, 0.5, -0.5, 0.3, 0.3, -1.6)
"""Weights chosen by judgment. The fit is regularized toward them, and keeps their signs."""
CLAIM_PRIOR = ConfidenceFeatures(0.3, 0.1, 1.0, -1.0, -1.0, 1.0, 0.0, 0.0, 0.0, -0.5, 0.0, 0.0, -0.3)
PRIOR_STRENGTH = 1.5


def fit_weights(features: np.ndarray, labels: np.ndarray, prior: np.ndarray) -> np.ndarray:
    def compute_loss(weights: np.ndarray) -> float:
        log_odds = features @ weights
        return (
            np.sum(np.logaddexp(0, log_odds) - labels * log_odds) + PRIOR_STRENGTH * np.sum((weights - prior) ** 2) / 2
        )

    bounds = [(None if weight < 0 else 0, None if weight > 0 else 0) for weight in prior]
    return minimize(compute_loss, prior, bounds=[*bounds[:-1], (None, None)]).x


def main(paths: list[str]) -> None:
    is_claim = read_eval_log(paths[0], header_only=True).eval.task.endswith("verify")
    rows = []
    for path in paths:
        for sample in read_eval_log_samples(path):
            support = Outcome(**sample.store[Outcome.key]).support
            if support and support.features:
                scores = sample.scores["verdict_graph" if is_claim else "graph"].value
                rows.append([*astuple(support.features), scores["guess_correct"]])
    features, labels = np.array(rows)[:, :-1], np.array(rows)[:, -1]
    weights = fit_weights(features, labels, np.array(astuple(CLAIM_PRIOR if is_claim else QUESTION_PRIOR)))
    print(
        {field.name: round(float(weight), 2) for field, weight in zip(fields(ConfidenceFeatures), weights, strict=True)}
    )
    print(f"{len(rows)} answers; Brier score {np.mean((expit(features @ weights) - labels) ** 2):.3f}")


if __name__ == "__main__":
    main(sys.argv[1:])
