import json
import random
import re
import subprocess
import sys
from threading import Event

import pytest
from chat_server import chat_server, error, prompt
from click.testing import CliRunner
from inspect_ai.log import read_eval_log_sample_summaries

from claimcut.cli import main
from claimcut.reports import find_runs, load_run


@pytest.fixture(scope="module")
def shared_server():
    """inspect keeps one address for each vLLM model, for the life of the process."""
    with chat_server() as running:
        yield running


@pytest.fixture
def server(shared_server):
    shared_server.requests, shared_server.reply = [], reply_with_capital
    return shared_server


def reply_with_capital(request):
    """A name from the prompt, fixed by the seed, so that equal requests get equal replies."""
    names = re.findall(r"capital is (\w+)", request["messages"][-1]["content"]) or ["unknown"]
    return json.dumps({"answer": random.Random(request.get("seed")).choice(names)})


def write_questions(path, count, distractor="Bergen"):
    rows = [
        {
            "id": f"land:{number}*",
            "question": f"What is the capital of Land{number}?",
            "documents": [f"In Land{number} the capital is Oslo.", f"Elsewhere the capital is {distractor}."],
            "expected_answer": "Oslo",
        }
        for number in range(count)
    ]
    path.write_text("\n".join(map(json.dumps, rows)))


@pytest.fixture
def command(tmp_path, server):
    write_questions(tmp_path / "lands.jsonl", 6)

    def arguments(*extra, solvers=("single_shot", "self_consistency:n=2"), logs="logs"):
        return [
            *("bench", "--json", "--model", "vllm/test", "--model-base-url", server.url),
            *("--dataset", str(tmp_path / "lands.jsonl"), "--log-dir", str(tmp_path / logs)),
            *(f"--solver={solver}" for solver in solvers),
            *extra,
        ]

    return arguments


