from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, permutation_test

from claimcut.stats import (
    adjust_holm,
    compare_paired,
    compute_detectable_gap,
    compute_one_sided_p,
    compute_precision_lower_bound,
    compute_risk_coverage,
    estimate_effect,
    estimate_factorial_effects,
    estimate_rate,
    run_mcnemar_test,
    sign_flip,
)


def make_arms(both, wins, losses, neither):
    return [1] * (both + wins) + [0] * (losses + neither), [1] * both + [0] * wins + [1] * losses + [0] * neither


# The first two are worked examples in Fagerland, Lydersen and Laake's contingencytables; the third is R's mcnemar.test.
@pytest.mark.parametrize(
    ("table", "exact", "mid", "interval", "digits"),
    [
        ((59, 6, 16, 80), 0.052479, 0.034690, (-0.1240, -0.0054), 4),
        ((1, 1, 7, 12), 0.0703125, 0.0390625, (-0.517, -0.026), 3),
        ((794, 150, 86, 570), 3.716e-5, 2.893e-5, (0.0214, 0.0590), 4),
    ],
)
def test_published_tables(table, exact, mid, interval, digits):
    result = compare_paired(*make_arms(*table))
    assert (result.both, result.wins, result.losses, result.neither) == table
    assert (result.p_exact, result.p_value) == pytest.approx((exact, mid), rel=2e-4)
    assert tuple(round(end, digits) for end in result.interval) == interval


def test_ties():
    assert run_mcnemar_test(5, 5) == pytest.approx((0.876953, 1))
    assert run_mcnemar_test(0, 0) == (1, 1)


@given(st.tuples(*[st.integers(0, 40)] * 4).filter(any))
def test_swapping_the_arms_mirrors_the_result(table):
    one, other = compare_paired(*make_arms(*table)), compare_paired(*reversed(make_arms(*table)))
    assert -1 <= one.interval[0] <= one.difference <= one.interval[1] <= 1
    assert one.interval == pytest.approx((-other.interval[1], -other.interval[0]), abs=1e-6)
    assert one.p_value == other.p_value <= one.p_exact
    if one.wins + one.losses:
        assert one.p_exact == pytest.approx(binomtest(one.wins, one.wins + one.losses).pvalue)


def test_copies_of_a_question_in_one_cluster_add_no_evidence():
    arm, baseline = make_arms(10, 9, 3, 8)
    once = compare_paired(arm, baseline)
    copied = compare_paired(arm * 5, baseline * 5, list(range(30)) * 5)
    assert (copied.p_value, copied.clusters) == (once.p_value, 30)
    assert copied.interval == pytest.approx(once.interval)
    assert copied.detectable_gap == pytest.approx(once.detectable_gap)
    assert estimate_rate(arm * 5, list(range(30)) * 5).interval == pytest.approx(estimate_rate(arm).interval)


def test_single_cluster_is_never_significant():
    result = compare_paired([1] * 50, [0] * 50, ["same"] * 50)
    assert result.p_exact == 1
    assert result.interval[0] < 0
    assert result.detectable_gap is None


@given(st.lists(st.integers(-6, 6), min_size=1, max_size=9).filter(any), st.sampled_from([1, 3, 7]))
def test_sign_flip_agrees_with_enumeration(totals, epochs):
    sums = np.abs(np.array(list(product([1, -1], repeat=len(totals)))) @ totals)
    beyond, level = np.mean(sums > abs(sum(totals))), np.mean(sums == abs(sum(totals)))
    assert sign_flip.run_sign_flip_test(np.array(totals) / epochs) == pytest.approx(
        (beyond + level / 2, beyond + level)
    )


def test_normal_approximation_matches_exact_test(monkeypatch):
    totals = np.random.default_rng(0).integers(-5, 6, 2000) / 5 + np.repeat([0.2, 0], [250, 1750])
    exact = sign_flip.run_sign_flip_test(totals).mid
    monkeypatch.setattr(sign_flip, "MAX_EXACT_OPERATIONS", 0)
    assert sign_flip.run_sign_flip_test(totals).mid == pytest.approx(exact, rel=0.02)


@pytest.mark.parametrize(("n", "gap"), [(100, 0.121), (300, 0.071), (1000, 0.040)])
def test_detectable_gap_has_the_stated_power(n, gap):
    found = compute_detectable_gap(n, 0.2)
    assert found == pytest.approx(gap, abs=0.001)
    tables = np.random.default_rng(n).multinomial(n, [0.1 + found / 2, 0.1 - found / 2, 0.8], 4000)
    assert np.mean([run_mcnemar_test(wins, losses).mid < 0.05 for wins, losses, _ in tables]) == pytest.approx(
        0.8, abs=0.02
    )


def test_arms_that_never_disagree_still_have_a_detectable_gap():
    assert 0.05 < compute_detectable_gap(100, 0) < 0.08


def test_holm():
    assert adjust_holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])
    assert adjust_holm([0.6, 0.7]) == [1, 1]


@given(st.integers(0, 30), st.integers(1, 30))
def test_rate_is_wilsons_interval(right, wrong):
    expected = binomtest(right, right + wrong).proportion_ci(method="wilson")
    assert estimate_rate([1] * right + [0] * wrong).interval == pytest.approx(expected, abs=1e-9)


def test_factorial_recovers_planted_effects():
    first, second, interaction = estimate_factorial_effects(
        *([1] * right + [0] * (100 - right) for right in (20, 30, 22, 52))
    )
    assert (first.difference, second.difference, interaction.difference) == pytest.approx((0.2, 0.12, 0.2))
    assert all(one.interval[0] < one.difference < one.interval[1] for one in (first, second, interaction))


def test_factor_that_changes_nothing_has_no_effect():
    arm, baseline = make_arms(10, 12, 2, 6)
    first, second, interaction = estimate_factorial_effects(baseline, arm, baseline, arm)
    assert first == estimate_effect(np.subtract(arm, baseline))
    assert second.p_value == interaction.p_value == 1


def test_equal_confidence_forms_one_point():
    assert compute_risk_coverage([(1,), (2,), (1,), (1,)], [1, 1, 0, 0]) == [(0.25, 0), (1, 0.5)]


@given(st.integers(0, 60), st.integers(1, 60), st.sampled_from([0.8, 0.95, 0.99]))
def test_precision_lower_bound_is_clopper_pearson(correct, total, confidence):
    if correct > total:
        with pytest.raises(ValueError, match=f"correct={correct}"):
            compute_precision_lower_bound(correct, total, confidence)
        return
    expected = binomtest(correct, total, alternative="greater").proportion_ci(confidence, method="exact").low
    assert compute_precision_lower_bound(correct, total, confidence) == pytest.approx(expected, abs=1e-9)


def test_precision_lower_bound_of_no_trials_is_zero():
    assert compute_precision_lower_bound(0, 0, 0.95) == 0


@given(st.lists(st.floats(-1, 1), min_size=1, max_size=30))
def test_one_sided_p_values_of_both_directions_sum_to_one(differences):
    totals = np.array(differences)
    assert compute_one_sided_p(totals) + compute_one_sided_p(-totals) == pytest.approx(1)


def test_fractional_differences_agree_with_scipys_permutation_test():
    differences = np.random.default_rng(0).uniform(-0.5, 1, 11)
    expected = permutation_test([differences], np.mean, permutation_type="samples").pvalue
    assert estimate_effect(differences).p_exact == pytest.approx(expected)
