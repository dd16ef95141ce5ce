"""A user's files as the solvers' documents."""

import logging
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from claimcut.data import Document
from claimcut.documents.blocks import (
    MAX_HEADING_CHARACTERS,
    MAX_TOTAL_CHARACTERS,
    Block,
    BlockKind,
    CollectionLimitError,
    FileBuilder,
    SourceFile,
)
from claimcut.documents.discovery import find_files
from claimcut.documents.loaders import get_display_name, load_file
from claimcut.documents.quotes import DocumentOrigin
from claimcut.documents.sections import build_title, find_sections, group_blocks, join_blocks
from claimcut.errors import InputError
from claimcut.rendering.sanitization import sanitize_line
from claimcut.solvers.passages import Passage
from claimcut.solvers.retrieval.lexical import PassageIndex

logger = logging.getLogger(__name__)

Paths = str | Path | Iterable[str | Path]


@dataclass(repr=False)
class Collection:
    """Loaded documents. Pass it to `ask` or `verify_claim` as `files` to reuse it and its index."""

    files: list[SourceFile] = field(default_factory=list)
    documents: list[Passage] = field(default_factory=list)
    origins: list[DocumentOrigin] = field(default_factory=list)
    """One for each of `documents`."""
    warnings: list[str] = field(default_factory=list)
    """The files and pages that were skipped, each with its cause."""
    corrected: tuple[object, Collection] | None = field(default=None, compare=False)
    """The corrections that were last applied, and their result, which keeps its own index."""

    @cached_property
    def index(self) -> PassageIndex:
        return PassageIndex(self.documents)

    def add_document(self, title: str, origin: DocumentOrigin) -> None:
        self.documents.append(Passage(len(self.documents), title, join_blocks(origin.blocks)))
        self.origins.append(origin)

    def __repr__(self) -> str:
        return f"<Collection of {len(self.documents):,} passages from {len(self.files):,} files>"


def build_collection(documents: Iterable[Document], name_prefix: str = "") -> Collection:
    """Return a collection of `documents`, unsplit, as a task would present them."""
    collection = Collection()
    for number, document in enumerate(documents, 1):
        blocks = [Block(BlockKind.RECORD, document.text, 0, len(document.text))]
        file = SourceFile(f"{name_prefix}document {number}", document.text, is_verbatim=True, blocks=blocks)
        collection.files.append(file)
        collection.add_document(document.title, DocumentOrigin(file, blocks, document.title or None))
    if not any(document.text.strip() for document in collection.documents):
        raise InputError("The documents hold no text.")
    return collection


def load_collection(paths: Paths, *, exclude: Iterable[str | Path] = ()) -> Collection:
    """Read files and directories. A file that cannot be read is logged and listed in `warnings`.

    Args:
        paths: A file or directory, or several. A `.jsonl` file is a corpus of rows with `title` and `text`.
        exclude: Files to skip.

    Raises:
        InputError: A path does not exist, the files exceed a limit, or none of them has text.
    """
    collection, character_budget = Collection(), MAX_TOTAL_CHARACTERS
    for path in find_files([paths] if isinstance(paths, str | Path) else paths, exclude, collection.warnings):
        builder = FileBuilder(get_display_name(path), character_budget)
        try:
            load_file(path, builder)
        except CollectionLimitError:
            raise
        except InputError as error:
            collection.warnings.append(error.message)
            continue
        collection.files.append(builder.build())
        collection.warnings += builder.file.warnings
        character_budget = builder.character_budget
    collection.warnings = list(map(sanitize_line, collection.warnings))
    if not collection.files:
        raise InputError(" ".join(["The documents hold no text that can be read.", *collection.warnings[:10]]))
    for warning in collection.warnings:
        logger.warning("%s", warning)
    _add_documents(collection)
    return collection


def _add_documents(collection: Collection) -> None:
    outlines = [list(find_sections(file.blocks)) for file in collection.files]
    heading_counts = Counter(section.headings[-1] for outline in outlines for section in outline if section.headings)
    for file, outline in zip(collection.files, outlines, strict=True):
        file_title = (file.title or format_file_title(file.name))[:MAX_HEADING_CHARACTERS]
        for section in outline:
            heading = section.headings[-1] if section.headings else None
            is_record = section.blocks[0].kind is BlockKind.RECORD
            title = heading or "" if is_record else build_title(section.headings, file_title, heading_counts)
            for blocks in group_blocks(section):
                subjects = [block.subject for block in blocks if block.subject]
                row_title = f"{subjects[0]} ({title})" if len(subjects) == 1 else title
                collection.add_document(row_title, DocumentOrigin(file, blocks, heading))


def format_file_title(name: str) -> str:
    """Return a file's name without its suffixes, such as "release notes" for `release_notes.rst.txt`."""
    return re.sub(r"[_-]+", " ", re.sub(r"(?<=.)(?:\.[A-Za-z]{2,8}){1,2}$", "", Path(name).name))
