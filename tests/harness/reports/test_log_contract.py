"""The direct reader of log archives against inspect's public one, and the commands on logs of other tasks."""

import json
import math

import pytest
from click.testing import CliRunner
from inspect_ai import Epochs, Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log, read_eval_log_sample_summaries
from inspect_ai.scorer import Score, accuracy, mean, scorer
from inspect_ai.solver import solver

from claimcut.cli import main
from claimcut.reports import compare_runs, load_run, write_records
from claimcut.reports.logs.archive import open_log

SAMPLE_COUNT = 8
LONG_TEXT = "A sentence. " * 200


@solver
def answer_with(text="Oslo", retrieved=None):
    async def solve(state, generate):
        state.output.completion = text
        if retrieved:
            state.metadata["context"] = retrieved
        return state

    return solve


def build_scorer(name, get_value):
    """`get_value(sample_id, epoch)` returns the score's value, or None for no score."""

    @scorer(metrics={"*": [mean()]} if isinstance(get_value(2, 1), dict) else [accuracy()], name=name)
    def create_scorer():
        async def score(state, target):
            value = get_value(state.sample_id, state.epoch)
            return None if value is None else Score(value=value)

        return score

    return create_scorer()


def build_constant_scorers(**values):
    return [build_scorer(name, lambda *_, value=value: value) for name, value in values.items()]


@pytest.fixture
def write_log(tmp_path):
    def write(scorers, get_metadata=lambda index: {}, log_format="eval", solver=None, **options):
        ids = range(1, SAMPLE_COUNT + 1)
        samples = [Sample(f"Question {index}?", target="Oslo", id=index, metadata=get_metadata(index)) for index in ids]
        task = Task(samples, solver=solver or answer_with(), scorer=scorers, name="other", **options)
        [log] = eval(task, model="none/none", log_dir=str(tmp_path / "logs"), log_format=log_format, display="none")
        return tmp_path / log.location

    return write


def run_cli(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), env={"GITHUB_STEP_SUMMARY": None})


@pytest.mark.parametrize("log_format", ["eval", "json"])
def test_archive_members_equal_inspects_objects(write_log, log_format):
    path = write_log(build_constant_scorers(grade="C"), log_format=log_format, epochs=Epochs(2, "max"))
    expected = read_eval_log(path)
    with open_log(path) as log:
        assert type(expected.eval).model_validate(log.header["eval"]) == expected.eval
        assert type(expected.plan).model_validate(log.header["plan"]) == expected.plan
        assert sorted((one["id"], one["epoch"]) for one in log.summaries) == sorted(
            (one.id, one.epoch) for one in read_eval_log_sample_summaries(path)
        )
        assert {log.read_sample(one)["uuid"] for one in log.summaries} == {one.uuid for one in expected.samples}
        assert [
            type(expected.reductions[0]).model_validate(one) for one in log.read_reductions()
        ] == expected.reductions


@pytest.mark.parametrize(
    ("values", "options", "expected_score"),
    [
        ({"refused": 0, "grade": "C"}, {}, None),
        ({"refused": 0, "quality": 0.5}, {"headline_metric": "quality"}, "quality"),
        ({"refused": 0, "quality": 0.5}, {"metadata": {"main_score": "quality"}}, "quality"),
        ({"a": {"x": 0, "y": 1}, "b": {"x": 0, "y": 1}}, {"headline_metric": "b.y"}, "b/y"),
        ({"judge": {"hallucinated": 0, "f1": 0.9}}, {}, "f1"),
        ({"judge": {"hallucinated": 0, "overlap": 0.9}}, {}, None),
        ({"overlap": 0.9}, {}, "overlap"),
    ],
)
def test_main_score(write_log, values, options, expected_score):
    assert load_run(write_log(build_constant_scorers(**values), **options)).setup.score == expected_score


def test_fallen_grade_fails_the_gate_beside_a_binary_flag(write_log):
    old, new = (
        write_log(
            [
                build_scorer("grade", lambda index, _, grade=grade: "P" if index == 1 else grade),
                *build_constant_scorers(refused=refused),
            ]
        )
        for grade, refused in (("C", 0), ("I", 1))
    )
    assert "is worse by 87.5 points" in run_cli("compare", old, new).stdout
    assert run_cli("gate", "--baseline", old, new).exit_code == 4


def test_fall_fails_the_gate_although_cluster_is_a_topic_label(write_log):
    old, new = (write_log(build_constant_scorers(grade=grade), lambda index: {"cluster": index % 3}) for grade in "CI")
    assert run_cli("gate", "--baseline", old, new).exit_code == 4


@pytest.mark.parametrize("reducer", ["max", "pass_at_2", "mode", ["at_least_2", "mean"]])
def test_epoch_reducer_gives_inspects_accuracy_in_logs_and_records(write_log, tmp_path, reducer):
    path = write_log(build_scorer("grade", lambda index, epoch: "IC"[epoch <= index // 4]), epochs=Epochs(3, reducer))
    run = load_run(path)
    report = compare_runs(run, [load_run(*write_records([run], tmp_path / "records"))])
    expected = read_eval_log(path, header_only=True).results.scores[0].metrics["accuracy"].value
    assert [report.baseline.accuracy, report.arms[0].accuracy] == pytest.approx([expected] * 2, abs=1e-6)
    assert report.comparisons[0].gained == report.comparisons[0].lost == []


def test_gate_rejects_different_reducers(write_log):
    old, new = (write_log(build_constant_scorers(grade="C"), epochs=Epochs(2, name)) for name in ("mean", "max"))
    result = run_cli("gate", "--baseline", old, new)
    assert (result.exit_code, "max over 2 epochs" in result.stderr) == (2, True)


@pytest.mark.parametrize("value", [None, math.nan])
def test_missing_score_is_rejected(write_log, value):
    path = write_log(build_scorer("grade", lambda index, _: value if index == 1 else 1))
    assert "'grade' is missing for question '1'" in run_cli("compare", path, path).stderr


def test_other_documents_under_the_same_ids_are_rejected(write_log, tmp_path):
    def write_with_documents(ending, **options):
        return write_log(build_constant_scorers(grade="C"), lambda _: {"documents": [LONG_TEXT + ending]}, **options)

    [record] = write_records([load_run(write_with_documents("Old."))], tmp_path / "records")
    assert "different data" in run_cli("compare", record, write_with_documents("New.")).stderr
    same_documents = write_with_documents("Old.", solver=answer_with(retrieved="A passage."), log_format="json")
    assert run_cli("compare", record, same_documents).exit_code == 0


def test_flips_show_the_question_and_both_answers(write_log, tmp_path):
    old = write_log(build_constant_scorers(grade="C"))
    new = write_log(build_scorer("grade", lambda index, _: "CI"[index == 3]), solver=answer_with("*Bergen*\x1b[2J"))
    expected = "lost 3: Question 3?\n  - Expected: Oslo\n  - Baseline: Oslo\n  - Arm: \\*Bergen\\* \\[2J\n"
    assert expected in run_cli("compare", old, new, "--flips").stdout

    [record] = write_records([load_run(old)], tmp_path / "records")
    [flip] = json.loads(run_cli("compare", record, new, "--flips", "--json").stdout)["flips"]
    assert (flip["gained"], flip["baseline_answer"], flip["arm_answer"]) == (False, None, "*Bergen*\x1b[2J")
    assert "--flips needs a log" in run_cli("compare", record, record, "--flips").stderr
