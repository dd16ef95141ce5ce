"""The grounding screen: does a model answer from its documents or from its weights?"""

from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset

from claimcut.data import get_dataset_name
from claimcut.errors import reject_unknown_settings
from claimcut.local import get_default_model
from claimcut.scorers import grounding
from claimcut.scorers.registration import build_task_scorers
from claimcut.screening.items import load_items
from claimcut.screening.samples import build_samples
from claimcut.solvers import screen_call
from claimcut.solvers.client import RunGuard
from claimcut.task_metadata import build_task_metadata


@task
def screen(dataset: str = "screen", **unknown: object) -> Task:
    """Ask questions whose documents contradict, invent, omit or dispute a fact, and ask again without them.

    Args:
        dataset: `screen` for the bundled items, or the path of ConflictNQ, FaithEval or a file of your own.
    """
    reject_unknown_settings("screen", unknown)
    samples = list(build_samples(load_items(str(dataset))))
    name = get_dataset_name(str(dataset))
    return Task(
        dataset=MemoryDataset(samples, name=name),
        solver=screen_call(),
        scorer=build_task_scorers(grounding),
        model=get_default_model(),
        metadata=build_task_metadata(name, samples, main_score="grounded"),
        early_stopping=RunGuard(),
        version=1,
    )
