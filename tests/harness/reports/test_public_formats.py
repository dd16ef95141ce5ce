"""The JSON keys and record columns that users' programs read. Keys may be added, but not renamed or removed."""

import json

from click.testing import CliRunner
from runs import make_run, save_records

from claimcut.cli import main

USAGE_KEYS = "tokens input_tokens output_tokens cached_tokens reasoning_tokens calls cost"
SETUP_KEYS = "task task_version dataset data_hash model revision solver settings score created commit packages hardware"
SUMMARY_KEYS = (
    f"name source setup score n epochs correct accuracy interval {USAGE_KEYS} correct_per_dollar "
    "correct_per_million_tokens failures verified means"
)
EFFECT_KEYS = "difference interval p_value p_exact design_effect"


def assert_has_keys(mapping, expected_keys):
    assert set(expected_keys.split()) - set(mapping) == set()


def read_json_output(*arguments):
    return json.loads(CliRunner().invoke(main, [*map(str, arguments), "--json"], catch_exceptions=False).stdout)


def test_compare_json_keys(tmp_path):
    runs = [make_run("1100", status="verified", settings={"a": a, "b": b}) for a in (0, 1) for b in (0, 1)]
    report = read_json_output("compare", *save_records(tmp_path, *runs))
    assert_has_keys(report, "version baseline arms comparisons factorial notes unscored conclusion")
    assert_has_keys(report["baseline"], SUMMARY_KEYS)
    assert_has_keys(report["baseline"]["setup"], SETUP_KEYS)
    assert_has_keys(report["baseline"]["verified"], "coverage accuracy interval")
    assert_has_keys(report["baseline"]["failures"], "errored failed overflow truncated unreadable")
    assert_has_keys(report["factorial"][0], f"{EFFECT_KEYS} name p_holm")
    assert_has_keys(
        report["comparisons"][0],
        f"{EFFECT_KEYS} arm n clusters both wins losses neither gained lost p_holm significant detectable_gap "
        "token_ratio cost_ratio budget_matched cost_per_extra_correct tokens_per_extra_correct failure_gap "
        "failures_flagged without_failures",
    )


def test_leaderboard_json_keys(tmp_path):
    save_records(tmp_path, make_run("10"))
    leaderboard = read_json_output("leaderboard", tmp_path)
    assert_has_keys(leaderboard, "version boards left_out")
    [board] = leaderboard["boards"]
    assert_has_keys(board, "dataset task score n clusters unscored spend_unit entries kind")
    assert_has_keys(
        board["entries"][0], f"{SUMMARY_KEYS} rank model solver beaten_by spend on_frontier risk_coverage cut"
    )


def test_record_columns_and_manifest_keys(tmp_path):
    save_records(tmp_path, make_run("10"))
    header = json.loads((tmp_path / "run0.record.jsonl").read_text().splitlines()[0])
    assert (header["format"], header["version"], header["rows"]) == ("claimcut-record", 1, 2)
    assert_has_keys(header["setup"], SETUP_KEYS)
    assert_has_keys(
        [*header["columns"], *header["constant"]], f"id epoch content cluster kind status failure {USAGE_KEYS} score.em"
    )
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert (manifest["format"], manifest["version"]) == ("claimcut-manifest", 1)
    assert_has_keys(manifest["files"]["run0.record.jsonl"], f"sha256 questions {SETUP_KEYS}")
