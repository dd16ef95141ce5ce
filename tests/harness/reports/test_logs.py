from zipfile import ZipFile

import pytest
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.model import ChatMessageUser, ModelOutput, ModelUsage
from inspect_ai.scorer import Score, f1, match
from inspect_ai.solver import generate, system_message
from scripted import scripted

from claimcut.errors import InputError
from claimcut.reports import compare_runs, find_runs, load_run, write_records

LONG = "word " * 2000


def reply(prompt, config):
    if "crash" in prompt:
        raise RuntimeError("the server fell over")
    output = ModelOutput.from_content("mockllm/model", "Oslo today", "max_tokens" if "ramble" in prompt else "stop")
    output.usage = ModelUsage(input_tokens=7, input_tokens_cache_read=3, output_tokens=2, total_cost=0.5)
    return output


@pytest.fixture(scope="module")
def other_task_log(tmp_path_factory):
    """A log of a task that knows nothing of claimcut."""
    samples = [
        Sample("Capital of Norway?", target="today", id="right", metadata={"cluster": "Private title"}),
        Sample([ChatMessageUser(content=LONG + "end")], target="Bergen", id="long"),
        Sample("ramble", target="Bergen", id=7),
        Sample("crash", target="today", id="crash"),
    ]
    task = Task(samples, solver=[system_message("A private prompt."), generate()], scorer=[f1(), match()], epochs=2)
    directory = tmp_path_factory.mktemp("logs")
    eval(task, model=scripted(reply), log_dir=str(directory), display="none", fail_on_error=False)
    return find_runs([directory])[0]


@pytest.fixture
def edit_log(other_task_log, tmp_path):
    def edit(change, name="edited.eval"):
        log = read_eval_log(other_task_log)
        change(log)
        write_eval_log(log, tmp_path / name)
        return tmp_path / name

    return edit


def test_agrees_with_inspects_own_reader(other_task_log):
    expected = {
        (str(one.id), one.epoch): bool(one.scores) and one.scores["match"].value == "C"
        for one in read_eval_log(other_task_log).samples
    }
    assert {(one.id, one.epoch): one.scores.get("match") == 1 for one in load_run(other_task_log).outcomes} == expected


def test_other_task_log_has_score_usage_and_failures(other_task_log):
    run = load_run(other_task_log)
    summary = compare_runs(run, [run], "match").baseline
    assert (summary.score, summary.n, summary.epochs, summary.accuracy) == ("match", 4, 2, 0.25)
    assert (summary.tokens, summary.cached_tokens, summary.cost) == (36, 9, 1.5)
    assert {kind: count for kind, count in summary.failures.items() if count} == {"errored": 1, "truncated": 1}


def test_json_logs_and_records_read_the_same(other_task_log, edit_log, tmp_path):
    run = load_run(other_task_log)
    [record] = write_records([run], tmp_path)
    for path in (edit_log(lambda log: None, "copy.json"), record):
        assert load_run(path).setup == run.setup
        assert sorted(one._replace(scores=None) for one in load_run(path).outcomes) == sorted(
            one._replace(scores=None) for one in run.outcomes
        )


def test_change_in_truncated_input_is_detected(other_task_log, edit_log):
    def change(log):
        for sample in log.samples:
            if sample.id == "long":
                sample.input = [ChatMessageUser(content=LONG + "another end")]

    with pytest.raises(InputError, match=r"different data.*'long'"):
        compare_runs(load_run(other_task_log), [load_run(edit_log(change))])


def test_usage_is_read_from_events_after_cache_hits(other_task_log, edit_log):
    def forget(log):
        for sample in log.samples:
            sample.model_usage = {}

    assert compare_runs(load_run(other_task_log), [load_run(edit_log(forget))]).comparisons[0].token_ratio == 1


@pytest.mark.parametrize(
    ("change", "expected_message"),
    [
        (lambda log: setattr(log, "status", "cancelled"), "unfinished"),
        (lambda log: setattr(log, "status", "error"), "unfinished"),
        (lambda log: log.samples.pop(), "partial run: it holds 7 of 8"),
        (lambda log: log.samples.append(log.samples[0]), "duplicate ids"),
        (lambda log: log.samples.clear(), "no samples"),
    ],
)
def test_refuses_incomplete_logs(edit_log, change, expected_message):
    with pytest.raises(InputError, match=expected_message):
        load_run(edit_log(change, "edited.json"))


def test_refuses_a_killed_run_and_a_damaged_file(other_task_log, tmp_path):
    with ZipFile(other_task_log) as whole, ZipFile(tmp_path / "killed.eval", "w") as killed:
        killed.writestr("_journal/start.json", whole.read("_journal/start.json"))
    (tmp_path / "cut.eval").write_bytes(other_task_log.read_bytes()[:500])
    for name, expected_message in [
        ("killed.eval", "unfinished"),
        ("cut.eval", "cannot be read"),
        ("no.eval", "not exist"),
    ]:
        with pytest.raises(InputError, match=expected_message):
            load_run(tmp_path / name)


def test_two_binary_keys_require_score_option(edit_log):
    def rescore(log):
        for sample in log.samples:
            sample.scores = {"judge": Score(value={"refused": False, "solved": True})}

    run = load_run(edit_log(rescore))
    with pytest.raises(InputError, match="Choose among 'refused', 'solved'"):
        compare_runs(run, [run])
    assert compare_runs(run, [run], score="solved").baseline.accuracy == 0.75


@pytest.mark.parametrize(("width", "status"), [(1, "contested"), (0, "unsupported")])
def test_grounded_answer_that_did_not_survive_is_contested(edit_log, width, status):
    def rescore(log):
        for sample in log.samples:
            sample.scores = {"graph": Score(value={"verified": 0, "survived": 0, "support_width": width})}

    assert {one.status for one in load_run(edit_log(rescore)).outcomes} == {status}


def test_records_hold_no_text_key_or_path(edit_log, tmp_path):
    def add_secrets(log):
        log.eval.model = "hf//home/private/weights"
        log.eval.dataset.name = "/home/private/rows.json"
        log.eval.model_base_url = "http://private.example/v1"
        log.eval.model_args = {"hf_token": "private123", "headers": {"x": "private"}}
        log.eval.task_args = {"file": "/home/private/rows.json", "dataset": "private.json", "shots": 3}

    run = load_run(edit_log(add_secrets))
    write_records([run], tmp_path / "out")
    written = "".join(path.read_text() for path in (tmp_path / "out").iterdir()).lower()
    assert not [word for word in ("private", "norway", "oslo", str(tmp_path).lower()) if word in written]
    assert (run.setup.model, run.setup.settings["shots"]) == ("hf/weights", 3)
