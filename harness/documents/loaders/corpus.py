"""JSON Lines with a `text` and an optional `title` in each row."""

from pathlib import Path

from claimcut.data import read_rows
from claimcut.documents.blocks import BlockKind, FileBuilder
from claimcut.errors import InputError

FIELDS = {"text": ("text", "content", "contents", "body", "passage", "page_content"), "title": ("title",)}
IGNORED_COLUMNS = ("id", "_id", "url")


def load_file(path: Path, builder: FileBuilder) -> None:
    for number, row in enumerate(read_rows(path, FIELDS, IGNORED_COLUMNS, "text"), 1):
        builder.add_block(BlockKind.RECORD_TITLE, row.optional("title") or "", row=number)
        builder.add_block(BlockKind.RECORD, row.optional("text") or "", row=number)
    if all(block.kind is BlockKind.RECORD_TITLE for block in builder.file.blocks):
        raise InputError(
            f"{path}: no row has a 'text' field. A corpus has one object with title and text on each line."
        )
