"""Table rows as self-contained lines: `| Vessel: Otter | Seats: 45 |`."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from claimcut.documents.blocks import BlockKind, FileBuilder, Span

MAX_LABEL_CHARACTERS = 120
MAX_CELL_SPAN = 100
MAX_ROWS_WITH_SUBJECTS, MAX_SUBJECT_COLUMNS, MAX_SUBJECT_CHARACTERS = 2000, 4, 60
MIN_DISTINCT_SHARE = 0.8
_NUMERIC = re.compile(r"\W{0,3}\d")


class TableRow(NamedTuple):
    cells: Sequence[str]
    is_header: bool = False
    """Whether the file marks the row as a header."""
    span: Span | None = None
    number: int | None = None


def add_table(builder: FileBuilder, rows: Sequence[TableRow]) -> None:
    """Add each body row with its column labels. Consecutive header rows are joined; a later one replaces them."""
    rows = [row for row in rows if any(cell.strip() for cell in row.cells)]
    if rows and not any(row.is_header for row in rows) and _has_implicit_header(rows):
        rows[0] = rows[0]._replace(is_header=True)
    body_end = max((index for index, row in enumerate(rows, 1) if not row.is_header), default=0)
    labels: list[str] = []
    subject_column = _find_subject_column([row.cells for row in rows if not row.is_header])
    for index, row in enumerate(rows):
        cells = [" ".join(cell.split()) for cell in row.cells]
        if row.is_header and index < body_end:
            previous = labels if index and rows[index - 1].is_header else []
            pairs = zip_longest(previous, cells, fillvalue="")
            labels = [" ".join(dict.fromkeys(pair)).strip().removesuffix(":")[:MAX_LABEL_CHARACTERS] for pair in pairs]
        else:
            subject = cells[subject_column] if subject_column is not None and subject_column < len(cells) else ""
            builder.add_block(BlockKind.TABLE_ROW, format_row(labels, cells), row.span, row=row.number, subject=subject)


def format_row(labels: Sequence[str], cells: Sequence[str]) -> str:
    """Return the non-empty `cells` with their `labels`. The leading bar makes the line a single sentence."""
    if len(labels) < len(cells):
        labels = [*labels, *[""] * (len(cells) - len(labels))]
    fields = [f"{label}: {cell}" if label else cell for label, cell in zip(labels, cells, strict=False) if cell]
    return f"| {' | '.join(fields)} |"


def _find_subject_column(rows: Sequence[Sequence[str]]) -> int | None:
    """Return the first column that holds short, nearly distinct names. A larger table's rows stay grouped."""
    if not 1 < len(rows) <= MAX_ROWS_WITH_SUBJECTS:
        return None
    for index, column in enumerate(zip_longest(*(cells[:MAX_SUBJECT_COLUMNS] for cells in rows), fillvalue="")):
        names = {cell for cell in column if cell.lstrip("`*_")[:1].isalpha()}
        if len(names) >= MIN_DISTINCT_SHARE * len(rows) and max(map(len, column)) <= MAX_SUBJECT_CHARACTERS:
            return index
    return None


def _has_implicit_header(rows: Sequence[TableRow]) -> bool:
    """Return whether the first row has only short labels, above a column of numbers. A wrong label would mislead."""
    header, body = rows[0].cells, rows[1:]
    if len(body) < 2 or not all(0 < len(cell) <= 40 and not _NUMERIC.match(cell) for cell in header):
        return False
    columns = zip(*(row.cells for row in body), strict=False)
    return any(any(column) and all(_NUMERIC.match(cell) for cell in column if cell) for column in columns)
