import json
from pathlib import Path

import pytest
from inspect_ai import eval
from inspect_ai.model import ModelOutput
from puzzle_reader import Reader
from stream_reader import answer_from_prompt, create_reading_model

from claimcut.data import Document
from claimcut.errors import InputError
from claimcut.generator.stream import generate_stream
from claimcut.multihop import multihop
from claimcut.reports import compare_runs, load_run
from claimcut.scorers.streams import VIOLATIONS
from claimcut.solvers import answer_cache, memory_orchestrator, orchestrator, recent_history
from claimcut.solvers.memory import reader
from claimcut.solvers.memory import stream as ordering
from claimcut.stream import stream


@pytest.fixture(scope="module")
def run_stream(tmp_path_factory):
    def run(solver=None, model=None, task=None, **options):
        options = {"display": "none", "log_realtime": False, "log_dir": str(tmp_path_factory.mktemp("logs"))} | options
        [log] = eval(task or stream(), solver=solver, model=model or create_reading_model(), **options)
        assert log.status == "success", log.error
        return log

    return run


@pytest.fixture(scope="module")
def memory_log(run_stream):
    return run_stream(memory_orchestrator(procedure=True, refine_every=10))


def get_metrics(log):
    return {name: metric.value for score in log.results.scores for name, metric in score.metrics.items()}


def get_values(log, key):
    return {s.id: next(score.value[key] for score in s.scores.values() if key in score.value) for s in log.samples}


@pytest.mark.parametrize("seed", range(4))
def test_generated_answers_follow_from_the_current_documents(seed):
    generated = generate_stream(40, seed)
    changed = list(generated.documents)
    for index, old, new in generated.changes:
        changed[index] = Document(changed[index].title, changed[index].text.replace(old, new))
    for position, question in enumerate(generated.questions):
        documents = changed if position >= generated.change_position else generated.documents
        assert Reader(documents).find_answers(question.question) == {question.answers[0]}
    assert any(generated.outdated_answers.values())


def test_run_reports_that_invariants_hold(memory_log):
    metrics = get_metrics(memory_log)
    assert {key: metrics[key] for key in (*VIOLATIONS, "outdated_answer", "outdated_citation")} == dict.fromkeys(
        (*VIOLATIONS, "outdated_answer", "outdated_citation"), 0
    )
    assert metrics["markers"] > 20 and metrics["anchored_records"] > 0 and metrics["recall_scopes"] > 1
    assert metrics["kept_edits"] == 1 and metrics["maintenance_calls"] > 0 and "em_quarter_4" in metrics


def test_memory_saves_calls_and_pairs_with_the_orchestrator(run_stream):
    logs = [run_stream(solver, task=stream("fictional-stream-tune"), limit=50) for solver in (orchestrator(), None)]
    without, with_memory = map(get_metrics, logs)
    assert with_memory["em"] >= without["em"] > 0.8 and with_memory["calls"] < 0.95 * without["calls"]
    assert with_memory["stale_records"] > 0 and with_memory["outdated_answer"] == with_memory["outdated_citation"] == 0
    assert len(compare_runs(load_run(Path(logs[0].location)), [load_run(Path(logs[1].location))]).comparisons) == 1


def test_results_do_not_depend_on_sample_order_or_selection(run_stream, memory_log, monkeypatch):
    monkeypatch.setattr(ordering, "START_TIMEOUT_SECONDS", 0.05)
    solver = memory_orchestrator(procedure=True, refine_every=10)
    log = run_stream(solver, sample_shuffle=3, limit=5, max_samples=2, epochs=2)
    for key in ("calls", "records", "em"):
        assert get_values(log, key).items() < get_values(memory_log, key).items()


def test_no_prompt_has_a_later_question_or_changes_with_the_gold_answers(run_stream):
    task, prompts, other_prompts = stream(), [], []
    run_stream(model=create_reading_model(messages=prompts), task=task, limit=8)
    assert not any(sample.input in prompt for sample in task.dataset[10:19] for prompt in prompts)
    other_task = stream()
    for sample in other_task.dataset:
        sample.target = "something else"
    run_stream(model=create_reading_model(messages=other_prompts), task=other_task, limit=8)
    assert other_prompts == prompts


def test_audit_detects_a_solver_that_writes(run_stream, monkeypatch):
    def write_to_memory(self):
        self._memory.curator_failure_count += 1
        return ()

    monkeypatch.setattr(reader.MemoryReader, "recall_evidence", write_to_memory)
    assert get_metrics(run_stream(limit=3))["solver_writes"] > 0


def test_mean_calls_limits_the_total_of_a_stream(run_stream):
    assert 2 < get_metrics(run_stream(memory_orchestrator(memory=False, mean_calls=2.5), limit=8))["calls"] <= 2.5


def test_answer_cache_repeats_outdated_answers(run_stream):
    log = run_stream(answer_cache())
    assert 0 in get_values(log, "calls").values()
    assert get_metrics(log)["outdated_answer"] == get_metrics(log)["outdated_citation"] == 1


def test_history_shows_only_the_last_questions(run_stream):
    task, prompts = stream(), []
    run_stream(recent_history(1), create_reading_model(messages=prompts), task, limit=3)
    assert task.dataset[1].input in prompts[-1] and task.dataset[0].input not in prompts[-1]


@pytest.fixture
def own_stream(tmp_path):
    corpus = (
        "# Alak Works\n\nAlak Works was founded by Ada Roe.\n\n# Belor Works\n\nBelor Works was sued by Hugo Lind.\n"
    )
    (tmp_path / "corpus.md").write_text(corpus)
    (tmp_path / "questions.csv").write_text("question,answer\nWho founded Alak Works?,Eva Marsh\n")
    return {"dataset": str(tmp_path / "questions.csv"), "corpus": str(tmp_path / "corpus.md")}


@pytest.mark.parametrize(("feedback", "has_records"), [(False, True), (True, False)])
def test_negative_feedback_is_used_only_if_the_stream_supplies_it(run_stream, own_stream, feedback, has_records):
    assert bool(get_metrics(run_stream(task=stream(**own_stream, feedback=feedback)))["records"]) == has_records


@pytest.mark.parametrize(
    ("stop_reason", "note", "failure_count", "record_count"),
    [("max_tokens", "Read the", 1, 2), ("stop", "Name a person.", 0, 3), ("stop", "It was Ada Roe.", 0, 2)],
)
def test_curator_counts_a_truncated_note_and_stores_no_fact_in_one(
    run_stream, own_stream, stop_reason, note, failure_count, record_count
):
    prompts = []

    def reply(message):
        if "Wrong:" in message:
            return ModelOutput.from_content("model", note, stop_reason=stop_reason)
        return json.dumps({"answer": "Alak Works"}) if len(prompts) == 1 else answer_from_prompt(message)

    log = run_stream(memory_orchestrator(procedure=True), create_reading_model(reply, prompts), stream(**own_stream))
    metrics = get_metrics(log)
    assert (metrics["curator_failures"], metrics["records"]) == (failure_count, record_count)
    assert metrics["maintenance_calls"] == 1 and prompts[1].startswith("Give the kind of thing")


def test_invalid_setups_name_the_remedy(own_stream, tmp_path):
    with pytest.raises(InputError, match="Add -T corpus"):
        stream(own_stream["dataset"])
    with pytest.raises(InputError, match="shares the question"):
        stream(**own_stream, validation=own_stream["dataset"])
    options = {"model": create_reading_model(), "limit": 1, "display": "none", "log_dir": str(tmp_path)}
    [log] = eval(multihop(), solver=memory_orchestrator(), **options)
    assert "claimcut/stream" in log.error.message
