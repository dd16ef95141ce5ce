"""Long answers whose sentences cite their documents. Each question is a report of one section."""

from collections.abc import Sequence
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import Model, get_model, model_roles
from inspect_ai.solver import Generate, Solver, TaskState, solver

from claimcut.data import Document, content_hash, get_dataset_name, load_samples
from claimcut.data.short_answers import find_annotations, read_short_answers
from claimcut.errors import InputError, reject_unknown_settings
from claimcut.local import get_default_model
from claimcut.scorers import citations
from claimcut.scorers.entailment import has_nli_extra
from claimcut.scorers.registration import build_task_scorers
from claimcut.solvers.cited_answers import CitedAnswer, CitedSentence
from claimcut.solvers.client import RunGuard
from claimcut.solvers.passages import read_documents
from claimcut.solvers.sample_usage import load_sample_usage, save_sample_usage
from claimcut.solvers.setting_errors import validate_settings
from claimcut.task_metadata import build_task_metadata
from claimcut.task_options import reject_ignored_solver_arguments

JUDGES = ("auto", "nli", "grader", "none")


@task
def report(dataset: str = "fictional", annotations: str | None = None, judge: str = "auto", **unknown: object) -> Task:
    """Answer each question in a few cited sentences.

    Args:
        dataset: As for `claimcut/multihop`. Unanswerable questions are left out.
        annotations: JSON Lines with each `id`'s `short_answers`. Defaults to such an `annotations.jsonl` beside the
            dataset. Without one, a question's expected answer is its only short answer.
        judge: What judges citations: `grader`, the model in that role; `nli`, which needs `claimcut[nli]`; or `none`.
            `auto` takes the first of these that is available.
    """
    reject_unknown_settings("report", unknown)
    reject_ignored_solver_arguments("claimcut/report_writer")
    if (judge := str(judge).lower()) not in JUDGES:
        raise InputError(f"judge={judge!r}: expected one of {', '.join(JUDGES)}.")
    if judge == "nli" and not has_nli_extra():
        raise InputError('judge=nli needs an optional extra. Install it with: pip install "claimcut[nli]"')
    samples = [sample for sample in load_samples(str(dataset)) if (sample.metadata or {})["gold"]["answerable"]]
    path = str(annotations) if annotations else find_annotations(str(dataset))
    short_answers = read_short_answers(path) if path else None
    for sample in samples:
        if short_answers is not None and str(sample.id) not in short_answers:
            raise InputError(f"{path}: has no short_answers for the id {sample.id!r}. Add them.")
        _add_labels(sample, [list(sample.target)] if short_answers is None else short_answers[str(sample.id)], judge)
    name = get_dataset_name(str(dataset))
    return Task(
        dataset=MemoryDataset(samples, name=name),
        solver=report_writer(),
        scorer=build_task_scorers(citations),
        early_stopping=RunGuard(),
        model=get_default_model(),
        metadata=build_task_metadata(name, samples, main_score="answer_recall"),
        version=1,
    )


@solver
def report_writer(review: bool = False, max_revisions: int = 2, budget_calls: int = 60) -> Solver:
    """Write the answer as `claimcut write` writes a section.

    Args:
        review: Whether models review it. Lint and the gate always apply.
        max_revisions: How often a failing answer is revised.
        budget_calls: The most calls for one question.
    """
    # Imported here, since inspect imports this module at every start.
    from claimcut.documents.collection import build_collection
    from claimcut.writing.brief import Brief
    from claimcut.writing.calls import ROLES, CallLedger, WritingError
    from claimcut.writing.outline import Section
    from claimcut.writing.pipeline import ReportPipeline, WritingOptions

    values = {"review": review, "max_revisions": max_revisions, "budget_calls": budget_calls}
    options = validate_settings(WritingOptions, "report_writer", **values)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        question, earlier_usage = " ".join(state.input_text.split()), load_sample_usage(state)
        collection = build_collection(Document(one.title, one.text) for one in read_documents(state.metadata))
        brief = Brief.model_construct(title=question, type="briefing", audience=question, goal=question)
        roles: dict[str, Model] = {role: get_model(role=role) for role in ROLES if role in model_roles()}
        ledger = CallLedger(get_model(), budget_calls, roles, (state.sample_id, state.epoch))
        answer = CitedAnswer(failure="limit")
        try:
            pipeline = ReportPipeline(brief, collection, ledger, options)
            composition = await pipeline.compose_report([Section("answer", "Answer", question)])
            sentences = [
                CitedSentence(text=one.text, documents=list(dict.fromkeys(source.document for source in one.sources)))
                for one in composition.drafts[0].statements
            ]
            answer = CitedAnswer(sentences=sentences, has_passed_gate=composition.quality.has_passed)
        except WritingError as error:
            answer = CitedAnswer(failure=error.failure)
        finally:
            answer.save_output(state)
            save_sample_usage(state, earlier_usage + ledger.usage)
        return state

    return solve


def _add_labels(sample: Sample, short_answers: Sequence[Sequence[str]], judge: str) -> None:
    metadata: dict[str, Any] = sample.metadata or {}
    metadata["gold"] = {"short_answers": short_answers, "judge": judge}
    metadata["content_hash"] = content_hash(metadata["content_hash"], short_answers)
