import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from inspect_ai import eval
from inspect_ai.log import read_eval_log
from inspect_ai.model import ModelOutput
from inspect_ai.solver import generate, solver
from scripted import scripted
from solving import DOCUMENTS, QUESTION, says

from claimcut import solvers
from claimcut.local import DEFAULT_MODEL, provider
from claimcut.multihop import multihop
from claimcut.solvers.outcome import Citation, Outcome, Support
from claimcut.solvers.sample_usage import SAVE_TIME_KEY

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run(tmp_path):
    def run(rows, model, status="success", **options):
        (tmp_path / "rows.json").write_text(json.dumps(rows))
        task = multihop(str(tmp_path / "rows.json"))
        (log,) = eval(task, model=model, log_dir=str(tmp_path / "logs"), display="none", log_realtime=False, **options)
        assert log.status == status, log.error
        return log

    return run


def build_benchmark_row(answer, facts, id="q"):
    context = [[d["title"], [s + "." for s in d["text"].removesuffix(".").split(".")]] for d in DOCUMENTS]
    return {"_id": id, "question": QUESTION, "answer": answer, "supporting_facts": facts, "context": context}


def build_user_row(answer, id):
    return {"id": id, "question": QUESTION, "documents": [d["text"] for d in DOCUMENTS], "expected_answer": answer}


@solver
def store_outcome(**fields):
    """Make one model call, and store a fixed outcome."""

    async def solve(state, generate):
        Outcome(**fields).save(state.store)
        return await generate(state)

    return solve


def get_metrics(log):
    return {name: metric.value for score in log.results.scores for name, metric in score.metrics.items()}


def test_metrics_for_one_correct_and_one_incorrect_answer(run):
    facts = [["Halden Labs", 1], ["Mara Voss", 1]]
    support = Support(status="verified", survived=True, width=1)
    log = run(
        [build_benchmark_row("Oslo", facts, "a"), build_benchmark_row("Lund", facts[:1], "b")],
        scripted("Oslo"),
        solver=store_outcome(answer="Oslo", best_guess="Oslo", support=support),
    )
    actual = get_metrics(log)
    assert (actual["em"], actual["verified"], actual["verified_accuracy"]) == (0.5, 1, 0.5)
    assert actual["em_low"] < 0.5 < actual["em_high"]
    assert actual["correct_per_million_tokens"] == pytest.approx(
        1e6 / log.stats.model_usage["mockllm/model"].total_tokens
    )
    assert log.samples[0].scores["answer"].answer == "Oslo"


@pytest.mark.parametrize(
    ("row", "version", "em"), [(build_user_row("1.5", "a"), 2, 0), (build_benchmark_row("1.5", []), 1, 1)]
)
def test_user_rows_use_general_rules_and_benchmark_rows_keep_version_1(run, row, version, em):
    log = run([row], scripted("15"), solver=generate())
    assert (log.eval.task_version, get_metrics(log)["em"], log.eval.metadata["main_score"]) == (version, em, "em")


def test_question_without_documents_can_be_unanswerable(run):
    log = run([build_user_row(None, "a") | {"documents": []}], scripted(says(None)))
    assert get_metrics(log)["em"] == 1


def test_corpus_reaches_the_solver_but_only_its_hash_reaches_the_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes").mkdir()
    Path("notes/labs.md").write_text("Halden Labs was founded by Mara Voss.")
    Path("notes/voss.md").write_text("Mara Voss was born in Oslo.")
    Path("q.csv").write_text(f"question,answer\n{QUESTION},Oslo\nWho audits Halden Labs?,Nordex\n")
    calls, task_args = [], {"dataset": "q.csv", "corpus": "notes"}
    model = scripted(says("Oslo"), calls)
    [log] = eval("claimcut/multihop", model, task_args=task_args, solver=solvers.single_shot(), display="none")
    assert get_metrics(log)["em"] == 0.5
    assert len(calls) == 2 and all("born in Oslo" in prompt for prompt, _ in calls)
    assert all("Voss" not in json.dumps(sample.metadata) for sample in log.samples)

    content_hash = log.samples[0].metadata["content_hash"]
    assert multihop(**task_args).dataset[0].metadata["content_hash"] == content_hash
    Path("notes/voss.md").write_text("Mara Voss was born in Lund.")
    assert multihop(**task_args).dataset[0].metadata["content_hash"] != content_hash


def test_evidence_is_scored_by_sentence(run):
    rows = [
        build_benchmark_row("Oslo", [["Halden Labs", 1], ["Mara Voss", sentence]], str(sentence)) for sentence in (1, 2)
    ]
    citations = [Citation(document=0, start=35, end=80), Citation(document=2, start=24, end=53)]
    log = run(rows, scripted("Oslo"), solver=store_outcome(best_guess="Oslo", citations=citations))
    assert [sample.scores["answer"].value["evidence_f1"] for sample in log.samples] == [1, 0.5]


SOLVERS = {
    **{
        name: getattr(solvers, name)()
        for name in ("single_shot", "self_consistency", "best_route", "self_correction", "closed_book", "orchestrator")
    },
    **{f"{c}-{r}": solvers.orchestrator(context=c, reply=r) for c in ("routes", "full") for r in ("short", "graph")},
}


