import asyncio
import json
import math

import pytest
from inspect_ai import eval
from inspect_ai.model import ModelOutput
from scripted import scripted

from claimcut.errors import InputError
from claimcut.report import report
from claimcut.scorers.long_answers import compute_copied_share, score_citations
from claimcut.solvers import single_cited_call
from claimcut.solvers.cited_answers import parse_cited_text
from claimcut.solvers.passages import Passage

DOCUMENTS = [
    {"title": "Halden Labs", "text": "Halden Labs was founded by Mara Voss."},
    {"title": "Kessel", "text": "Kessel is a port."},
]


@pytest.fixture
def run_task(tmp_path):
    row = {"id": 7, "question": "Who founded Halden Labs?", "documents": DOCUMENTS, "expected_answer": "A long answer."}
    answers = [{"answers": ["Voss"]}, {"answers": ["Lind"]}, {"answers": ["Roe"], "in_documents": False}]
    (tmp_path / "test.jsonl").write_text(json.dumps(row))
    (tmp_path / "annotations.jsonl").write_text(json.dumps({"id": 7, "short_answers": answers}))

    def run(model, judge="grader", **options):
        grader = scripted(lambda text, _: json.dumps({"verdict": "supported" if "Labs:" in text else "refuted"}))
        options |= {"model_roles": {"grader": grader}, "display": "none", "log_dir": str(tmp_path / "logs")}
        [log] = eval(report(str(tmp_path / "test.jsonl"), judge=judge), model=model, **options)
        return log.samples[0].scores["citations"].value

    return run


def test_writer_is_scored_by_the_grader_whose_calls_are_not_its_cost(run_task, scripted_roles):
    value = run_task(scripted_roles.model)
    assert (value["answer_recall"], value["citation_recall"], value["citation_precision"]) == (0.5, 1, 1)
    assert (value["words"], value["gate_passed"], value["calls"]) == (7, 1, len(scripted_roles.calls))


def test_baseline_is_scored_on_its_own_citations(run_task):
    value = run_task(scripted("Voss founded it [1][2]. Lind helped.[2] It grew."), solver=single_cited_call())
    assert (value["answer_recall"], value["citation_recall"], value["citation_precision"]) == (1, 1 / 3, 1 / 3)


def test_failed_writer_stays_in_the_denominator(run_task, scripted_roles):
    scripted_roles.replies["writer"] = lambda message: ModelOutput.from_content("m", "Voss", stop_reason="max_tokens")
    value = run_task(scripted_roles.model)
    assert (value["answer_recall"], value["citation_recall"], value["truncated"]) == (0, 0, 1)


def test_without_a_judge_citation_scores_are_unknown(run_task, scripted_roles):
    assert math.isnan(run_task(scripted_roles.model, judge="none")["citation_recall"])
    with pytest.raises(InputError, match="expected one of"):
        report(judge="myself")


@pytest.mark.parametrize(
    ("text", "expected"),
    [("a b [1][2].", (1, 1)), ("a b [1, 2, 3].", (1, 2 / 3)), ("a b [1].", (0, 0)), ("a [9].", (0, 0))],
)
def test_citation_scores_follow_the_definition(text, expected):
    async def entails(documents, sentence):
        return set(sentence[:-1].split()) <= {document.text for document in documents}

    documents = [Passage(index, "", word) for index, word in enumerate("abc")]
    assert asyncio.run(score_citations(parse_cited_text(text), documents, entails)) == expected


def test_copied_share_counts_only_long_runs():
    assert compute_copied_share("a b c d e f g h x a", [Passage(0, "", "A b c d e f g h i.")]) == 0.8
