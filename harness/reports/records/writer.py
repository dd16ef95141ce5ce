"""Naming, replacing and extending the records of a directory."""

import os
import platform
import re
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from claimcut.errors import InputError
from claimcut.reports.provenance import compute_digest
from claimcut.reports.records.appending import append_run
from claimcut.reports.records.encoding import RECORD_SUFFIX, encode_record
from claimcut.reports.records.manifest import commit_records, lock_directory, read_record
from claimcut.reports.run import EvaluationRun


def write_records(
    runs: Sequence[EvaluationRun], directory: Path, names: Sequence[str] = (), force: bool = False, append: bool = False
) -> list[Path]:
    """Add a record of each run to `directory` and its manifest, and return their paths.

    An existing record of another run is replaced only with `force`. With `append`, it gains the run's questions.
    """
    if force and append:
        raise InputError("--force replaces a record and --append adds to it. Give one of them.")
    runs_by_path: dict[Path, EvaluationRun] = {}
    for name, run in zip(names or map(_build_default_name, runs), runs, strict=True):
        path = directory / ((re.sub(r"[^\w.=+-]+", "-", name).strip("-.") or "run") + RECORD_SUFFIX)
        if not any(outcome.scores for outcome in run.outcomes):
            raise InputError(f"{run.source} has no scores to record. Score it with `inspect score`.")
        if path in runs_by_path:
            raise InputError(f"{runs_by_path[path].source} and {run.source} would both be {path}. Give each a --name.")
        runs_by_path[path] = run

    with lock_directory(directory):
        for path, run in runs_by_path.items():
            if force or not path.exists():
                continue
            if append:
                runs_by_path[path] = append_run(read_record(path), run)
            elif path.read_bytes() != encode_record(run):
                raise InputError(
                    f"{path} holds another run. Replace it with --force, add to it with --append, or give a new --name."
                )
        commit_records(directory, runs_by_path)
    return list(runs_by_path)


def add_provenance(run: EvaluationRun, revision: str | None = None, hardware: str | None = None) -> EvaluationRun:
    """Return `run` with the model revision, hardware and claimcut version, which an inspect log lacks."""
    setup = replace(
        run.setup,
        revision=revision or run.setup.revision,
        hardware=hardware or run.setup.hardware or describe_hardware(),
        packages={"claimcut": version("claimcut")} | run.setup.packages,
    )
    return replace(run, setup=setup)


def describe_hardware() -> str:
    return f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"


def _build_default_name(run: EvaluationRun) -> str:
    setup = run.setup
    settings_digest = compute_digest([setup.model, setup.settings])[:6]
    return "_".join([setup.dataset, setup.model.rpartition("/")[2], setup.solver, settings_digest])
