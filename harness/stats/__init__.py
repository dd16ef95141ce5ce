"""Pure statistical functions for scores in [0, 1] on shared questions."""

from claimcut.stats.coverage import compute_risk_coverage
from claimcut.stats.intervals import ALPHA, Interval, compute_precision_lower_bound, compute_tango_interval
from claimcut.stats.multiple_testing import adjust_holm
from claimcut.stats.paired import Effect, PairedResult, compare_paired, estimate_effect, estimate_factorial_effects
from claimcut.stats.power import compute_detectable_gap
from claimcut.stats.rate import Rate, estimate_rate
from claimcut.stats.sign_flip import compute_one_sided_p, run_mcnemar_test

__all__ = [
    "ALPHA",
    "Effect",
    "Interval",
    "PairedResult",
    "Rate",
    "adjust_holm",
    "compare_paired",
    "compute_detectable_gap",
    "compute_one_sided_p",
    "compute_precision_lower_bound",
    "compute_risk_coverage",
    "compute_tango_interval",
    "estimate_effect",
    "estimate_factorial_effects",
    "estimate_rate",
    "run_mcnemar_test",
]