def run_in_process(arguments, code=0):
    result = CliRunner().invoke(main, arguments, env={"INSPECT_DISPLAY": "none"}, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def start_subprocess(arguments):
    program = [sys.executable, "-c", "from claimcut.cli import main; main()", *arguments]
    return subprocess.Popen(program, stdout=subprocess.PIPE, text=True)


def test_dry_run_estimates_and_calls_nothing(command, server, tmp_path):
    total = run_in_process(command("--dry-run", "--epochs", "2")).stdout.splitlines()[4]
    assert [cell.strip() for cell in total.split("|")][1:5] == ["Total", "", "", "36"]
    assert not server.requests
    assert not (tmp_path / "logs").exists()


def test_default_model_is_inspects_and_a_dry_run_needs_no_key():
    env = {"INSPECT_EVAL_MODEL": "openrouter/some/model", "OPENROUTER_API_KEY": None, "INSPECT_DISPLAY": "none"}
    assert "openrouter/some/model" in CliRunner().invoke(main, ["bench", "--dry-run"], env=env).stdout


def test_logs_are_reused_only_for_identical_data_and_settings(command, server, tmp_path, monkeypatch):
    def calls(*extra, **options):
        before = len(server.requests)
        run_in_process(command("--limit", "1", *extra, **options))
        return len(server.requests) - before

    assert calls() == 3
    assert calls("--max-connections", "2", solvers=["single_shot", "self_consistency:n=2,temp=0.8"]) == 0
    assert calls(solvers=["single_shot", "self_consistency:n=2,temp=0.5"]) == 2
    assert calls("--seed", "1") == 3
    write_questions(tmp_path / "lands.jsonl", 6, distractor="Tromso")
    assert calls() == 3
    (tmp_path / "prices.json").write_text('{"vllm/test": {"input": 1, "output": 1}}')
    monkeypatch.setenv("CLAIMCUT_PRICES", str(tmp_path / "prices.json"))
    assert calls() == 3


def test_resume_after_kill_repeats_no_finished_call(command, server):
    arguments = command("--max-connections", "1", solvers=["single_shot", "best_route"])
    process = start_subprocess(arguments)

    def kill_at_the_fifth(request):
        if len(server.requests) == 5:
            process.kill()
        return reply_with_capital(request)

    server.reply = kill_at_the_fifth
    process.communicate()
    assert len(server.requests) <= 5
    assert json.loads(run_in_process(arguments).stdout)["comparisons"][0]["n"] == 6
    assert len(server.requests) == 12 + 1  # the call that the kill cut off


def test_two_processes_merge_into_the_result_of_one(command, server, tmp_path):
    def matched(*extra, **options):
        return command("--match-budget", *extra, solvers=["orchestrator:reply=short", "self_consistency"], **options)

    started = Event()
    server.reply = lambda request: started.set() or reply_with_capital(request)
    first = start_subprocess(matched("--shard", "1/2"))
    assert started.wait(120)
    printed = [run_in_process(matched("--shard", "2/2")).stdout, first.communicate()[0]]
    assert first.returncode == 0
    sharded = len(server.requests)

    whole = json.loads(run_in_process(matched(logs="one")).stdout)
    assert len(server.requests) == 2 * sharded
    assert whole["baseline"]["name"] == "self_consistency_matched"
    assert whole["comparisons"][0]["token_ratio"] == pytest.approx(1, abs=0.35)  # budgets buy whole samples
    assert json.loads(max(printed))["comparisons"] == whole["comparisons"]
    merged, single = ([load_run(path).questions for path in find_runs([tmp_path / name])] for name in ("logs", "one"))
    assert merged == single


def test_different_shard_total_is_rejected(command):
    assert run_in_process(command("--shard", "1/6")).stdout == ""
    assert "was started with --shard I/6" in run_in_process(command(), code=2).stderr


def test_run_that_failed_is_reported_and_then_resumed(command, server):
    server.reply = error(401, "No such key")
    assert "No such key" in run_in_process(command("--limit", "1"), code=2).stderr
    server.reply = reply_with_capital
    assert json.loads(run_in_process(command("--limit", "1")).stdout)["baseline"]["failures"]["errored"] == 0


@pytest.mark.parametrize(
    ("extra", "expected_message"),
    [
        (["--solver", "oracle"], "Unknown solver"),
        (["--solver", "self_consistency:m=3"], "no setting 'm'"),
        (["--solver", "self_consistency:n=0"], "n=0"),
        (["--solver", "claimcut/single_shot"], "given twice"),
        (["--match-budget"], "needs both"),
        (["--match-budget", "--solver", "orchestrator"], "Remove its n"),
        (["--task", "poetry"], "Unknown task 'poetry'. Choose from multihop, report, screen, stream, verify"),
        (["--shard", "0/2"], "from 1 to N"),
        (["--shard", "1/7"], "fewer shards"),
        (["--model", "nonsense"], "--model nonsense cannot be used"),
    ],
)
def test_invalid_arguments_are_rejected_before_any_call(command, server, extra, expected_message):
    assert expected_message in run_in_process(command(*extra), code=2).stderr
    assert not server.requests


@pytest.mark.parametrize("shards", [["1/1"], ["1/2", "2/2"]])
def test_questions_that_failed_in_an_outage_are_retried_alone(command, server, shards):
    arguments = command("--max-connections", "1", solvers=["single_shot", "best_route"])
    server.reply = lambda request: error(503, "Down") if "Land4" in prompt(request) else reply_with_capital(request)
    result = [run_in_process([*arguments, "--shard", shard]) for shard in shards][-1]
    assert json.loads(result.stdout)["baseline"]["failures"]["failed"] == 1
    assert "The same command retries them" in result.stderr

    server.reply = reply_with_capital
    for expected_request_count in (2, 0):
        server.requests.clear()
        report = json.loads(run_in_process([*arguments, "--shard", shards[0]]).stdout)
        assert [(arm["n"], arm["failures"]["failed"]) for arm in (report["baseline"], *report["arms"])] == [(6, 0)] * 2
        assert len(server.requests) == expected_request_count


def test_matched_budget_follows_a_retried_question(command, server, tmp_path):
    arguments = command("--limit", "2", "--match-budget", solvers=["orchestrator:reply=short", "self_consistency"])

    def fail_for_orchestrator(request):
        has_outage = "Land1" in prompt(request) and not any((tmp_path / "logs").glob("*orchestrator*.eval"))
        return error(503, "Down") if has_outage else reply_with_capital(request)

    server.reply = fail_for_orchestrator
    assert json.loads(run_in_process(arguments).stdout)["arms"][0]["failures"]["failed"] == 1
    run_in_process(arguments)
    orchestrator_log, matched_log = find_runs([tmp_path / "logs"])
    budgets = {one.id: one.metadata["token_budgets"] for one in read_eval_log_sample_summaries(matched_log)}
    assert budgets == {one.id: [one.usage.tokens] for one in load_run(orchestrator_log).outcomes}


@pytest.mark.parametrize("status", [401, 503])
def test_other_models_finish_when_one_is_dead(command, server, status):
    server.reply = lambda request: (
        error(status, "Down \x1b[2J") if request["model"] == "test" else reply_with_capital(request)
    )
    arguments = command("--limit", "1", "--model", "vllm/alive")
    arguments.remove("--json")
    result = run_in_process(arguments, code=2)
    headings = [line for line in result.stdout.splitlines() if line.startswith("## ")]
    assert headings == ["## lands: em on 1 question, with vllm/alive", "## All models"]
    assert re.search(r"\| alive +\| self_consistency +\| +\d", result.stdout.partition("## All models")[2])
    assert "Error: vllm/test on lands: " in result.stderr
    assert "\x1b" not in result.output


@pytest.mark.parametrize(("task", "score", "run_count"), [("verify", "correct", 2), ("screen", "grounded", 1)])
def test_other_tasks_run_with_their_own_solvers_and_scorers(server, tmp_path, task, score, run_count):
    arguments = ["bench", "--task", task, "--limit", "2", "--model", "vllm/test", "--model-base-url", server.url]
    server.reply = lambda request: '{"answer": "Oslo", "verdict": "supported"}'
    assert f"({score}, n=" in run_in_process([*arguments, "--log-dir", str(tmp_path)]).stdout
    setups = [load_run(path).setup for path in find_runs([tmp_path])]
    assert [(setup.task, setup.score) for setup in setups] == [(f"claimcut/{task}", score)] * run_count


def test_logs_are_not_reused_after_a_code_change(command, server, monkeypatch):
    arguments = command("--limit", "1", solvers=["single_shot"])
    run_in_process(arguments)
    monkeypatch.setattr("claimcut.sweep.runner.compute_code_digest", lambda: "changed")
    run_in_process(arguments)
    assert len(server.requests) == 2
