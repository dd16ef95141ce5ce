"""Direct access to the JSON members of an inspect log.

inspect's own reader takes seconds to import and validates every field of every sample, which is most of the time of a
comparison. `test_log_contract.py` pins this reader to it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

from pydantic_core import from_json

Json = dict[str, Any]


class LogFile(NamedTuple):
    header: Json
    summaries: list[Json]
    read_sample: Callable[[Json], Json]  # returns the full sample of a summary
    read_reductions: Callable[[], list[Json]]  # returns the reduced scores, by scorer and reducer


@contextmanager
def open_log(path: Path) -> Iterator[LogFile]:
    if path.suffix == ".json":
        log = from_json(path.read_bytes())
        yield LogFile(log, log.get("samples") or [], lambda sample: sample, lambda: log.get("reductions") or [])
        return

    with ZipFile(path) as archive:

        def read_member(name: str) -> Any:
            return from_json(archive.read(name))

        def read_sample(summary: Json) -> Any:
            return read_member(f"samples/{summary['id']}_epoch_{summary['epoch']}.json")

        def read_reductions() -> Any:
            return read_member("reductions.json") if "reductions.json" in archive.namelist() else []

        if "header.json" in archive.namelist():
            yield LogFile(read_member("header.json"), read_member("summaries.json"), read_sample, read_reductions)
        else:
            yield LogFile(read_member("_journal/start.json") | {"status": "started"}, [], read_sample, read_reductions)
