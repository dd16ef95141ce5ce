"""CSV and TSV reader. Every cell stays a string, so "007" and "NA" are preserved."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from claimcut.data.columns import MAX_HEADER_LINES, Fields, match_columns
from claimcut.data.limits import MAX_FILE_BYTES, MAX_ROWS
from claimcut.errors import InputError

DELIMITERS = ",;\t|"
SAMPLE_CHARACTERS = 100_000


def read_delimited_rows(source: str, text: str, fields: Fields) -> list[list[str]]:
    """Return all rows, split at the delimiter that makes a header of `fields`. Each line above it is one cell."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    match_counts = {
        (index, delimiter): len(match_columns(next(csv.reader([line], delimiter=delimiter)), fields))
        for index, line in enumerate(text[:SAMPLE_CHARACTERS].split("\n")[:MAX_HEADER_LINES])
        for delimiter in DELIMITERS
    }
    header_index, delimiter = max(match_counts, key=match_counts.__getitem__)
    *preamble, body = text.split("\n", header_index)
    rows = split_rows(source, body, delimiter, header_index)
    if match_counts[header_index, delimiter]:
        _reject_shifted_rows(source, body, rows, delimiter, header_index)
    return [[line.strip(DELIMITERS + " ")] for line in preamble] + rows


def detect_delimiter(text: str) -> str:
    """Return the delimiter that splits the most leading rows into an equal number of cells, at least two."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))

    def count_equal_rows(delimiter: str) -> tuple[int, int]:
        rows = islice(csv.reader(io.StringIO(text[:SAMPLE_CHARACTERS]), delimiter=delimiter), 2 * MAX_HEADER_LINES)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max(((row_count, width) for width, row_count in widths.items()), default=(0, 0))

    return max(DELIMITERS, key=count_equal_rows)


def split_rows(source: str, text: str, delimiter: str, row_offset: int = 0) -> list[list[str]]:
    """Split `text` into rows of cells. `row_offset` is the count of rows before `text`, for error messages."""
    rows: list[list[str]] = []
    # Spreadsheets quote the cells of a TSV file, but scripts mostly do not, and their quotation marks are text.
    unquoted_rows = _split_unquoted_rows(text) if delimiter == "\t" else []
    try:
        reader = csv.reader(_iterate_lines(text), delimiter=delimiter, skipinitialspace=True, strict=True)
        rows.extend(islice(reader, MAX_ROWS + 2))  # the header, and one row over the limit
    except csv.Error as error:
        if not unquoted_rows:
            raise InputError(
                f"{source}, row {row_offset + len(rows) + 1}: a quoted cell does not end properly ({error}). "
                'Close it, and double each " inside it.'
            ) from None
        rows = []
    rows = max(rows, unquoted_rows, key=len)
    if len(rows) > MAX_ROWS + 1:
        raise InputError(f"{source}: more than the limit of {MAX_ROWS:,} rows. Split the file.")
    return rows


def _iterate_lines(text: str) -> Iterator[str]:
    """Yield the lines with their endings. `io.StringIO` would copy `text` at four bytes per character."""
    start = 0
    while end := text.find("\n", start) + 1:
        yield text[start:end]
        start = end
    if start < len(text):
        yield text[start:]


def _split_unquoted_rows(text: str) -> list[list[str]]:
    """Split each line at every tab. Return no rows unless all have the same cell count."""
    rows = [line.removesuffix("\n").split("\t") for line in islice(_iterate_lines(text), MAX_ROWS + 2)]
    return rows if all(len(row) == len(rows[0]) or row == [""] for row in rows) else []


def _reject_shifted_rows(source: str, text: str, rows: list[list[str]], delimiter: str, row_offset: int) -> None:
    """Raise InputError if an unquoted delimiter inside a cell has, or may have, moved the cells after it."""
    header = rows[0]
    # Unnamed columns at the end do not count, or they would hide a row whose cells have shifted.
    width = max(number for number, name in enumerate(header, 1) if name.strip())
    data = {index: cells for index, cells in enumerate(rows) if index and any(map(str.strip, cells))}
    lengths = {len(cells) for cells in data.values()}
    remedy = f"Put double quotes around any cell that contains {delimiter!r}"
    # If the last column may be empty, a shifted row has only empty cells beyond it.
    may_hide_shift = len(lengths) > 1 and any(not "".join(cells[width - 1 :]).strip() for cells in data.values())
    for index, cells in data.items():
        if any(map(str.strip, cells[width:])) or (may_hide_shift and len(cells) > len(header)):
            raise InputError(
                f"{source}, row {row_offset + index + 1}: {len(cells)} cells under {width} column names. "
                f"{remedy}, or name the extra column."
            )
    if delimiter == "\t" or (len(data) > 1 and len(lengths) == 1) or f"{delimiter} " in text.partition("\n")[0]:
        return
    # The row lengths prove nothing here, but in prose a space follows the comma, as it does nowhere in the header.
    for index, cells in enumerate(csv.reader(_iterate_lines(text), delimiter=delimiter)):
        padded = [cell for cell in cells[1:] if cell.startswith(" ") and cell.strip()]
        if padded and len(cells) > min(*lengths, width - 1) and len(padded) < len(cells) - 1:
            raise InputError(
                f"{source}, row {row_offset + index + 1}: {padded[0]!r:.60} may continue the cell before it. "
                f"{remedy}, or remove the space after the {delimiter!r}."
            )
