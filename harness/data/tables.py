"""Header detection in CSV, TSV and xlsx tables, with or without known column names."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from claimcut.data.columns import MAX_HEADER_LINES, Fields, match_columns
from claimcut.data.delimited import detect_delimiter, split_rows
from claimcut.data.files import open_binary_file, read_text
from claimcut.data.workbooks import ZIP_SIGNATURE, read_sheets
from claimcut.errors import InputError

logger = logging.getLogger(__name__)


class TableRow(NamedTuple):
    number: int
    """The row number that a spreadsheet shows, starting at 1."""
    cells: list[str]


@dataclass(frozen=True, slots=True)
class Table:
    """The non-blank rows of a file or sheet. A row may have fewer or more cells than the header."""

    sheet: str | None
    preamble: list[TableRow]
    """The rows above the header, such as a title."""
    header: TableRow
    rows: list[TableRow]


def read_tables(path: str | Path) -> list[Table]:
    """Return the table of a CSV or TSV file, or of each visible sheet of an xlsx file. Empty tables are omitted."""
    sheets: dict[str | None, list[list[str]]] = {}
    with open_binary_file(path) as file:
        if file.read(4) == ZIP_SIGNATURE:
            sheets.update(read_sheets(str(path), file).items())
        else:
            text = read_text(path)
            sheets[None] = split_rows(str(path), text, detect_delimiter(text))
    tables = []
    for sheet, sheet_rows in sheets.items():
        rows = [
            TableRow(number, [unicodedata.normalize("NFC", cell.strip()) for cell in cells])
            for number, cells in enumerate(sheet_rows, 1)
            if any(map(str.strip, cells))
        ]
        if rows:
            index = _find_unnamed_header(rows)
            tables.append(Table(sheet, rows[:index], rows[index], rows[index + 1 :]))
    return tables


def _find_unnamed_header(rows: list[TableRow]) -> int:
    """Return the index of the first row with over half the usual count of filled cells. A title has fewer."""
    filled_counts = [sum(map(bool, row.cells)) for row in rows[:MAX_HEADER_LINES]]
    usual_count, _ = max(Counter(filled_counts).items(), key=lambda item: (item[1], item[0]))
    index = next(index for index, count in enumerate(filled_counts) if count > usual_count / 2)
    match [row.cells for row in rows[index : index + 3]]:
        # A row of group labels has gaps, and stands above a full row of names, which stands above numbers.
        case [labels, names, values] if (
            not all(labels[1:]) and all(map(_is_name, names)) and any(map(_is_number, values))
        ):
            return index + 1
    return index


def _is_name(cell: str) -> bool:
    return any(map(str.isalpha, cell))


def _is_number(cell: str) -> bool:
    return any(map(str.isdigit, cell)) and not _is_name(cell)


def select_sheet(source: str, sheets: dict[str, list[list[str]]], fields: Fields) -> str:
    """Return the name of the only sheet with a header of `fields`, and log a warning that names the others."""
    match_counts = {name: _find_header(rows, fields)[1] for name, rows in sheets.items() if rows}
    if not match_counts:
        raise InputError(f"{source}: holds no rows.")
    best = max(match_counts, key=match_counts.__getitem__)
    if len(candidates := [name for name, count in match_counts.items() if count >= 2]) > 1:
        raise InputError(f"{source}: the sheets {candidates!r:.200} each have a header. Hide or delete all but one.")
    if unused := [name for name in match_counts if name != best]:
        logger.warning("%s: only the sheet %r is used, not %.200r.", source, best, unused)
    return best


def read_table_records(source: str, rows: list[list[str]], fields: Fields) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each record below the header that names `fields`, with its spreadsheet row number."""
    if not any(cell.strip() for cells in rows for cell in cells):
        return
    header_index, match_count = _find_header(rows, fields)
    if not match_count:
        raise InputError(
            f"{source}: no header in the first {MAX_HEADER_LINES} lines. Name the columns: {', '.join(fields)}."
        )
    if title := " ".join(cell for cells in rows[:header_index] for cell in cells).strip():
        logger.warning("%s: the text above the header is not used: %.80r.", source, title)
    header = rows[header_index]
    names = [name.strip() or f"column {number}" for number, name in enumerate(header, 1)]
    for columns in match_columns(names, fields).values():
        if len(set(columns)) < len(columns):
            raise InputError(f"{source}: two columns are called {columns[0]!r}. Remove or number them.")
    if not header[-1].strip():  # Drop the empty columns at the end.
        del names[max(number for cells in rows for number, cell in enumerate(cells, 1) if cell.strip()) :]
    for number, cells in enumerate(rows[header_index + 1 :], header_index + 2):
        if cells != header:  # Concatenated files repeat it.
            yield f"row {number}", dict(zip_longest(names, cells[: len(names)], fillvalue=""))


def _find_header(rows: list[list[str]], fields: Fields) -> tuple[int, int]:
    """Return the index of the first row that matches the most `fields`, and the count of matches."""
    counts = [len(match_columns(cells, fields)) for cells in rows[:MAX_HEADER_LINES]]
    return counts.index(max(counts)), max(counts)
