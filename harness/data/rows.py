"""Conversion of a table file in any supported format to rows with canonical field names."""

import logging
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from claimcut.data.cells import is_blank
from claimcut.data.columns import Fields, match_columns, normalize_column_name
from claimcut.data.delimited import read_delimited_rows
from claimcut.data.files import decode_file, open_binary_file
from claimcut.data.limits import MAX_ROWS
from claimcut.data.row import Row
from claimcut.data.structured import read_json_records, read_parquet_records
from claimcut.data.tables import read_table_records, select_sheet
from claimcut.data.workbooks import ZIP_SIGNATURE, read_sheets
from claimcut.errors import InputError

logger = logging.getLogger(__name__)

CODE_FENCE = re.compile(r"```\w*(\n.*\n)```\s*", re.DOTALL)
JSON_START = re.compile(r"\s*[\[{]")


def read_rows(path: str | Path, fields: Fields, ignore: Collection[str] = (), bare: str | None = None) -> list[Row]:
    """Read JSON, JSON Lines, CSV, TSV, xlsx or Parquet.

    `fields` maps each canonical name to its synonyms, best first. Any other column is named in a warning, unless it
    is in `ignore`. The keys of a `metadata` object count as columns. A row that is a bare text is the field `bare`.
    """
    records = (
        (position, {bare: value} if bare and isinstance(value, str) else value)
        for position, value in read_records(path, fields)
    )
    return list(build_rows(str(path), records, fields, ignore))


def build_rows(
    source: str, records: Iterable[tuple[str, Any]], fields: Fields, ignore: Collection[str]
) -> Iterator[Row]:
    """Map `records`, each paired with a position such as "row 3", to rows with the canonical names of `fields`."""
    mappings: dict[tuple[str, ...], _ColumnMapping] = {}
    for count, (position, record) in enumerate(records, 1):
        location = f"{source}, {position}"
        if count > MAX_ROWS:
            raise InputError(f"{source}: more than the limit of {MAX_ROWS:,} rows. Split the file.")
        if not isinstance(record, dict):
            raise InputError(f"{location}: expected an object with named fields, found {record!r:.60}.")
        if isinstance(record.get("metadata"), dict):
            record = record.pop("metadata") | record
        if all(map(is_blank, record.values())):
            continue
        if (names := tuple(record)) not in mappings:
            mappings[names] = _ColumnMapping(location, names, fields, ignore)
        yield mappings[names].build_row(location, record)
    if not mappings:
        raise InputError(f"{source}: holds no rows.")
    if unused := {name for mapping in mappings.values() for name in mapping.unused}:
        logger.warning("%s: these fields are not used: %.300s.", source, ", ".join(map(repr, sorted(unused))))


def read_records(path: str | Path, fields: Fields) -> Iterator[tuple[str, Any]]:
    """Yield each record of the file with its position. `fields` identifies a table's header."""
    with open_binary_file(path) as file:
        signature = file.read(4)
        if signature == b"PAR1":
            yield from read_parquet_records(str(path), file)
            return
        if signature == ZIP_SIGNATURE:
            sheets = read_sheets(str(path), file)
            name = select_sheet(str(path), sheets, fields)
            yield from read_table_records(f"{path}, sheet {name!r}", sheets[name], fields)
            return
    text = decode_file(path)
    if fenced := CODE_FENCE.fullmatch(text):  # the fence's newline is kept, to preserve line numbers
        text = fenced[1]
    suffix = Path(path).suffix.lower()
    if suffix in (".json", ".jsonl", ".ndjson") or (suffix not in (".csv", ".tsv") and JSON_START.match(text)):
        yield from read_json_records(str(path), text, fields)
    else:
        yield from read_table_records(str(path), read_delimited_rows(str(path), text, fields), fields)


class _ColumnMapping:
    """The columns of each field for one tuple of column names, computed once for all rows that share it."""

    def __init__(self, location: str, names: tuple[str, ...], fields: Fields, ignore: Collection[str]) -> None:
        self._columns = match_columns(names, fields)
        for columns in self._columns.values():
            if len({normalize_column_name(column) for column in columns}) < len(columns):
                raise InputError(f"{location}: the fields {columns} have the same name. Remove or rename one.")
        self._field_columns = {field: columns[0] for field, columns in self._columns.items()}
        self.unused = tuple(sorted(set(names).difference(ignore, *self._columns.values())))

    def build_row(self, location: str, record: dict[str, Any]) -> Row:
        values = {
            field: record[columns[0]] if len(columns) == 1 else [record[column] for column in columns]
            for field, columns in self._columns.items()
        }
        return Row(location, values, self._field_columns, self.unused)
