import subprocess
import sys
from pathlib import Path

import pytest
from inspect_ai import eval
from inspect_ai.log import read_eval_log, recompute_metrics, write_eval_log
from scripted import scripted


def format_scores(log):
    return repr([{name: score.value for name, score in sample.scores.items()} for sample in log.samples])


@pytest.mark.parametrize(
    ("task", "dataset", "names"),
    [
        ("multihop", "fictional", ["answer", "graph"]),
        ("verify", "fictional", ["verdict", "verdict_graph"]),
        ("verify", "corrections", ["correction"]),
        ("screen", "screen", ["grounding"]),
    ],
)
def test_inspect_score_resolves_logged_scorer_names(tmp_path, task, dataset, names):
    options = {"task_args": {"dataset": dataset}, "limit": 1, "log_dir": str(tmp_path), "display": "none"}
    (log,) = eval(f"claimcut/{task}", scripted("Oslo"), **options)
    assert list(log.samples[0].scores) == names
    zeroed = read_eval_log(log.location)
    for score in zeroed.samples[0].scores.values():
        score.value = 0
    write_eval_log(zeroed)

    arguments = ["score", log.location, "--model", "mockllm/model", "--action", "overwrite", "--overwrite"]
    subprocess.run([sys.executable, "-m", "inspect_ai", *arguments], capture_output=True, check=True)
    rescored = read_eval_log(log.location)
    assert format_scores(rescored) == format_scores(log)
    assert [spec.name for spec in rescored.eval.scorers] == [spec.name for spec in log.eval.scorers]


def test_version_1_log_opens_and_keeps_its_rules_when_rescored(tmp_path):
    """The log was written by the first release, which graded the prediction 15 as equal to 1.5."""
    path = tmp_path / "log.json"
    path.write_bytes((Path(__file__).parent / "version_1_log.json").read_bytes())
    log = read_eval_log(path)
    recompute_metrics(log)
    assert any("tokens" in score.metrics for score in log.results.scores)

    arguments = ["score", str(path), "--model", "mockllm/model", "--action", "overwrite", "--overwrite"]
    subprocess.run([sys.executable, "-m", "inspect_ai", *arguments], capture_output=True, check=True)
    original, rescored = (log.samples[0].scores["answer"].value for log in (log, read_eval_log(path)))
    assert {key: rescored[key] for key in original} == pytest.approx(original, nan_ok=True)
    assert (rescored["em"], rescored["contains"]) == (1, 1)
