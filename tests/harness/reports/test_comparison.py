import json
import re
from dataclasses import replace

import pytest
from runs import make_run, make_runs_from_table

from claimcut.errors import InputError
from claimcut.reports import compare_runs, format_comparison_json, format_comparison_markdown
from claimcut.reports.conclusion import format_conclusion, list_cautions


def compare_pair(baseline, arm, **options):
    [result] = compare_runs(baseline, [arm], **options).comparisons
    return result


def test_json_has_the_public_keys():
    baseline, arm = make_runs_from_table(59, 6, 16, 80)
    [result] = json.loads(format_comparison_json(compare_runs(baseline, [arm])))["comparisons"]
    assert (result["n"], result["wins"], result["losses"]) == (161, 6, 16)
    assert result["difference"] == pytest.approx(-10 / 161)
    assert result["interval"] == pytest.approx([-0.1240, -0.0054], abs=1e-4)
    assert result["p_value"] == pytest.approx(0.034690, abs=1e-6)


def test_pairing_ignores_sample_order():
    arm = make_run("0111")
    result = compare_pair(make_run("1100"), replace(arm, outcomes=arm.outcomes[::-1]))
    assert (result.gained, result.lost) == (["q002", "q003"], ["q000"])


@pytest.mark.parametrize(
    ("arm", "expected_message"),
    [
        (make_run("110"), "only one of them has 'q003'"),
        (make_run("1100", content=["c0", "edited", "c2", "c3"]), "different data.*'q001'"),
        (make_run("1100", cluster=list("aabb")), "cluster the questions differently"),
        (make_run("1100", scores={"em": 7}), "needs a score from 0 to 1"),
    ],
)
def test_unpairable_runs_are_rejected(arm, expected_message):
    with pytest.raises(InputError, match=expected_message):
        compare_pair(make_run("1100", cluster=list("abab")), arm)


def test_kind_scored_in_one_run_only_is_rejected():
    baseline, arm = (make_run("11", kind=["easy", "hard"]) for _ in range(2))
    arm.outcomes[1].scores.clear()
    with pytest.raises(InputError, match="'em' is missing"):
        compare_pair(baseline, arm)


def test_refuses_duplicate_ids():
    with pytest.raises(InputError, match=r"duplicate ids \('a'\)"):
        make_run("101", id=list("aba"))


def test_shared_option_compares_intersection_and_adds_note():
    report = compare_runs(make_run("1100"), [make_run("111", solver="short")], shared=True)
    assert report.comparisons[0].n == 3
    assert report.baseline.tokens == 300
    assert "1 of its 4 questions are left out" in format_comparison_markdown(report)
    with pytest.raises(InputError, match="same questions"):
        compare_pair(make_run("1"), make_run("1", id="other"), shared=True)


def test_repeated_epochs_add_no_evidence_and_no_cost():
    old, new = "1110000000", "1101111110"
    assert compare_pair(make_run([old] * 4), make_run([new] * 3)) == compare_pair(make_run(old), make_run(new))


def test_epochs_split_a_question_between_cells():
    result = compare_pair(make_run("10"), make_run(["11", "10"]))
    assert (result.n, result.both, result.wins, result.neither) == (2, 1, 0.5, 0.5)


def test_holm_decides_significance():
    baseline, arm = make_runs_from_table(59, 16, 6, 80)
    assert compare_pair(baseline, arm).significant
    report = compare_runs(baseline, [arm, baseline])
    assert report.comparisons[0].p_holm == pytest.approx(2 * 0.034690, abs=1e-5)
    assert "better" not in format_conclusion(report)


def test_usage_ratios():
    report = compare_runs(make_run("1000", cost=0.01), [make_run("1110", solver="big", tokens=300, cost=0.05)])
    [arm], [result] = report.arms, report.comparisons
    assert (arm.correct_per_dollar, arm.correct_per_million_tokens) == pytest.approx((15, 2500))
    assert (result.cost_per_extra_correct, result.tokens_per_extra_correct) == pytest.approx((0.08, 400))


