"""Tables in a PDF file, recognised by vertical strips of whitespace. Widths are multiples of the font size."""

import math
import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from claimcut.documents.loaders.lines import LineJoiner
from claimcut.documents.loaders.pdf_lines import Line
from claimcut.documents.loaders.tables import TableRow

MIN_COLUMN_GAP, MIN_WIDE_GAP, MAX_ROW_DISTANCE = 0.45, 1.15, 3.5
MAX_FIRST_COLUMN_LINES = 2
LIST_MARKER = re.compile(r"(?:[•◦▪‣●○■*–-]|\(?\d{1,3}[.)]|\(?[a-z]\)|\[\w{1,12}\])(?= )")
DOT_LEADER = re.compile(r" ?\.(?: ?\.){4,} ?")
_CAPTION = re.compile(r"Table [A-Z]?\d")

Gap = tuple[float, float]


@dataclass
class Table:
    start: int
    end: int
    """The table occupies `lines[start:end]`."""
    boundaries: list[float]


def find_table(lines: Sequence[Line], start: int) -> Table | None:
    """Return the table whose first or second line is `lines[start]`, if it has two lines with a wide gap in common."""
    seed = next((index for index in (start, start + 1) if index < len(lines) and _find_wide_gaps(lines[index])), None)
    if seed is None:
        return None
    gaps, end, wide_gaps, wide_line_count = _find_wide_gaps(lines[seed]), start, [], 0
    for index in range(start, len(lines)):
        line = lines[index]
        if (index > start and not _is_near(lines[index - 1], line)) or not (narrowed := _narrow_gaps(gaps, line)):
            break
        if end < index and line.left < gaps[0][0] < gaps[0][1] < line.right:
            break  # After a wrapped cell in the first column, the row would continue in the second.
        gaps = narrowed
        if line.right > gaps[0][1]:
            end = index + 1
            wide_gaps += (line_gaps := _find_wide_gaps(line))
            wide_line_count += bool(line_gaps)
        elif index == start or index - end >= MAX_FIRST_COLUMN_LINES:
            break
    if wide_line_count < 2 or (seed > start and not lines[start].left < gaps[0][0] < lines[start].right):
        return None
    return Table(start, end, _find_boundaries(lines[start:end], wide_gaps))


def read_rows(all_lines: Sequence[Line], table: Table, joiner: LineJoiner) -> list[tuple[int, TableRow]]:
    """Return each row with its page index. The lines of a wrapped cell precede the next cell in content order."""
    lines, boundaries = all_lines[table.start : table.end], table.boundaries
    rows: list[tuple[list[Line], list[str]]] = []
    last_column = math.inf
    for line in lines:
        parts = [
            (column, " ".join(word.text for word in words).strip())
            for column, words in groupby(line.words, lambda word: bisect(boundaries, word.left))
        ]
        if parts[0][0] < last_column:
            rows.append(([], [""] * (len(boundaries) + 1)))
        row_lines, cells = rows[-1]
        row_lines.append(line)
        for column, text in parts:
            cells[column] = joiner.terminate_line(cells[column], text) + text if cells[column] and text else text
        last_column = parts[-1][0]
    # Only the first row can be the header, which each page may repeat. Another bold row, such as a total, is data.
    has_caption = table.start > 0 and _CAPTION.match(all_lines[table.start - 1].text)
    header = rows[0][1] if has_caption or all(line.is_bold for line in rows[0][0]) else None
    return [(group[0].page_index, TableRow(cells, cells == header)) for group, cells in rows]


def _find_wide_gaps(line: Line) -> list[Gap]:
    gaps = line.find_gaps(MIN_WIDE_GAP)
    if gaps and DOT_LEADER.search(line.text):
        return []
    return gaps[1:] if gaps and gaps[0][0] == line.words[0].right and LIST_MARKER.match(line.text) else gaps


def _is_near(previous: Line, line: Line) -> bool:
    if abs(line.font_size - previous.font_size) > 0.12 * line.font_size:
        return False
    is_close = previous.baseline - line.baseline <= MAX_ROW_DISTANCE * line.font_size
    return is_close if line.page_index == previous.page_index else bool(_find_wide_gaps(line))


def _narrow_gaps(gaps: list[Gap], line: Line) -> list[Gap]:
    """Return the part of each gap that `line` leaves blank, or an empty list if it closes one."""
    blanks = [(-math.inf, line.left), *line.find_gaps(MIN_COLUMN_GAP), (line.right, math.inf)]
    narrowed = []
    for left, right in gaps:
        overlap = max(((max(left, a), min(right, b)) for a, b in blanks), key=lambda gap: gap[1] - gap[0])
        if overlap[1] - overlap[0] < MIN_COLUMN_GAP * line.font_size:
            return []
        narrowed.append(overlap)
    return narrowed


def _find_boundaries(lines: Sequence[Line], wide_gaps: list[Gap]) -> list[float]:
    """Return the centre of each strip that all `lines` leave blank and that overlaps one of `wide_gaps`."""
    extents = sorted((word.left, word.right) for line in lines for word in line.words)
    boundaries, covered = [], extents[0][1]
    for left, right in extents:
        center = (covered + left) / 2
        if left - covered >= MIN_COLUMN_GAP * lines[0].font_size and any(a < center < b for a, b in wide_gaps):
            boundaries.append(center)
        covered = max(covered, right)
    return boundaries
