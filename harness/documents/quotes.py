"""Map a span of a document back to its location in the file."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from claimcut.documents.blocks import Block, BlockKind, SourceFile
from claimcut.documents.sections import BLOCK_SEPARATOR

ALIGNMENT_WINDOW = 1600


@dataclass(frozen=True)
class Quote:
    """A span of a file's text. Locations count from 1, and are None where the format has none."""

    text: str
    file: str
    line: int | None
    column: int | None
    start: int
    end: int
    """`start` and `end` count characters of `SourceFile.text`, with each line end as one."""
    page: int | None = None
    heading: str | None = None
    """The section's heading, a sheet's name, or the title of a corpus row."""
    row: int | None = None

    @property
    def location(self) -> str:
        """For example `notes.md:5:1` or `report.pdf, page 3, under “Costs”`."""
        if self.line:
            return f"{self.file}:{self.line}:{self.column}"
        return ", ".join(filter(None, [self.file, self.format_position()]))

    def format_position(self) -> str:
        """Return the page, line or row, and the heading."""
        numbers = {"page": self.page, "line": self.line, "row": self.row}
        parts = [f"{name} {number}" for name, number in numbers.items() if number]
        return ", ".join([*parts, f"under “{self.heading}”"] if self.heading else parts)


class Patch(NamedTuple):
    """A span of a document that the whole text of `file`, a correction, has replaced."""

    start: int
    old_length: int
    file: SourceFile


class DocumentOrigin(NamedTuple):
    file: SourceFile
    blocks: Sequence[Block]
    heading: str | None
    patches: tuple[Patch, ...] = ()
    """Applied to the blocks' text in this order."""


def locate_quote(origin: DocumentOrigin, start: int, end: int) -> Quote:
    """Return the quote for the span `start:end` of the document that `origin.blocks` form."""
    for patch in reversed(origin.patches):
        new_length = len(patch.file.text)
        if start < patch.start + new_length and patch.start < end:
            return Quote(patch.file.text, patch.file.name, None, None, 0, new_length)
        if start >= patch.start:
            start, end = start + patch.old_length - new_length, end + patch.old_length - new_length
    file = origin.file
    first_block, start = _locate_character(origin, start, is_end=False)
    end = max(start, _locate_character(origin, end - 1, is_end=True)[1] + 1)
    line = column = None
    if file.is_verbatim:
        line, column = file.text.count("\n", 0, start) + 1, start - file.text.rfind("\n", 0, start)
    page = bisect_right(file.page_starts, start) or None
    return Quote(file.text[start:end], file.name, line, column, start, end, page, origin.heading, first_block.row)


def _locate_character(origin: DocumentOrigin, offset: int, is_end: bool) -> tuple[Block, int]:
    """Return the block that holds the document's character at `offset`, and that character's offset in the file."""
    for block in origin.blocks:
        if offset < len(block.text) + len(BLOCK_SEPARATOR):
            break
        offset -= len(block.text) + len(BLOCK_SEPARATOR)
    offset, source = min(offset, len(block.text) - 1), origin.file.text[block.start : block.end]
    if block.kind is BlockKind.TABLE_ROW or offset == (len(block.text) - 1 if is_end else 0):
        return block, block.end - 1 if is_end else block.start
    return block, block.start + (offset if source == block.text else _align_offset(block.text, source, offset))


def _align_offset(text: str, source: str, offset: int) -> int:
    """Return the offset in `source` that corresponds to `offset` in `text`, which is an edited copy of it."""
    from rapidfuzz.distance import Levenshtein

    # Alignment takes quadratic time, so a long block is aligned window by window.
    text_start = source_start = 0
    while True:
        window = slice(text_start, text_start + ALIGNMENT_WINDOW), slice(source_start, source_start + ALIGNMENT_WINDOW)
        is_last = offset - text_start < ALIGNMENT_WINDOW // 4
        target = offset - text_start if is_last else ALIGNMENT_WINDOW // 4
        opcode = next(x for x in Levenshtein.opcodes(text[window[0]], source[window[1]]) if target < x.src_end)
        source_start += min(opcode.dest_start + target - opcode.src_start, max(opcode.dest_end - 1, opcode.dest_start))
        if is_last:
            return source_start
        text_start += target
