import json
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner
from runs import make_run, make_runs_from_table, save_records

from claimcut.cli import main
from claimcut.reports import load_run


def run_cli(*arguments):
    return CliRunner().invoke(
        main, list(map(str, arguments)), env={"GITHUB_STEP_SUMMARY": None}, catch_exceptions=False
    )


def test_compare_ends_in_one_sentence(tmp_path):
    baseline, _ = save_records(tmp_path, *make_runs_from_table(59, 16, 6, 80, tokens=250))
    assert run_cli("compare", baseline, tmp_path).stdout.splitlines()[-1] == (
        "Against single_shot on 161 questions, orchestrator is better by 6.2 points "
        "(95% interval +0.5 to +12.4, p = 0.035) using 2.5 times the tokens."
    )


def test_compare_reports_mismatched_questions(tmp_path):
    result = run_cli("compare", *save_records(tmp_path, make_run("10"), make_run("101")))
    assert (result.exit_code, result.stdout) == (2, "")
    assert "--shared" in result.stderr


def test_record_then_leaderboard(tmp_path):
    save_records(tmp_path / "in", *make_runs_from_table(5, 20, 1, 5))
    out = tmp_path / "out"
    assert (
        run_cli("record", tmp_path / "in", "--out", out, "--revision", "abc", "--hardware", "a laptop").exit_code == 0
    )
    [board] = json.loads(run_cli("leaderboard", out, "--json").stdout)["boards"]
    assert [(one["rank"], one["setup"]["revision"]) for one in board["entries"]] == [(1, "abc"), (2, "abc")]
    assert sorted(path.suffix for path in out.glob("leaderboard.*")) == [".html", ".json", ".md"]


def test_record_appends_further_questions(tmp_path):
    for part in save_records(tmp_path / "in", make_run("10"), make_run("1", id="new")):
        assert run_cli("record", part, "--out", tmp_path / "out", "--append").exit_code == 0
    assert sorted(load_run(tmp_path / "out").questions) == ["new", "q000", "q001"]


HALF_CORRECT = "1" * 100 + "0" * 100
RESCORED = make_run(HALF_CORRECT)


@pytest.mark.parametrize(
    ("runs", "options", "code", "heading"),
    [
        (make_runs_from_table(90, 8, 12, 90), [], 0, "passed"),
        (make_runs_from_table(90, 20, 0, 90), [], 0, "passed"),
        (make_runs_from_table(90, 0, 7, 103), [], 4, "failed: significant loss"),
        (make_runs_from_table(90, 8, 12, 90), ["--max-drop", "0.01"], 4, "failed: drop in accuracy"),
        (make_runs_from_table(90, 8, 12, 90), ["--max-drop", "0.02"], 0, "passed"),
        (make_runs_from_table(5, 0, 0, 5, tokens=111), [], 4, "failed: rise in tokens"),
        (make_runs_from_table(5, 0, 0, 5, tokens=111), ["--max-cost-rise", "0.2"], 0, "passed"),
        ((make_run(HALF_CORRECT, cost=0.1), make_run(HALF_CORRECT, cost=0.2)), [], 4, "failed: rise in cost"),
        ((make_run(HALF_CORRECT, cost=0), make_run(HALF_CORRECT, cost=0.2)), [], 4, "failed: rise in cost"),
        (
            make_runs_from_table(5, 0, 0, 5, failure=[None] * 9 + ["truncated"]),
            ["--max-failure-rise", "0.02"],
            4,
            "failed: rise in failures",
        ),
        (make_runs_from_table(5, 0, 0, 5, failure=[None] * 9 + ["truncated"]), [], 0, "passed"),
        (
            make_runs_from_table(5, 0, 0, 8, failure=[None] * 5 + ["truncated"] * 8),
            [],
            4,
            "failed: significant rise in failures",
        ),
        (make_runs_from_table(5, 0, 0, 5, tokens=[100] * 9 + [900]), [], 0, "passed"),
        (
            make_runs_from_table(5, 0, 0, 5, tokens=[100] * 9 + [900]),
            ["--max-cost-rise", "0.1"],
            4,
            "failed: rise in tokens",
        ),
        (
            (
                make_run(HALF_CORRECT, status=["verified"] * 100 + ["contested"] * 100),
                make_run(HALF_CORRECT, status="verified"),
            ),
            [],
            4,
            "failed: rise in wrong verified answers",
        ),
        (
            (make_run("10", status=["verified", "contested"]), make_run("10", status="verified")),
            ["--max-wrong-verified-rise", "0"],
            4,
            "failed: rise in wrong verified answers",
        ),
        (make_runs_from_table(5, 0, 0, 5, failure=[None] * 9 + ["errored"]), [], 2, "could not decide"),
        ((make_run(HALF_CORRECT), make_run(HALF_CORRECT[:-1])), [], 2, "could not decide"),
        ((make_run(HALF_CORRECT), make_run(HALF_CORRECT, content="edited")), [], 2, "could not decide"),
        (
            (make_run(HALF_CORRECT), replace(RESCORED, setup=replace(RESCORED.setup, task_version=2))),
            [],
            2,
            "could not decide",
        ),
    ],
)
def test_gate(tmp_path, runs, options, code, heading):
    old, new = save_records(tmp_path, *runs)
    summary = tmp_path / "summary.md"
    summary.write_text("An earlier step.\n")
    assert run_cli("gate", "--baseline", old, new, "--summary", summary, *options).exit_code == code
    assert summary.read_text().splitlines()[:2] == ["An earlier step.", f"# Gate {heading}"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_gate_summary_on_a_full_disk_is_an_input_error(tmp_path):
    result = run_cli(
        "gate", "--baseline", *save_records(tmp_path, make_run("1"), make_run("1")), "--summary", "/dev/full"
    )
    assert (result.exit_code, result.stderr) == (
        2,
        "Error: Cannot write --summary /dev/full: No space left on device.\n",
    )


def test_escape_codes_in_file_names_are_not_printed(tmp_path):
    directory = tmp_path / "a\x1b]0;TITLE\x07"
    old, new = save_records(directory, make_run("1"), make_run("11"))
    for arguments in (
        ["compare", old, new],
        ["gate", "--baseline", old, new],
        ["record", old, "--out", directory / "out"],
        ["leaderboard", directory],
    ):
        output = run_cli(*arguments).output
        assert "TITLE" in output
        assert not {"\x1b", "\x07"} & set(output)
