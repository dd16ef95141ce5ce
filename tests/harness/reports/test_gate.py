import pytest
from simulation import VERIFIED_FALL, simulate_gate

from claimcut.reports import gate


def test_significance_levels_sum_to_five_percent():
    total = gate.LOSS_ALPHA + gate.WRONG_VERIFIED_ALPHA + gate.FAILURE_ALPHA + 2 * gate.USAGE_ALPHA
    assert total == pytest.approx(0.05)


@pytest.mark.parametrize("question_count", [20, 50, 100])
def test_identical_setups_fail_at_most_five_percent_of_trials(question_count):
    assert simulate_gate(question_count, trials=400) <= 0.05


def test_fall_of_verified_precision_to_one_half_fails_by_default():
    assert simulate_gate(50, trials=60, wrong_verified_rates=VERIFIED_FALL) >= 0.95
