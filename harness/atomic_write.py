"""Atomic file replacement."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from claimcut.errors import InputError

TEMPORARY_SUFFIX = ".tmp"


def write_files_atomically(contents: Mapping[Path, bytes]) -> None:
    """Replace each path with its bytes, in order. No reader sees a partial file, and permissions are kept.

    All data is written to temporary files before the first rename, so a full disk leaves every path unchanged.
    """
    temporary_paths = {path: path.with_name(f".{path.name}.{os.getpid()}{TEMPORARY_SUFFIX}") for path in contents}
    try:
        for path, data in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with temporary_paths[path].open("wb") as file:
                with suppress(FileNotFoundError):
                    shutil.copymode(path, temporary_paths[path])
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        for path, temporary_path in temporary_paths.items():
            temporary_path.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write to {path.parent}: {error.strerror}.") from error
    finally:
        for temporary_path in temporary_paths.values():
            with suppress(OSError):
                temporary_path.unlink()
