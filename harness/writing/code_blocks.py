"""The code block that follows a source sentence, copied from the file's own text."""

import textwrap
from bisect import bisect_left

from claimcut.documents.blocks import BlockKind
from claimcut.documents.collection import Collection
from claimcut.documents.quotes import locate_quote
from claimcut.solvers.passages import Passage

MAX_CODE_LINES = 12


def is_code(sentence: Passage, collection: Collection) -> bool:
    blocks = collection.origins[sentence.document].blocks
    return any(block.kind is BlockKind.CODE_LINE and sentence.text == block.text.strip() for block in blocks)


def find_following_code(sentence: Passage, collection: Collection) -> str:
    """Return the whole block that directly follows `sentence`, or "" if it cannot be copied exactly."""
    origin = collection.origins[sentence.document]
    file, quote = origin.file, locate_quote(origin, sentence.start, sentence.start + len(sentence.text))
    first = last = bisect_left(file.blocks, quote.end, key=lambda block: block.start)
    if origin.patches or not first or any(map(str.isalnum, file.text[quote.end : file.blocks[first - 1].end])):
        return ""
    while last < len(file.blocks) and file.blocks[last].kind is BlockKind.CODE_LINE and last - first <= MAX_CODE_LINES:
        if last > first and file.text[file.blocks[last - 1].end : file.blocks[last].start].strip():
            break  # A fence ends the block.
        last += 1
    # Extracted text has lost its indentation, and a part of a script could do harm.
    if not 0 < last - first <= (MAX_CODE_LINES if file.is_verbatim else 1):
        return ""
    start = file.text.rfind("\n", 0, file.blocks[first].start) + 1
    return textwrap.dedent(file.text[start : file.blocks[last - 1].end])
