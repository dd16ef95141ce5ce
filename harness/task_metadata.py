"""The task metadata that identifies a run's data and model in its log and record."""

from collections.abc import Iterable

from inspect_ai.dataset import Sample
from inspect_ai.model import Model, get_model_info

from claimcut.data import data_hash
from claimcut.local import get_task_model
from claimcut.solvers.client import is_embedded


def build_task_metadata(
    dataset: str, samples: Iterable[Sample], main_score: str | None = None
) -> dict[str, str | None]:
    """Return a task's metadata. `main_score` is the score key that `compare` and `gate` use by default."""
    from claimcut.reports.code_digest import compute_code_digest  # imported lazily, to keep startup fast

    revision = get_model_revision(model) if (model := get_task_model()) else None
    return {
        "dataset": dataset,
        "data_hash": data_hash(samples),
        "model_revision": revision,
        "main_score": main_score,
        "code_digest": compute_code_digest(),
    }


def get_model_revision(model: Model) -> str | None:
    """Return an embedded model's revision. Return None for other models, where inspect infers it from the name."""
    info = get_model_info(model) if is_embedded(model) else None
    return info.snapshot if info else None
