"""Splits plain text or Markdown at the line breaks that no sentence crosses."""

import re
from collections.abc import Iterator

from .tokenization import FUNCTION_WORDS, UNSPACED, create_word_set

Block = tuple[int, int, bool]  # start, end, and whether it is prose; any other block is exactly one sentence

SENTENCE_STARTERS = create_word_set(
    "The A An It Its He His She Her They Their We I You This That These Those There In On At As After Before "
    "During Since When While However But Although For From With By Both "
    "Der Die Das Ein Eine Er Sie Es Wir Ich Im Am Nach Seit Danach Dies Diese Dieser Aber Doch"
)
GERMAN_MONTHS = create_word_set("Januar Februar März April Mai Juni Juli August September Oktober November Dezember")

_FENCE = re.compile(r"^[ \t]*+(`{3,}+|~{3,}+)([^`\n]*+)$", re.MULTILINE)
_ENDS_IN_BLANK_LINE = re.compile(r"(?:\A|\n)[ \t\r]*\n\Z|\A\Z")
_PARAGRAPH = re.compile(r"[^\S\n]*+\S.*+(?:\n[^\S\n]*+\S.*+)*+|(?P<blank>[^\S\n]++)")
_LINE = re.compile(r".+")
_LINE_PREFIX = re.compile(
    r"[ \t]*+(?:(?P<row>\||\+[-=]{2})|(?P<heading>#{1,6}[ \t]|```|[-=~]{3})|(?P<quote>>)"
    r"|(?P<bullet>[-*+][ \t]|[•◦▪‣●■]|[\d一二三四五六七八九十]{1,3}、)"
    r"|(?P<number>(?:\d{1,3}\.|\(?(?:\d{1,3}|[a-z])\))[ \t]))"
)
_HARD_BREAKS = ("  ", "\\", "  \r", "\\\r")
_PROSE_END = re.compile(r"""[.!?:。！？：]["'”’“«»)\]*_」』）]*\Z""")
_NEXT_WORD = re.compile(r"""\s*+["'“‘„‚«»¿¡(\[*_]{0,4}(\w{1,20}\.?|\S?)""")
_UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}]")
_WRAP_COLUMN = 50  # a line that reaches this column is assumed to be hard-wrapped
_MIN_WRAP_COLUMN = 24


def split_blocks(text: str) -> Iterator[Block]:
    """Yield consecutive blocks that cover all of `text` except whitespace."""
    offset = 0
    for code_start, code_end in [*_find_code_blocks(text), (len(text), len(text))]:
        for paragraph in _PARAGRAPH.finditer(text, offset, code_start):
            if not paragraph.lastgroup:
                yield from _split_paragraph(paragraph[0], paragraph.start())
        for line in _LINE.finditer(text, code_start, code_end):
            yield line.start(), line.end(), False
        offset = code_end


def get_next_word(text: str, offset: int) -> str:
    """Return the word after `offset` with its period, if any, skipping whitespace and opening marks."""
    match = _NEXT_WORD.match(text, offset)
    return match[1] if match else ""


def _find_code_blocks(text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each fenced code block, including its fences."""
    if "```" not in text and "~~~" not in text:
        return
    opening = None
    for fence in _FENCE.finditer(text):
        if opening is None:
            # Tildes directly below text are a reStructuredText heading's underline.
            preceding = text[max(0, fence.start() - 16) : fence.start()]
            if fence[1][0] == "`" or fence[2].strip() or _ENDS_IN_BLANK_LINE.search(preceding):
                opening = fence
        elif fence[1].startswith(opening[1]) and not fence[2].strip():
            yield opening.start(), fence.end()
            opening = None
    if opening and opening[2].strip():  # without a language, it may be the closing fence of an excerpt
        yield opening.start(), len(text)


def _split_paragraph(paragraph: str, offset: int) -> Iterator[Block]:
    """Yield the blocks of `paragraph`, which has no blank line and starts at `offset`."""
    lines = paragraph.split("\n")
    kinds = [prefix.lastgroup if (prefix := _LINE_PREFIX.match(line)) else None for line in lines]
    is_terminated = _PROSE_END.search(lines[-1].rstrip()[-8:]) is not None
    if not is_terminated and not any(kinds) and all(line.startswith(("    ", "\t")) for line in lines):
        kinds = ["row"] * len(lines)  # an indented code block
    elif "|" in paragraph or "\t" in paragraph:
        _mark_table_rows(lines, kinds)
    wrap_width = max(map(len, lines)) if is_terminated else None

    start, is_list = offset, False
    for line, next_line, kind, next_kind in zip(lines, lines[1:], kinds, kinds[1:], strict=False):
        offset += len(line) + 1
        is_list = is_list or kind in ("bullet", "number")
        if kind in ("row", "heading") or next_kind in ("row", "heading", "bullet") or line.endswith(_HARD_BREAKS):
            is_boundary = True
        elif next_kind == "quote":
            is_boundary = kind != "quote"
        elif next_kind == "number":
            is_boundary = _starts_numbered_item(line, next_line, is_list)
        else:
            is_boundary = len(line) < _WRAP_COLUMN and _is_intended_break(line.rstrip(), next_line, wrap_width)
        if is_boundary:
            yield start, offset, kind != "row"
            start = offset
    yield start, offset + len(lines[-1]), kinds[-1] != "row"


def _mark_table_rows(lines: list[str], kinds: list[str | None]) -> None:
    """Set `kinds` to "row" for adjacent lines that have equally many inner pipes or tabs."""
    separator_counts = [(cells.count("|"), cells.count("\t")) for cells in map(str.strip, lines)]
    for index in range(len(lines) - 1):
        is_list = {kinds[index], kinds[index + 1]} & {"bullet", "number"}
        if separator_counts[index] == separator_counts[index + 1] != (0, 0) and not is_list:
            kinds[index] = kinds[index + 1] = "row"


def _starts_numbered_item(line: str, next_line: str, is_list: bool) -> bool:
    """Return whether the number that starts `next_line` is a list marker, and not wrapped text ("am\\n3. Mai")."""
    marker, *words = next_line.split(maxsplit=2)
    if line.rstrip().endswith((".", ":", ";")):
        return True
    if words and words[0].rstrip(".,") in GERMAN_MONTHS:
        return False
    return is_list or marker.strip("().") in ("1", "a") or len(line) < _WRAP_COLUMN


def _is_intended_break(line: str, next_line: str, wrap_width: int | None) -> bool:
    """Return whether the short `line` was ended by its author. `wrap_width` is None unless the paragraph is prose."""
    next_word, last_word = get_next_word(next_line, 0), line.rpartition(" ")[2]
    if line.endswith((",", ".", "，", "、")) or (last_word in FUNCTION_WORDS and wrap_width):
        return False
    if _UNSPACED_CHARACTER.match(next_word):  # each character is two columns wide
        is_full = wrap_width is not None and len(line) + 2 >= wrap_width >= _MIN_WRAP_COLUMN / 2
        return 2 * len(line) < _WRAP_COLUMN and not is_full
    if not next_word[:1].isupper():
        return False
    first_token = next_line.split(maxsplit=1)[0]
    if wrap_width is None or next_word in SENTENCE_STARTERS or first_token.endswith(":"):
        return True
    return not len(line) + 1 + len(first_token) > wrap_width >= _MIN_WRAP_COLUMN
