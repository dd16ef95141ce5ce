"""Multi-hop question answering over documents."""

from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset

from claimcut.data import get_dataset_name, load_samples
from claimcut.errors import InputError, reject_unknown_settings
from claimcut.local import get_default_model
from claimcut.scorers import answer, graph
from claimcut.scorers.registration import build_task_scorers
from claimcut.solvers import orchestrator
from claimcut.solvers.client import RunGuard
from claimcut.solvers.problem import register_corpus
from claimcut.task_metadata import build_task_metadata
from claimcut.task_options import reject_ignored_solver_arguments


@task
def multihop(dataset: str = "fictional", corpus: str | list[str] | None = None, **unknown: object) -> Task:
    """Answer questions that need several documents.

    Args:
        dataset: A bundled set (`fictional`, `fictional-tune`, `fictional-test`), a hub set (`hotpotqa`, `2wiki`,
            `musique`), or the path of a file.
        corpus: Files or directories that all questions are answered from, instead of their own documents.
    """
    reject_unknown_settings("multihop", unknown)
    reject_ignored_solver_arguments("claimcut/orchestrator")
    samples = load_samples(str(dataset), None if corpus is None else load_corpus(corpus))
    has_general_rules = any(sample.metadata and sample.metadata["gold"]["rules"] == "general" for sample in samples)
    name = get_dataset_name(str(dataset))
    return Task(
        dataset=MemoryDataset(samples, name=name),
        solver=orchestrator(),
        scorer=build_task_scorers(answer, graph),
        early_stopping=RunGuard(),
        model=get_default_model(),
        metadata=build_task_metadata(name, samples, main_score="em"),
        # Version 2 changed only the general rules, so scores by a benchmark's rules stay comparable with version 1.
        version=2 if has_general_rules else 1,
    )


def load_corpus(paths: str | list[str]) -> str:
    """Load and index the documents at `paths` once, and return the id by which samples refer to them."""
    from claimcut.documents.collection import load_collection  # imported lazily, to keep startup fast

    documents = load_collection(list(map(str, paths)) if isinstance(paths, list) else str(paths)).documents
    if not any(document.text.strip() for document in documents):
        raise InputError(f"corpus={paths}: the files hold no text. Give a document, or a directory of documents.")
    return register_corpus(documents)
