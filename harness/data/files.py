"""Path resolution and text decoding for users' files."""

import json
import os.path
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO
from zipfile import ZipFile

from claimcut.data.limits import MAX_FILE_BYTES
from claimcut.errors import InputError
from claimcut.inspect_compat import get_user_directory


def read_text(path: str | Path) -> str:
    """Return a text file's content in Unicode NFC, the form that models generate."""
    return unicodedata.normalize("NFC", decode_file(path))


def decode_file(path: str | Path) -> str:
    """Return the content of a UTF-8, UTF-16 or UTF-32 file, with each line ending converted to a line feed.

    Other encodings are rejected: their bytes do not identify them, and detectors misread short files.
    """
    with open_binary_file(path) as file:
        data = file.read()
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        if b"\0" in data and error.encoding == "utf-8":
            raise _build_binary_file_error(path) from None
        line_number = error.object.count(b"\n", 0, error.start) + 1
        context = error.object[max(error.start - 20, 0) : error.end + 20].decode(error.encoding, "replace")
        raise InputError(
            f"{path}, line {line_number}: byte {error.object[error.start]:#04x} in {context!r} is not valid "
            f"{error.encoding.upper()}. Save the file as UTF-8 (in Excel: CSV UTF-8, or xlsx)."
        ) from None
    if "\0" in text:
        raise _build_binary_file_error(path)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _build_binary_file_error(path: str | Path) -> InputError:
    return InputError(f"{path}: not a text file. Save it as UTF-8 text (from a spreadsheet, as CSV UTF-8 or xlsx).")


def check_archive_size(source: str, archive: ZipFile, max_bytes: int = MAX_FILE_BYTES) -> None:
    """Raise InputError if the members of `archive` declare more than `max_bytes` in total. Nothing is decompressed."""
    if sum(member.file_size for member in archive.infolist()) > max_bytes:
        raise InputError(f"{source}: unpacks to more than the limit of {max_bytes:,} bytes. Split the file.")


def open_binary_file(path: str | Path) -> BinaryIO:
    """Open `path` for reading. Raise InputError if it is unreadable or larger than `MAX_FILE_BYTES`."""
    file = user_path(path)
    try:
        if not file.is_file():
            raise InputError(f"{path}: {'not a file' if file.exists() else 'no such file'} (looked for {file}).")
        if file.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES:,} bytes. Split the file.")
        return file.open("rb")
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None


def reject_unknown_dataset(name: str, known: Iterable[str]) -> None:
    """Raise InputError, listing the `known` datasets, if `name` has no suffix or directory and is not a file."""
    if name == Path(name).stem and not user_path(name).is_file():
        raise InputError(f"unknown dataset {name!r}. Give a file's path, or one of: {', '.join(known)}.")


def user_path(path: str | Path) -> Path:
    """Make a path absolute, starting from the directory in which the user ran the command or called `eval()`."""
    return get_user_directory() / os.path.expanduser(path)  # noqa: PTH111 (Path's method raises on a name like "~a.csv")
