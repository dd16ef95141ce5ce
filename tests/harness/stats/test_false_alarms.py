import pytest
from simulation import DESIGNS, simulate_design


@pytest.mark.parametrize("name", DESIGNS)
def test_false_alarm_rate_is_nominal(name):
    design = DESIGNS[name]
    rates = simulate_design(design, 600)
    assert rates.rejection_rate < 0.07  # 5% and two standard errors
    assert rates.coverage > 0.93
    if design.max_cluster_size > 1 or design.epochs > 1:
        assert rates.naive_rejection_rate > 0.1


def test_true_difference_is_detected_and_covered():
    rates = simulate_design(DESIGNS["40 clusters of 1 to 10, 3 epochs"], 300, gap=0.25)
    assert rates.rejection_rate > 0.9
    assert rates.coverage > 0.93
