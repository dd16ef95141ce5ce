import json

import pytest

from claimcut.scorers.official import compute_official_scores


def test_all_reference_rows_match(shared_data):
    lines = (shared_data / "reference_values/answer_scores.jsonl").read_text(encoding="utf-8").splitlines()
    assert len(lines) == 316
    for row in map(json.loads, lines):
        assert compute_official_scores(row["prediction"], row["golds"], row["benchmark"]) == pytest.approx(
            (row["em"], row["f1"])
        ), row


@pytest.mark.parametrize(
    ("prediction", "accepted", "rules", "expected"),
    [
        ("The Vell river.", ["Vell River"], "hotpotqa", (1, 1)),
        ("Mara Voss", ["Dr Mara Voss"], "hotpotqa", (0, 0.8)),
        ("yes it is", ["yes"], "hotpotqa", (0, 0)),
        ("yes it is", ["yes"], "musique", (0, 0.5)),
        ("Voss", ["Mara Voss", "Voss"], "musique", (1, 1)),
        ("the", ["a"], "musique", (1, 1)),
        ("the", ["a"], "hotpotqa", (1, 0)),
    ],
)
def test_benchmark_specific_rules_apply(prediction, accepted, rules, expected):
    assert compute_official_scores(prediction, accepted, rules) == pytest.approx(expected)
