"""Line offsets, and the joining of hard-wrapped lines."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise

from claimcut.documents.blocks import BlockKind, FileBuilder, Span

MIN_WRAP_WIDTH = 60
MIN_FULL_LINE_SHARE = 0.75
_SENTENCE_END = re.compile(r"""[.!?:;…。！？]["'”’)\]*_`]*$""")
_CONTINUATION_END = re.compile(r"(?:,|\b(?:a|an|and|as|at|by|for|from|in|is|of|on|or|the|to|was|with))$")
_HYPHENATED_END = re.compile(r"([^\W\d_]+)[-\u00ad\u2010]$")
_LETTERS = re.compile(r"[^\W\d_]*")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_LINE_END_HYPHEN = re.compile(r"[-\u00ad\u2010][ \t]*\n\s*")


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-8:]))


class LineJoiner:
    """Joins the lines of `text`. If `is_typeset`, a hyphen at a line end may only mark a broken word."""

    def __init__(self, text: str, is_typeset: bool) -> None:
        self._text, self._is_typeset = text, is_typeset

    @cached_property
    def _vocabulary(self) -> set[str]:
        """The words of the text, except those that a line end breaks."""
        tokens = set(_LINE_END_HYPHEN.sub("\0", self._text.lower()).split())
        return set(_WORD.findall(" ".join(token for token in tokens if "\0" not in token)))

    def terminate_line(self, line: str, next_line: str) -> str:
        """Return `line` with what joins it to `next_line`: a space, its hyphen, or neither."""
        if line[-1] not in "-\u00ad\u2010" or not (match := _HYPHENATED_END.search(line[-40:])):
            return line if line[-1] >= "\u3000" <= next_line[0] < "\uac00" else f"{line} "  # Chinese and Japanese
        head, tail = match[1].lower(), (_LETTERS.match(next_line) or [""])[0]
        if tail in ("and", "or"):  # "short- and long-term"
            return f"{line} "
        if line[-1] == "\u00ad" or (tail and head + tail.lower() in self._vocabulary):
            return line[:-1]
        is_compound = f"{head}-{tail}" in self._vocabulary or self._vocabulary >= {head, tail}
        return line[:-1] if self._is_typeset and tail.islower() and not is_compound else line

    def unwrap_paragraph(self, text: str) -> str:
        """Return `text` on one line, except that a line which its author ended is followed by a blank line."""
        lines = [" ".join(words) for line in text.split("\n") if (words := line.split())]
        if len(lines) <= 1:
            return "".join(lines)
        width = max(map(len, lines))
        is_prose = ends_sentence(lines[-1]) or (width >= MIN_WRAP_WIDTH and any(x[0].islower() for x in lines[1:]))
        parts = []
        for line, next_line in pairwise(lines):
            is_full = len(line) + len(next_line.partition(" ")[0]) >= MIN_FULL_LINE_SHARE * width
            is_wrapped = (is_prose and (is_full or next_line[0].islower())) or _CONTINUATION_END.search(line[-12:])
            parts.append(self.terminate_line(line, next_line) if is_wrapped else f"{line}\n\n")
        return "".join([*parts, lines[-1]])


class LineTable:
    """Converts 0-based line numbers of `text` to offsets."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._offsets = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]

    def get_span(self, start_line: int, end_line: int) -> Span:
        """Return the span of the lines from `start_line` up to `end_line`, without surrounding whitespace."""
        start, end = (self._offsets[min(line, len(self._offsets) - 1)] for line in (start_line, end_line))
        content = self._text[start:end]
        start += len(content) - len(content.lstrip())
        return start, start + len(content.strip())

    def add_code_lines(self, builder: FileBuilder, lines: Sequence[str], start_line: int) -> None:
        for number, line in enumerate(lines, start_line):
            builder.add_block(BlockKind.CODE_LINE, line.strip(), self.get_span(number, number + 1))