@pytest.mark.parametrize("name", SOLVERS)
def test_solver_requests_are_independent_of_target_and_gold_evidence(run, name):
    def record_model_inputs(row):
        calls = []
        model = scripted(lambda prompt, config: says(["Oslo", "Bergen", "Mara Voss"][config.seed % 3]), calls)
        (sample,) = run([row], model, solver=SOLVERS[name]).samples
        assert calls
        return (
            sorted((prompt, config.model_dump_json()) for prompt, config in calls),
            sample.output.completion,
            {key: value for key, value in sample.store.items() if key != SAVE_TIME_KEY},
        )

    first = record_model_inputs(build_benchmark_row("Oslo", [["Halden Labs", 1], ["Mara Voss", 1]]))
    assert first == record_model_inputs(build_benchmark_row("Bergen", [["Nordex", 1]]))
    assert first == record_model_inputs(build_benchmark_row("Oslo", []) | {"answerable": False})


@pytest.mark.parametrize(
    ("reply", "em", "truncated"),
    [
        (says(None), [0, 1], 0),
        (says("Oslo"), [1, 0], 0),
        (ModelOutput.from_content("m", "I do not know", "max_tokens"), [0, 0], 2),
    ],
)
def test_unanswerable_question_accepts_abstention_but_not_failure(run, reply, em, truncated):
    rows, status = [build_user_row("Oslo", "a"), build_user_row(None, "b")], "error" if truncated else "success"
    log = run(rows, scripted(reply), status, solver=solvers.single_shot())
    assert [sample.scores["answer"].value["em"] for sample in log.samples] == em
    assert sum(sample.scores["answer"].value["truncated"] for sample in log.samples) == truncated


def test_unsupported_guess_counts_only_as_abstention(run):
    log = run(
        [build_user_row("Atlantis", "a"), build_user_row(None, "b")],
        scripted("Atlantis"),
        solver=store_outcome(best_guess="Atlantis"),
    )
    assert [sample.scores["answer"].value["em"] for sample in log.samples] == [0, 1]


def test_scorers_parse_third_party_solver_output(run):
    actual = get_metrics(run([build_user_row("Oslo", "a")], scripted("The answer is Oslo."), solver=generate()))
    assert (actual["em"], actual["calls"]) == (1, 1)
    assert actual["tokens"] > 0 and "verified" not in actual


@pytest.mark.parametrize(
    ("options", "variable", "expected_model"),
    [({}, None, "default"), ({"model": "mockllm/flag"}, "mockllm/setting", "flag"), ({}, "mockllm/setting", "setting")],
)
def test_model_option_and_variable_override_embedded_default(tmp_path, monkeypatch, options, variable, expected_model):
    assert DEFAULT_MODEL == "local/HuggingFaceTB/SmolLM2-1.7B-Instruct"
    monkeypatch.setattr(provider, "DEFAULT_MODEL", "mockllm/default")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("INSPECT_EVAL_MODEL", variable) if variable else monkeypatch.delenv("INSPECT_EVAL_MODEL", False)
    (log,) = eval("claimcut/multihop", run_samples=False, display="none", **options)
    assert log.eval.model == f"mockllm/{expected_model}"


def run_inspect_eval(*arguments, task="harness/multihop.py"):
    command = [sys.executable, "-m", "inspect_ai", "eval", task, "--display", "none", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, env=os.environ | {"NO_COLOR": "1"})


@pytest.mark.parametrize(
    ("arguments", "expected_text"),
    [
        ("-T dataset=absent.json", "absent.json"),
        ("-T dataset=hotpot", "hotpot"),
        ("-S n=1", "--solver claimcut/orchestrator"),
        ("-T datset=2wiki", "datset"),
        ("--solver claimcut/orchestrator -S k=9", "k=9"),
    ],
)
def test_invalid_input_exits_before_any_model_call(tmp_path, arguments, expected_text):
    process = run_inspect_eval("--model", "mockllm/model", "--log-dir", str(tmp_path), *arguments.split())
    assert process.returncode == 2 and expected_text in process.stderr and "Traceback" not in process.stderr
    assert not list(tmp_path.iterdir())


def test_verify_rejects_solver_arguments_without_solver(tmp_path):
    process = run_inspect_eval(
        "--model", "mockllm/model", "--log-dir", str(tmp_path), "-S", "n=1", task="claimcut/verify"
    )
    assert process.returncode == 2 and "--solver claimcut/verification" in process.stderr


@pytest.mark.real_model
def test_the_task_runs_on_the_smallest_real_model(tmp_path):
    process = run_inspect_eval("--model", "local/SmolLM2-135M-Instruct", "--limit", "4", "--log-dir", str(tmp_path))
    assert process.returncode == 0, process.stderr
    log = read_eval_log(next(tmp_path.glob("*.eval")))
    assert (log.status, log.eval.model) == ("success", "local/HuggingFaceTB/SmolLM2-135M-Instruct")
    actual = get_metrics(log)
    assert actual["failed"] == 0 and "survived" in actual
    assert 4 * actual["tokens"] == log.stats.model_usage[log.eval.model].total_tokens
