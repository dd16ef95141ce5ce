"""The development sets of the public benchmarks, from the Hugging Face hub."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from claimcut.errors import InputError
from claimcut.hub_client import configure_hub_client


@dataclass(frozen=True)
class HubDataset:
    repository: str
    config: str | None
    revision: str


HUB_DATASETS = {
    "hotpotqa": HubDataset("hotpotqa/hotpot_qa", "distractor", "1908d6afbbead072334abe2965f91bd2709910ab"),
    "2wiki": HubDataset("framolfese/2WikiMultihopQA", None, "fe713bfbd1afbca1a65246741a75890405d56a3a"),
    "musique": HubDataset("bdsaglam/musique", "answerable", "22873a405dd809893b22ada0b499299fb612d2df"),
}


def read_hub_records(name: str) -> Iterator[tuple[str, Any]]:
    """Yield each record of the dataset `name` with its row number."""
    configure_hub_client()
    import datasets

    datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False  # By default, each load is reported to a host other than the hub.
    hub = HUB_DATASETS[name]
    try:
        records = datasets.load_dataset(hub.repository, hub.config, split="validation", revision=hub.revision)
    except Exception as error:  # the hub's client, its transport and `datasets` share no base class
        raise InputError(
            f"dataset {name!r}: could not load {hub.repository} from the Hugging Face hub ({error}). "
            "Check the connection, or give the path of a downloaded copy."
        ) from error
    for number, record in enumerate(records, 1):
        yield f"row {number}", record
