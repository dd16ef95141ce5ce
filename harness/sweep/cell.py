"""One model, solver and dataset on disk.

A shard runs in a hidden directory and copies its finished log to `NAME.shards/I/`. The last to finish merges those
into `NAME.eval`. An unsharded run is shard 1 of 1, so there is one way to run, resume and finish.
"""

import shutil
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from inspect_ai import Task, eval_set
from inspect_ai.log import (
    ProvenanceData,
    ShardSetError,
    WriteConflictError,
    invalidate_samples,
    merge_eval_log_shards,
    read_eval_log,
    read_eval_log_sample_summaries,
    write_eval_log,
)

from claimcut.atomic_write import write_files_atomically
from claimcut.errors import InputError
from claimcut.reports import EvaluationRun, find_runs, load_run
from claimcut.sweep.matched import BUDGETS_KEY
from claimcut.sweep.plan import Shard, Sweep

RETRY_ATTEMPTS = 1
RETRIED_FAILURES = ("failed", "errored")


@dataclass(frozen=True)
class Cell:
    name: str
    task: Task
    sweep: Sweep

    @property
    def log(self) -> Path:
        return self.sweep.log_dir / f"{self.name}.eval"

    def run(self) -> EvaluationRun:
        """Evaluate this shard. Return the merged run if all shards are finished, and else this shard's part."""
        number, total = self.sweep.shard
        with self._create_lock(f"{self.name}.{number}"):  # a duplicate process for this shard waits here
            with self._create_lock(self.name):
                if self.log.exists():
                    return self._retry_failed_samples()
                self._validate_shard_total()
                is_pending = not self._is_finished(number)
            log = self._evaluate(self._work_directory / str(number), self.sweep.shard) if is_pending else None
            with self._create_lock(self.name):
                if log:
                    write_files_atomically({self._shards_directory / str(number) / log.name: log.read_bytes()})
                if all(map(self._is_finished, range(1, total + 1))):
                    self._merge()
                return load_run(self.log if self.log.exists() else self._shards_directory / str(number))

    def _validate_shard_total(self) -> None:
        total_path, total = self._work_directory / "shards", str(self.sweep.shard.total)
        if not total_path.exists():
            write_files_atomically({total_path: total.encode()})
        elif (initial_total := total_path.read_text()) != total:
            raise InputError(f"{self.log} was started with --shard I/{initial_total}. Use that or a new --log-dir.")

    def _retry_failed_samples(self) -> EvaluationRun:
        """Evaluate again each sample of the merged log whose calls failed, or whose token budget has since changed."""
        run = load_run(self.log)
        failed_keys = {(one.id, one.epoch) for one in run.outcomes if one.failure in RETRIED_FAILURES}
        budgets = {str(sample.id): (sample.metadata or {}).get(BUDGETS_KEY) for sample in self.task.dataset}
        summaries = read_eval_log_sample_summaries(self.log) if any(budgets.values()) else []
        changed_keys = {
            (str(one.id), one.epoch) for one in summaries if one.metadata[BUDGETS_KEY] != budgets[str(one.id)]
        }
        if not (stale_keys := failed_keys | changed_keys):
            return run
        directory = self._work_directory / "retry"
        if not any(directory.glob("*.eval")):  # else an interrupted retry resumes
            log = read_eval_log(self.log)
            uuids = [str(one.uuid) for one in log.samples or [] if (str(one.id), one.epoch) in stale_keys]
            log = invalidate_samples(log, uuids, ProvenanceData(author="claimcut bench", reason="retry"))
            write_eval_log(log, self._work_directory / "invalidated.eval")
            directory.mkdir(exist_ok=True)
            (self._work_directory / "invalidated.eval").replace(directory / self.log.name)
        try:
            self._evaluate(directory, Shard(1, 1)).replace(self.log)
        except InputError:
            if changed_keys:
                raise
            return run  # still valid, with its failures counted
        shutil.rmtree(self._work_directory)
        return load_run(self.log)

    def _evaluate(self, directory: Path, shard: Shard) -> Path:
        success, [log] = eval_set(
            self.task,
            log_dir=str(directory),
            model=self.task.model,
            limit=shard.get_range(len(self.task.dataset)),
            log_format="eval",
            # inspect recovers a killed run's unwritten samples from the local disk, but a shard may resume elsewhere.
            log_buffer=1 if shard.total > 1 else None,
            retry_attempts=RETRY_ATTEMPTS,
            model_cost_config=str(self.sweep.prices) if self.sweep.prices else None,
        )
        if log.status == "cancelled":  # inspect catches Ctrl-C
            raise KeyboardInterrupt
        if not success:
            cause = log.error.message if log.error else log.status
            raise InputError(f"{self.name} did not finish: {cause}\nThe same command resumes it.")
        return next(path for path in find_runs([directory]) if log.location.endswith(path.name))

    def _merge(self) -> None:
        try:
            merge_eval_log_shards(str(self.log), self.task, sample_count=len(self.task.dataset), delete_shards=True)
        except (ShardSetError, WriteConflictError) as error:
            raise InputError(f"The shards in {self._shards_directory} cannot be merged: {error}") from error
        shutil.rmtree(self._work_directory)

    def _is_finished(self, number: int) -> bool:
        return any(self._shards_directory.glob(f"{number}/*.eval"))

    @property
    def _shards_directory(self) -> Path:
        return self.log.with_suffix(".shards")

    @property
    def _work_directory(self) -> Path:
        return self.sweep.log_dir / ".running" / self.name

    def _create_lock(self, name: str) -> FileLock:
        return FileLock(self.sweep.log_dir / ".running" / f"{name}.lock")
