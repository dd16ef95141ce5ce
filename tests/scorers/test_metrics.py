import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from inspect_ai.scorer import SampleScore, Score
from scipy.stats import binomtest

from claimcut.scorers.metrics import accuracy_interval, means, usage_metrics, verified_share


def build_scores(*values, cluster=None):
    return [SampleScore(score=Score(value=value), sample_metadata={"cluster": cluster}) for value in values]


@given(st.integers(0, 30), st.integers(1, 30))
def test_accuracy_interval_matches_wilson(right, wrong):
    actual = accuracy_interval("em")(build_scores(*[{"em": 1}] * right, *[{"em": 0}] * wrong))
    expected = binomtest(right, right + wrong).proportion_ci(method="wilson")
    assert (actual["em_low"], actual["em_high"]) == pytest.approx((expected.low, expected.high))


def test_duplicates_within_cluster_do_not_narrow_interval():
    clustered = [score for n in range(20) for score in build_scores(*[{"em": n % 2}] * 5, cluster=f"c{n}")]
    assert accuracy_interval("em")(clustered) == pytest.approx(
        accuracy_interval("em")(build_scores(*({"em": n % 2} for n in range(20))))
    )


def test_usage_includes_incorrect_answers_and_omits_unknown_cost():
    rows = [
        {"em": 1, "tokens": 300, "calls": 1, "cost": 0.5},
        {"em": 0, "tokens": 700, "calls": 3, "cost": 1.5, "truncated": 1},
    ]
    actual = usage_metrics("em")(build_scores(*rows))
    assert (
        actual["correct_per_million_tokens"],
        actual["correct_per_dollar"],
        actual["calls"],
        actual["truncated"],
    ) == (
        1000,
        0.5,
        2,
        1,
    )
    assert "cost" not in usage_metrics("em")(build_scores(rows[0], rows[1] | {"cost": math.nan}))


def test_verified_accuracy_is_conditional_on_verified():
    rows = [{"verified": v, "verified_correct": c} for v, c in [(1, 1), (1, 0), (0, 0), (0, 0)]]
    assert verified_share()(build_scores(*rows)) == {"verified": 0.5, "verified_accuracy": 0.5}


@pytest.mark.parametrize("metric", [accuracy_interval("em"), means(["f1"]), usage_metrics("em"), verified_share()])
def test_empty_scores_produce_no_metrics(metric):
    assert metric([]) == {}