def test_one_unpriced_question_makes_the_cost_unknown():
    report = compare_runs(make_run("10", cost=0.01), [make_run("11", cost=[0.01, None])])
    assert report.arms[0].cost is report.comparisons[0].cost_per_extra_correct is None


@pytest.mark.parametrize(("tokens", "matched"), [(110, True), (90, True), (111, False), (89, False), (None, False)])
def test_budget_matches_within_ten_percent(tokens, matched):
    report = compare_runs(make_run("10"), [make_run("11", tokens=tokens)])
    assert ("at a matched token budget" in format_conclusion(report)) == report.comparisons[0].budget_matched == matched


def test_overflow_is_flagged_and_excluded_from_second_comparison():
    baseline = make_run("0" * 10 + "1" * 10, failure=["overflow"] * 10 + [None] * 10)
    report = compare_runs(baseline, [make_run("1" * 20, solver="routes")])
    [result] = report.comparisons
    assert (result.wins, result.without_failures.n, result.without_failures.wins) == (10, 10, 0)
    assert list_cautions(report)[0].startswith("single_shot left 50.0%")
    assert "cautions" in format_conclusion(report)


def make_factorial_runs(*cells):
    return [make_run("1" * right + "0" * (100 - right), settings=settings) for right, settings in cells]


CELLS = [
    (20, {"context": "full", "checks": False}),
    (52, {"context": "routes", "checks": True}),
    (30, {"context": "routes", "checks": False}),
    (22, {"context": "full", "checks": True}),
]


def test_two_by_two_design_is_recognised_in_any_order():
    baseline, *arms = make_factorial_runs(*CELLS)
    assert {term.name: round(term.difference, 6) for term in compare_runs(baseline, arms).factorial} == {
        "context: full → routes": 0.2,
        "checks: false → true": 0.12,
        "interaction": 0.2,
    }


def test_third_factor_disables_factorial_terms():
    baseline, *arms = make_factorial_runs(*CELLS[:3], (22, {"context": "full", "checks": True, "n": 3}))
    assert compare_runs(baseline, arms).factorial == []


def test_question_ids_are_escaped():
    ids = ["<img src=x>|\x1b[2J\n# [a](http://b)", "plain_id"]
    text = format_comparison_markdown(compare_runs(make_run("00", id=ids), [make_run("11", id=ids)]))
    assert r"\<img src=x\>\| \[2J # \[a\](http:\//b), plain_id" in text


def test_fractional_scores_are_compared():
    baseline, arm = (
        make_run("0" * 12, score="f1", scores=[{"f1": offset + index / 97} for index in range(12)], solver=solver)
        for offset, solver in ((0.2, "old"), (0.61, "new"))
    )
    report = compare_runs(baseline, [arm])
    assert (report.comparisons[0].difference, report.comparisons[0].p_exact) == pytest.approx((0.41, 2 / 2**12))
    assert "Mean score" in format_comparison_markdown(report)


def test_runs_with_different_main_scores_use_a_common_one():
    baseline, arm = make_run("10", scores={"f1": 0.5}), make_run("00", score="f1", scores={"em": 1})
    report = compare_runs(baseline, [arm])
    assert (report.arms[0].score, report.comparisons[0].difference, report.notes) == ("em", 0.5, [])


def test_breakdown_by_kind():
    kinds = ["bridge", "bridge", "yes or no", "yes or no"]
    report = compare_runs(make_run("0011", kind=kinds), [make_run("1110", kind=kinds, solver="new")])
    assert {kind: one.difference for kind, one in report.comparisons[0].by_kind.items()} == {
        "bridge": 1,
        "yes or no": -0.5,
    }
    assert re.search(r"yes or no +\| +2 \| +100.0% \| +50.0%, -50.0 \(", format_comparison_markdown(report))


def test_too_few_clusters_are_reported():
    baseline, arm = (make_run(digit * 30, cluster=list("abc") * 10) for digit in "10")
    assert "`cluster` has 3 values" in list_cautions(compare_runs(baseline, [arm]))[0]
