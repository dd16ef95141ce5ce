"""One confidence for an answer, from its probability, the agreement between runs and the checks."""

import math
from dataclasses import astuple, dataclass

MIN_PROBABILITY = 0.02
TYPICAL_ATTEMPT_LOG_ODDS = 3.0


@dataclass(frozen=True)
class ConfidenceFeatures:
    log_odds: float
    """Of the answer's mean probability over its short runs. 0 if none reported one."""
    is_first: float
    """1 if no earlier run grounded another answer, or if a sampled run gave it. Earlier runs have better contexts."""
    is_agreed: float
    """1 if at least two runs ground the answer."""
    dissent: float
    """The share of runs that grounded another answer, or abstained although they were shown the evidence."""
    has_gap: float
    term_coverage: float
    """The share of the question's content words that occur in the cited sentences and their titles."""
    has_unmatched_term: float
    """1 if the cited sentences' passages lack a name, a number or the negation of the question. Less for a long
    question, which often has details that its answer does not need, and 0 for a claim."""
    is_derived: float
    """1 if code computed the answer, by arithmetic or by comparing values."""
    is_linked: float = 0.0
    """1 if a run's evidence joins several documents."""
    rejection_share: float = 0.0
    """The share of all runs whose reply failed a check."""
    attempt_log_odds: float = 0.0
    """Of the recheck answering at all, minus a typical value. 0 without a recheck or its probability."""
    is_non_english: float = 0.0
    """1 if the question is not in English. Probabilities and term coverage are then lower for a right answer too."""
    bias: float = 1.0


QUESTION_WEIGHTS = ConfidenceFeatures(0.53, 0.1, 0.0, -0.95, -0.15, 1.03, -1.09, 1.55, 0.7, -1.08, 0.64, 0.4, -1.49)
"""Logistic regression on the tuning splits with the default model; see `benchmarks/fit_confidence.py`.
`is_non_english` is fitted with the other weights fixed. `is_linked` is the highest tenth at which `verified` is
right on 85% of those splits."""
CLAIM_WEIGHTS = ConfidenceFeatures(0.37, 0.27, 0.87, -0.76, -1.67, 1.24, 0.0, 0.0, 0.0, -0.59, 0.0, 0.0, -0.13)
"""Fitted alike on claims. A verdict has three values, so its probability says less and the checks say more."""
CONFIRMATION_WEIGHT = 3.5
"""For the support of a verifier that passed its controls. It is not fitted: the default model is no verifier."""


def compute_log_odds(probability: float) -> float:
    probability = min(max(probability, MIN_PROBABILITY), 1 - MIN_PROBABILITY)
    return math.log(probability / (1 - probability))


def compute_confidence(features: ConfidenceFeatures, weights: ConfidenceFeatures, is_confirmed: bool) -> float:
    """Return the estimated probability that the answer is right."""
    log_odds = math.sumprod(astuple(features), astuple(weights)) + (CONFIRMATION_WEIGHT if is_confirmed else 0)
    return 1 / (1 + math.exp(-log_odds))
