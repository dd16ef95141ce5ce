"""Concurrent writers, killed writers and full disks."""

import errno
import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from runs import make_run, save_records

from claimcut.errors import InputError
from claimcut.reports import add_provenance, find_runs, load_run, write_records

# Runs `claimcut` and kills it just before the rename whose number is the first argument.
KILLED_PROGRAM = """
import os, sys
from itertools import count
from claimcut.cli import main
kill_at, numbers, replace = int(sys.argv.pop(1)), count(1), os.replace
os.replace = lambda *paths: os.kill(os.getpid(), 9) if next(numbers) == kill_at else replace(*paths)
main()
"""


def make_part(number):
    return make_run("10", id=[f"{number}a", f"{number}b"], cost=1 / 3)


def read_manifest(directory):
    return json.loads((directory / "manifest.json").read_text())["files"]


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir() if path.suffix != ".lock"}


def test_concurrent_writers_lose_no_row_or_entry(tmp_path):
    def write_part(number):
        write_records([make_part(number)] * 2, tmp_path, ["shared", f"part{number}"], append=True)
        return len(load_run(tmp_path / "shared.record.jsonl").questions)

    with ThreadPoolExecutor(8) as pool:
        assert max(pool.map(write_part, range(16))) == 32
    assert len(read_manifest(tmp_path)) == 17
    assert read_manifest(tmp_path)["shared.record.jsonl"]["questions"] == 32


@pytest.mark.parametrize(("kill_at", "question_count"), [(1, 2), (2, 2), (3, 4)])
def test_killed_append_stays_readable_and_can_be_repeated(tmp_path, kill_at, question_count):
    directory, expected_directory = tmp_path / "out", tmp_path / "expected"
    [addition] = save_records(tmp_path / "in", make_part(2))
    arguments = ["record", addition, "--name", "main", "--append", "--out"]

    def run_record(output_directory, kill_at):
        return subprocess.run([sys.executable, "-c", KILLED_PROGRAM, str(kill_at), *arguments, output_directory])

    for path in (directory, expected_directory):
        write_records([add_provenance(make_part(1))], path, ["main"])
    assert run_record(directory, kill_at).returncode == -signal.SIGKILL
    assert len(load_run(directory).questions) == question_count
    for path in (directory, expected_directory):
        write_records([add_provenance(make_part(2))], path, ["main"], append=True)
    assert read_files(directory) == read_files(expected_directory)


@pytest.mark.parametrize("successful_writes", [0, 1, 2])
def test_full_disk_changes_no_file(tmp_path, monkeypatch, successful_writes):
    write_records([make_part(1)], tmp_path, ["main"])
    files, remaining_writes = read_files(tmp_path), iter(range(successful_writes))

    def fail_when_full(descriptor):
        if next(remaining_writes, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fail_when_full)
    with pytest.raises(InputError, match="No space left on device"):
        write_records([make_part(2), make_part(3)], tmp_path, ["main", "other"], force=True)
    assert read_files(tmp_path) == files
    assert len(find_runs([tmp_path])) == 1
