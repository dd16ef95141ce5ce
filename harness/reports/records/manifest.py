"""The manifest of a directory of records, and the protocol that keeps both consistent.

A writer holds the directory's lock. It renames the new manifest to `PENDING_NAME`, then the records, and then the
pending manifest to `MANIFEST_NAME`. At every moment each record matches one of the two manifests, so a killed writer
leaves the directory readable, and the next writer completes its update.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import Any

from claimcut.atomic_write import TEMPORARY_SUFFIX, write_files_atomically
from claimcut.errors import InputError
from claimcut.reports.records.encoding import (
    FORMAT_VERSION,
    RECORD_SUFFIX,
    decode_record,
    encode_record,
    validate_format,
)
from claimcut.reports.run import EvaluationRun

MANIFEST_FORMAT, MANIFEST_NAME = "claimcut-manifest", "manifest.json"
PENDING_NAME, LOCK_NAME = ".manifest.pending.json", ".manifest.lock"

type Entries = dict[str, dict[str, Any]]


def read_record(path: Path) -> EvaluationRun:
    """Read a record, and validate its checksum if the directory's manifest lists it."""
    data = _read_record_bytes(path)
    run = decode_record(data, path)
    # In this order, because the pending manifest can become the manifest between the two reads.
    pending, committed = (_read_entries(path.with_name(name)).get(path.name) for name in (PENDING_NAME, MANIFEST_NAME))
    if committed and not _has_checksum(committed, data) and not (pending and _has_checksum(pending, data)):
        if _read_record_bytes(path) != data:  # a writer has replaced it since
            return read_record(path)
        raise InputError(
            f"{path} does not match its SHA-256 in {MANIFEST_NAME}. Restore it, or record it again with --force."
        )
    return run


def list_manifest_records(directory: Path) -> list[Path]:
    return [directory / name for name in _read_entries(directory / MANIFEST_NAME)]


@contextmanager
def lock_directory(directory: Path) -> Iterator[None]:
    """Exclude other writers from `directory`, after completing any update that was interrupted."""
    from filelock import FileLock

    try:
        directory.mkdir(parents=True, exist_ok=True)
        with FileLock(directory / LOCK_NAME):
            _recover_interrupted_update(directory)
            yield
    except OSError as error:
        raise InputError(f"Cannot write to {directory}: {error.strerror}.") from error


def commit_records(directory: Path, runs: Mapping[Path, EvaluationRun]) -> None:
    """Write each run to its path and list it in the manifest. The caller holds `lock_directory`."""
    manifest_path, pending_path = directory / MANIFEST_NAME, directory / PENDING_NAME
    contents = {path: encode_record(run) for path, run in runs.items()}
    entries = {name: entry for name, entry in _read_entries(manifest_path).items() if (directory / name).exists()}
    for path, run in runs.items():
        checksum = sha256(contents[path]).hexdigest()
        entries[path.name] = {"sha256": checksum, "questions": len(run.questions), **asdict(run.setup)}
    write_files_atomically({pending_path: _encode_manifest(entries), **contents})
    pending_path.replace(manifest_path)


def _recover_interrupted_update(directory: Path) -> None:
    for name_pattern in (f"*{RECORD_SUFFIX}", MANIFEST_NAME, PENDING_NAME):
        for path in directory.glob(f".{name_pattern}.*{TEMPORARY_SUFFIX}"):
            path.unlink()
    if pending_entries := _read_entries(directory / PENDING_NAME):
        entries = _read_entries(directory / MANIFEST_NAME)
        for name, entry in pending_entries.items():
            if (directory / name).exists() and _has_checksum(entry, _read_record_bytes(directory / name)):
                entries[name] = entry
        write_files_atomically({directory / MANIFEST_NAME: _encode_manifest(entries)})
        (directory / PENDING_NAME).unlink()


def _read_record_bytes(path: Path) -> bytes:
    return path.read_bytes().replace(b"\r\n", b"\n")  # git may have changed the line endings


def _has_checksum(entry: dict[str, Any], data: bytes) -> bool:
    return entry.get("sha256") == sha256(data).hexdigest()


def _encode_manifest(entries: Entries) -> bytes:
    manifest = {"format": MANIFEST_FORMAT, "version": FORMAT_VERSION, "files": dict(sorted(entries.items()))}
    return (json.dumps(manifest, indent=1) + "\n").encode()


def _read_entries(path: Path) -> Entries:
    try:
        manifest = json.loads(path.read_bytes())
        validate_format(manifest, MANIFEST_FORMAT, path)
        return {name: dict(entry) for name, entry in manifest["files"].items()}
    except FileNotFoundError:
        return {}
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path} is not a manifest of records ({error}). Restore it, or use another directory."
        ) from error
