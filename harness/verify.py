"""Claim verification: is a claim supported by its documents, refuted by them, or not determinable?"""

from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample

from claimcut.data import content_hash, get_dataset_name
from claimcut.data.claims import load_claims
from claimcut.data.records import Claim
from claimcut.errors import reject_unknown_settings
from claimcut.local import get_default_model
from claimcut.scorers import correction, verdict, verdict_graph
from claimcut.scorers.registration import build_task_scorers
from claimcut.solvers import verification
from claimcut.solvers.client import RunGuard
from claimcut.task_metadata import build_task_metadata
from claimcut.task_options import reject_ignored_solver_arguments


@task
def verify(dataset: str = "fictional", **unknown: object) -> Task:
    """Judge claims against their documents.

    Args:
        dataset: `fictional`; `corrections`, in which a source sentence is corrected after the first verdicts; or the
            path of a file: FEVER-Symmetric, WiCE, or your own with the fields `claim`, `documents` and `label`.
    """
    reject_unknown_settings("verify", unknown)
    reject_ignored_solver_arguments("claimcut/verification")
    claims, name = load_claims(str(dataset)), get_dataset_name(str(dataset))
    abstaining_counts = any("not_determinable" in claim.verdicts for claim in claims)
    samples = [_build_sample(claim, abstaining_counts) for claim in claims]
    return Task(
        dataset=MemoryDataset(samples, name=name),
        solver=verification(),
        scorer=build_task_scorers(correction) if claims[0].amendment else build_task_scorers(verdict, verdict_graph),
        early_stopping=RunGuard(),
        model=get_default_model(),
        metadata=build_task_metadata(name, samples, main_score="correct"),
        version=1,
    )


def _build_sample(claim: Claim, abstaining_counts: bool) -> Sample:
    documents = [{"title": document.title, "text": document.text} for document in claim.documents]
    metadata: dict[str, Any] = {
        "documents": documents,
        "content_hash": content_hash(claim.claim, documents, claim.verdicts),
        "gold": {"abstaining_counts": abstaining_counts, "width": claim.width},
        **{key: value for key, value in (("cluster", claim.cluster), ("kind", claim.kind)) if value},
    }
    if amendment := claim.amendment:
        start = claim.documents[amendment.document].text.index(amendment.old)
        span = {"document": amendment.document, "start": start, "end": start + len(amendment.old)}
        claims, before, after = map(list, zip(*amendment.claims, strict=True))
        metadata |= {"claims": claims, "correction": span | {"text": amendment.new}}
        metadata["gold"] = {"before": before, "after": after}
    return Sample(id=claim.id, input=claim.claim, target=list(claim.verdicts), metadata=metadata)
