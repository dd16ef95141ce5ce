"""Group a file's blocks into documents with one subject each, as the solvers expect."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from claimcut.documents.blocks import LINE_KINDS, Block, BlockKind
from claimcut.solvers.passages import MAX_UNSPLIT_CHARACTERS

BLOCK_SEPARATOR = "\n\n"
MAX_GROUP_CHARACTERS = 700
MIN_PARAGRAPH_CHARACTERS, MAX_CAPTION_CHARACTERS = 20, 80


class Section(NamedTuple):
    headings: tuple[str, ...]
    """From the outermost heading to the section's own."""
    blocks: list[Block]


def find_sections(blocks: Sequence[Block]) -> Iterator[Section]:
    """Yield the blocks between headings. A heading with neither a body nor subheadings is its own section's text."""
    ancestors: list[Block] = []
    body: list[Block] = []
    for previous, block in pairwise([None, *blocks, None]):
        if block and block.kind is BlockKind.RECORD_TITLE:
            continue
        if block and block.kind is BlockKind.RECORD:
            yield Section((previous.text,) if previous and previous.row == block.row else (), [block])
        elif block and block.kind not in (BlockKind.HEADING, BlockKind.SECTION_END):
            body.append(block)
        else:
            if ancestors and ancestors[-1] is previous and (block is None or block.level <= ancestors[-1].level):
                body.append(ancestors[-1])
            if body:
                yield Section(tuple(heading.text for heading in ancestors), body)
            ancestors, body = [heading for heading in ancestors if block and heading.level < block.level], []
            if block and block.kind is BlockKind.HEADING:
                ancestors.append(block)


def build_title(headings: Sequence[str], file_title: str, heading_counts: Counter[str]) -> str:
    """Return the last heading with its parent and root. The parent is first if the heading recurs, like "History"."""
    if not headings:
        return file_title
    *ancestors, heading = headings
    parent, root = (ancestors[-1], ancestors[0]) if ancestors else (file_title, file_title)
    names = (parent, heading, root) if heading_counts[heading] > 1 else (heading, parent, root)
    subject, *qualifiers = {name.casefold(): name for name in names if name}.values()
    return f"{subject} ({', '.join(qualifiers)})" if qualifiers else subject


def group_blocks(section: Section) -> Iterator[list[Block]]:
    """Yield a short section with a heading whole, and any other by paragraph, named row, or a few other lines."""
    if section.headings and sum(len(block.text) + 2 for block in section.blocks) <= MAX_UNSPLIT_CHARACTERS:
        yield section.blocks
        return
    group: list[Block] = []
    length = 0
    for block in section.blocks:
        if group and _ends_group(group[-1], block, length):
            yield group
            group, length = [], 0
        group.append(block)
        length += len(block.text)
    yield group


def _ends_group(block: Block, next_block: Block, length: int) -> bool:
    """A caption, or a paragraph that introduces a list, stays with what follows it."""
    if block.subject:
        return True
    if length <= MAX_CAPTION_CHARACTERS and next_block.kind not in LINE_KINDS:
        return length >= MIN_PARAGRAPH_CHARACTERS and block.text[-1] in ".!?。"
    return next_block.kind not in LINE_KINDS or length + len(next_block.text) > MAX_GROUP_CHARACTERS


def join_blocks(blocks: Sequence[Block]) -> str:
    """Return the text of a document. A blank line ends a sentence, so no sentence spans two blocks."""
    return BLOCK_SEPARATOR.join([block.text for block in blocks])
