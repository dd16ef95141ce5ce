"""One loader for each file format. Each module has `load_file(path, builder)`, and is imported on first use."""

import os
from importlib import import_module
from pathlib import Path

from claimcut.data.files import open_binary_file
from claimcut.documents.blocks import FileBuilder
from claimcut.errors import InputError

LOADERS_BY_SUFFIX = {
    **dict.fromkeys((".txt", ".text", ".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".csv", ".tsv", ".xlsx"), "spreadsheet"),
    ".rst": "rst",
    ".docx": "word",
    ".pdf": "pdf",
}
CORPUS_SUFFIXES = (".jsonl", ".ndjson")
UNSUPPORTED_SIGNATURES = {
    b"\xd0\xcf\x11\xe0": "encrypted, or in an old binary Office format. Save it as DOCX or xlsx without a password",
    b"{\\rtf": "RTF is not supported. Save it as DOCX, PDF or text",
}


def get_display_name(path: Path) -> str:
    """Return `path` as valid Unicode, whatever bytes its name has."""
    return os.fsencode(path).decode(errors="replace")


def load_file(path: Path, builder: FileBuilder) -> None:
    """Add the blocks of `path` to `builder`. A file with an unknown suffix is read as plain text.

    Raises:
        InputError: The file is unreadable, encrypted, damaged or without text.
    """
    with open_binary_file(path) as file:
        head = file.read(8)
    for signature, cause in UNSUPPORTED_SIGNATURES.items():
        if head.startswith(signature):
            raise InputError(f"{path}: {cause}.")
    suffix = ".pdf" if head.startswith(b"%PDF-") else path.suffix.lower()
    if suffix == ".txt" and path.stem.lower().endswith(".rst"):  # Sphinx publishes its sources as NAME.rst.txt.
        suffix = ".rst"
    loader = "corpus" if suffix in CORPUS_SUFFIXES else LOADERS_BY_SUFFIX.get(suffix, "markdown")
    module = import_module(f"{__name__}.{loader}")
    try:
        module.load_file(path, builder)
    except InputError, ImportError, MemoryError:
        raise
    except Exception as error:  # The parsers raise almost any type on damaged input.
        raise InputError(f"{path}: damaged ({type(error).__name__}: {str(error)[:100]}).") from error
    if not builder.file.blocks:
        raise InputError(f"{path}: holds no text.")
