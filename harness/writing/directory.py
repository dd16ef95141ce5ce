"""A report's output directory. It is only ever one that was empty, or that an earlier report marked as its own."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from inspect_ai.model import ModelOutput

from claimcut.atomic_write import write_files_atomically
from claimcut.data import user_path
from claimcut.documents.discovery import REPORT_MARKER
from claimcut.errors import InputError

MANIFEST, REPLIES, EVENTS = "manifest.json", "replies.jsonl", "events.jsonl"
RESULT_FILES = ("report.md", "report.html", "quality.md", "quality.json")
INPUT_FILES = ("brief.json", "sources.json", "outline.json")
FORMAT_VERSION = 1


class ReportDirectory:
    def __init__(self, path: str | Path) -> None:
        """Raise `InputError` if `path` holds anything but an earlier report. Nothing is created yet."""
        self.path, self._name = user_path(path), str(path)
        self._manifest: dict[str, Any] = {}
        is_foreign = self.path.exists() and not (self.path / REPORT_MARKER).is_file()
        if is_foreign and (not self.path.is_dir() or any(self.path.iterdir())):
            raise InputError(f"{path} exists, and `claimcut write` did not make it. Name a new or empty directory.")

    @contextmanager
    def start_run(self, fields: Mapping[str, Any]) -> Iterator[None]:
        """Lock the directory, and set earlier results aside. If the block raises, the manifest says `failed`."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            (self.path / REPORT_MARKER).touch()
            (lock := FileLock(self.path / f"{REPORT_MARKER}.lock", timeout=0, thread_local=False)).acquire()
        except Timeout:
            raise InputError(f"{self._name}: another report is being written there.") from None
        except OSError as error:
            raise InputError(f"{self._name}: cannot be written: {error.strerror}.") from None
        try:
            self._archive_results()
            self._manifest = {"format": "claimcut-report", "version": FORMAT_VERSION, **fields}
            self.write_manifest("running")
            yield
        except BaseException as error:
            if self._manifest:
                self.log_event({"event": "failure", "error": type(error).__name__, "message": str(error)})
                self.write_manifest("failed")
            raise
        finally:
            lock.release()

    def read_outputs(self) -> dict[str, ModelOutput]:
        """Return the stored replies by request hash. A line that a kill cut short is skipped, and so asked again."""
        outputs: dict[str, ModelOutput] = {}
        for line in (self.path / REPLIES).read_bytes().splitlines() if (self.path / REPLIES).exists() else ():
            with suppress(ValueError, KeyError, TypeError):
                entry = json.loads(line)
                outputs.pop(entry["request"], None)
                if entry["output"]:
                    outputs[entry["request"]] = ModelOutput.model_validate(entry["output"])
        return outputs

    def store_output(self, key: str, output: ModelOutput | None) -> None:
        """Store a reply. None withdraws the earlier one from reuse."""
        self._append_line(
            REPLIES, {"request": key, "output": output and output.model_dump(mode="json", exclude_none=True)}
        )

    def log_event(self, event: Mapping[str, Any]) -> None:
        self._append_line(EVENTS, {"time": datetime.now(UTC).isoformat(timespec="seconds"), **event})

    def write_files(self, contents: Mapping[str, Any]) -> None:
        """Write each string as it is, and any other value as JSON."""
        texts = {name: one if isinstance(one, str) else _format_json(one) for name, one in contents.items()}
        write_files_atomically({self.path / name: text.encode(errors="replace") for name, text in texts.items()})

    def write_manifest(self, status: str, **fields: Any) -> None:
        paths = (self.path / name for name in (*RESULT_FILES, *INPUT_FILES, REPLIES, EVENTS))
        hashes = {path.name: sha256(path.read_bytes()).hexdigest() for path in paths if path.is_file()}
        self.write_files({MANIFEST: {**self._manifest, "status": status, **fields, "files": hashes}})

    def _archive_results(self) -> None:
        """Move earlier results to `previous/N`, so that none is lost, and none is mistaken for this run's."""
        paths = [path for name in (*RESULT_FILES, *INPUT_FILES) if (path := self.path / name).exists()]
        if any(path.name in RESULT_FILES for path in paths):
            number = 1
            while (archive := self.path / "previous" / str(number)).exists():
                number += 1
            archive.mkdir(parents=True)
            for path in paths:
                path.rename(archive / path.name)

    def _append_line(self, name: str, entry: Mapping[str, Any]) -> None:
        with (self.path / name).open("a+b") as file:
            file.seek(max(0, file.tell() - 1))
            separator = b"" if file.read(1) in (b"", b"\n") else b"\n"
            file.write(separator + json.dumps(entry).encode() + b"\n")


def _format_json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"
