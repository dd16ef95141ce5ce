"""Find runs on disk."""

import re
from collections.abc import Iterable
from pathlib import Path

from claimcut.errors import InputError
from claimcut.reports.logs.reader import read_log
from claimcut.reports.records.encoding import RECORD_SUFFIX
from claimcut.reports.records.manifest import MANIFEST_NAME, list_manifest_records, read_record
from claimcut.reports.run import RECORD_EXTENSION, EvaluationRun

JSON_LOG_NAME = re.compile(r"\d{4}-\d\d-\d\dT.*\.json")


def load_run(path: Path) -> EvaluationRun:
    """Read a log or a record, or a directory that holds exactly one."""
    first, *rest = find_runs([path])
    if rest:
        raise InputError(f"{path} holds {1 + len(rest)} runs where one is needed. Name the file, such as {first}.")
    try:
        return read_record(first) if first.suffix == RECORD_EXTENSION else read_log(first)
    except OSError as error:
        raise InputError(f"Cannot read {first}: {error.strerror}. Check the path.") from error


def find_runs(paths: Iterable[Path]) -> list[Path]:
    """Return the files in `paths`, and the logs and records at any depth in its directories."""
    found = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist. Give an inspect log, a record, or a directory of them.")
        run_paths = _search_directory(path) if path.is_dir() else [path]
        if not run_paths:
            raise InputError(f"{path} holds no inspect log or record. Give the directory that --log-dir named.")
        found += run_paths
    return found


def _search_directory(directory: Path) -> list[Path]:
    """List runs recursively, skipping hidden directories and the shards of a merged log."""
    entries = [
        path for path in sorted(directory.iterdir()) if not path.name.startswith(".") and path.suffix != ".shards"
    ]
    records = [path for path in entries if path.name.endswith(RECORD_SUFFIX)]
    if records and (missing_paths := [path for path in list_manifest_records(directory) if not path.exists()]):
        raise InputError(f"{missing_paths[0]} is missing. Restore it, or remove its entry from {MANIFEST_NAME}.")
    logs = [path for path in entries if path.suffix == ".eval" or JSON_LOG_NAME.fullmatch(path.name)]
    nested = [found for path in entries if path.is_dir() and not path.is_symlink() for found in _search_directory(path)]
    return records + logs + nested
