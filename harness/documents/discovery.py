"""Expand the paths that a user gave into the files to read."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from claimcut.data import user_path
from claimcut.documents.blocks import MAX_TOTAL_CHARACTERS, CollectionLimitError
from claimcut.documents.loaders import LOADERS_BY_SUFFIX
from claimcut.errors import InputError

MAX_TOTAL_BYTES = 1_000_000_000
BINARY_SUFFIXES = (".pdf", ".docx", ".xlsx")
PAGE_SIGNATURE = '<meta name="generator" content="claimcut argument">'
"""Marks the pages that claimcut writes. Read as a document, such a page would repeat an answer as a source."""
REPORT_MARKER = ".claimcut-report"
"""Marks the output directory of a report, which is skipped for the same reason."""
_SKIPPED_DIRECTORIES = ("__pycache__", "__MACOSX", "node_modules")
_VERSION_SUFFIX = re.compile(r"(?:\.\d+)?")
_SECRET_NAME = re.compile(r"credential|secret|passw|token|shadow|(?:^|[\W_]|api)keys?(?:$|[\W_])|^id_|^env$", re.I)


def find_files(paths: Iterable[str | Path], exclude: Iterable[str | Path], warnings: list[str]) -> list[Path]:
    """Return each file in or below `paths` once, under the first path that reached it. Appends to `warnings`."""
    files: dict[Path, Path] = {}
    excluded = {user_path(path).resolve() for path in exclude}
    total_bytes = text_bytes = 0
    for argument in map(Path, paths):
        if not user_path(argument).exists():
            raise InputError(f"{argument}: no such file or directory (looked for {user_path(argument)}).")
        for path in _walk_directory(argument, warnings) if user_path(argument).is_dir() else [argument]:
            if (real_path := user_path(path).resolve()) in files or real_path in excluded:
                continue
            files[real_path], size = path, real_path.stat().st_size
            total_bytes += size
            text_bytes += 0 if path.suffix.lower() in BINARY_SUFFIXES else size
            for count, limit, unit in (
                (total_bytes, MAX_TOTAL_BYTES, "bytes"),
                (text_bytes, MAX_TOTAL_CHARACTERS, "bytes of text formats"),
            ):
                if count > limit:
                    raise CollectionLimitError(
                        f"{argument}: the files exceed the limit of {limit:,} {unit}. Give fewer."
                    )
    return list(files.values())


def _walk_directory(directory: Path, warnings: list[str]) -> Iterator[Path]:
    """Skip hidden files and symbolic links that leave `directory`, whose text would be sent to the model."""

    def record_error(error: OSError) -> None:
        warnings.append(f"{error.filename}: cannot be read: {error.strerror}.")

    root, skipped = user_path(directory).resolve(), []
    for parent, directory_names, file_names in os.walk(root, onerror=record_error):
        directory_names[:] = sorted(x for x in directory_names if x[0] != "." and x not in _SKIPPED_DIRECTORIES)
        directory_names[:] = [x for x in directory_names if not Path(parent, x, REPORT_MARKER).exists()]
        skipped += [name for name in directory_names if Path(parent, name).is_symlink()]
        for name in sorted(name for name in file_names if not name.startswith((".", "~$"))):  # ~$: Office's lock files
            path = Path(parent, name)
            if path.is_file() and path.resolve().is_relative_to(root) and _is_document(path):
                yield directory / path.relative_to(root)
            else:
                skipped.append(name)
    if skipped:
        names = ", ".join(map(repr, skipped[:3])) + (f" and {len(skipped) - 3:,} more" if skipped[3:] else "")
        warnings.append(f"{directory}: skipped {names}, as not its own documents. Name a file to have it read.")


def _is_document(path: Path) -> bool:
    suffix = path.suffix.lower()
    has_no_suffix = bool(_VERSION_SUFFIX.fullmatch(suffix))  # "LGPL-2.1" has none
    if not has_no_suffix and LOADERS_BY_SUFFIX.get(suffix) != "html":
        return suffix in LOADERS_BY_SUFFIX
    if not os.access(path, os.R_OK):
        return True  # The loader reports the cause.
    with path.open("rb") as file:
        head = file.read(4096)
    if not has_no_suffix:
        return PAGE_SIGNATURE.encode() not in head
    is_binary = b"\0" in head and not head.startswith((b"\xff\xfe", b"\xfe\xff", b"%PDF-"))
    return not (is_binary or _SECRET_NAME.search(path.name) or b"PRIVATE KEY" in head or head.startswith(b"#!"))
