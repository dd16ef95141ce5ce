"""The memory file: one JSON object, replaced atomically under a lock."""

import glob
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from claimcut.atomic_write import TEMPORARY_SUFFIX, write_files_atomically
from claimcut.data.files import open_binary_file, user_path
from claimcut.errors import InputError
from claimcut.solvers.memory.store import FORMAT_VERSION, Memory, MemorySnapshot
from claimcut.solvers.setting_errors import format_error_cause

LOCK_TIMEOUT_SECONDS = 60

_LAST_WRITTEN: dict[Path, tuple[bytes, Memory]] = {}
"""Saves parsing a file again. A reader removes the entry, so no two questions share one `Memory`."""


class MemoryFile:
    def __init__(self, path: str | Path) -> None:
        self.path = user_path(path).resolve()
        self._name = str(path)
        self._last_read: tuple[bytes, Memory] | None = None
        if not self.path.parent.is_dir():
            raise InputError(f"{path}: the directory {self.path.parent} does not exist.")

    def read_memory(self) -> Memory:
        """Return the stored memory, or an empty one if there is no file. A damaged file raises `InputError`."""
        if not self.path.exists():
            return Memory()
        with open_binary_file(self.path) as file:
            data = file.read()
        cached = self._last_read or _LAST_WRITTEN.pop(self.path, None)
        self._last_read = cached if cached and cached[0] == data else (data, self._parse_memory(data))
        return self._last_read[1]

    def check_writable(self) -> None:
        with self._hold_lock():
            pass

    @contextmanager
    def update_memory(self) -> Iterator[Memory]:
        """Yield the latest memory while holding the lock, and store it unless the block raises."""
        with self._hold_lock():
            memory, self._last_read = self.read_memory(), None
            yield memory
            # Only the lock's holder writes, so any temporary file is from a killed process.
            for leftover in self.path.parent.glob(f".{glob.escape(self.path.name)}.[0-9]*{TEMPORARY_SUFFIX}"):
                leftover.unlink(missing_ok=True)
            data = f"{memory.create_snapshot().model_dump_json()}\n".encode()
            write_files_atomically({self.path: data})
            _LAST_WRITTEN.clear()
            _LAST_WRITTEN[self.path] = data, memory

    @contextmanager
    def _hold_lock(self) -> Iterator[None]:
        lock = FileLock(self.path.with_name(f".{self.path.name}.lock"), timeout=LOCK_TIMEOUT_SECONDS)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(f"{self._name}: another process has held its lock for {lock.timeout:.0f} s.") from None
        except OSError as error:
            raise InputError(f"{self._name}: cannot write to {self.path.parent}: {error.strerror}.") from None
        try:
            yield
        finally:
            lock.release()

    def _parse_memory(self, data: bytes) -> Memory:
        try:
            return Memory.from_snapshot(MemorySnapshot.model_validate_json(data.decode(json.detect_encoding(data))))
        except (ValidationError, UnicodeDecodeError) as error:
            details = error.errors() if isinstance(error, ValidationError) else []
            versions = [one["input"] for one in details if one["loc"] == ("version",) and type(one["input"]) is int]
            if versions and not any(one["loc"] == ("format",) for one in details):
                message = f"has format version {versions[0]}, and this reads {FORMAT_VERSION}. Upgrade claimcut"
            else:
                cause = format_error_cause(error)[:200]
                message = f"is damaged or not a memory file ({cause}). Restore it from a backup, or name a new file"
            raise InputError(f"{self._name} {message}. It was not changed.") from None
