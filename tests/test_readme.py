"""The README's headline table against the records in results/."""

from pathlib import Path
from statistics import fmean

import pytest

from claimcut.reports import compare_runs, load_run

ROOT = Path(__file__).parents[1]
SETS = {
    "SQuAD 2": "squad2",
    "DROP": "drop",
    "TAT-QA": "tatqa",
    "MultiHop-RAG": "multihop_rag",
    "HotpotQA": "hotpotqa",
    "2WikiMultiHopQA": "2wiki",
    "MuSiQue": "musique",
}
ROWS = [
    [cell.strip(" *").replace("**", "") for cell in line.strip("|").split("|")]
    for line in (ROOT / "README.md").read_text("utf-8").split("\n")
    if line.startswith("|") and "% for " in line
]


def format_run(run):
    accuracy = fmean(outcome.scores["em"] for outcome in run.outcomes)
    return f"{accuracy:.0%} for {fmean(outcome.usage.tokens for outcome in run.outcomes):,.0f}"


def test_table_has_a_row_for_each_set():
    assert [row[0].split(",")[0] for row in ROWS] == list(SETS)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[0])
def test_row_matches_its_records(row):
    name, question_count, *_ = row[0].split(", ")
    paths = (f"results/{SETS[name]}-test/1.7B-{solver}.record.jsonl" for solver in ("single_shot", "orchestrator"))
    baseline, arm = (load_run(ROOT / path) for path in paths)
    verified = [outcome.scores["em"] for outcome in arm.outcomes if outcome.status == "verified"]
    assert (len(arm.outcomes), row[1], row[2]) == (int(question_count), format_run(baseline), format_run(arm))
    assert row[4] == f"{sum(verified):.0f} of {len(verified)}"
    mid_p = compare_runs(baseline, [arm]).comparisons[0].p_value
    if row[3].startswith("under "):
        assert mid_p < float(row[3].removeprefix("under "))
    else:
        assert float(f"{mid_p:.0e}") == float(row[3])
