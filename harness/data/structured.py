"""JSON, JSON Lines and Parquet readers."""

import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from claimcut.data.cells import DECODER, NESTING_ERROR, check_nesting, parse_list
from claimcut.data.columns import Fields, match_columns
from claimcut.data.limits import MAX_FILE_BYTES, MAX_JSON_SEPARATORS, MAX_NESTING, MAX_ROWS
from claimcut.errors import InputError

NEXT_VALUE = re.compile(r"[^\s,\ufeff]")


def read_json_records(source: str, text: str, fields: Fields) -> Iterator[tuple[str, Any]]:
    """Yield each record with its position. `text` is a sequence of JSON values: a list, an object, or one per line."""
    _check_size(source, text)
    start, end, line = 0, 0, 1
    first = True
    while match := NEXT_VALUE.search(text, end):
        line += text.count("\n", start, match.start())
        start = match.start()
        try:
            value, end = DECODER.raw_decode(text, start)
            if text.count("{", start, end) + text.count("[", start, end) > MAX_NESTING:
                check_nesting(value)
        except json.JSONDecodeError as error:
            location = f"{source}, line {error.lineno}, column {error.colno}"
            near = text[max(error.pos - 30, 0) : error.pos + 30]
            raise InputError(
                f"{location}: not valid JSON near {near!r}: {error.msg.removesuffix(' at')}. "
                "Look for a comment, an extra or missing comma, single quotes, or a truncated file."
            ) from None
        except (ValueError, RecursionError) as error:
            cause = NESTING_ERROR if isinstance(error, RecursionError) else error
            raise InputError(f"{source}, line {line}: the JSON that starts here cannot be used: {cause}.") from None
        if first and isinstance(value, dict) and not NEXT_VALUE.search(text, end):
            value = _extract_records(value, fields)
        first = False
        if isinstance(value, list):
            if len(value) > MAX_ROWS:
                raise InputError(f"{source}: more than the limit of {MAX_ROWS:,} rows. Split the file.")
            yield from ((f"row {number}", record) for number, record in enumerate(value, 1))
        else:
            yield f"line {line}", value


def _check_size(source: str, text: str) -> None:
    """Reject a file with too many rows or values before they are parsed and take up memory."""
    if len(text) < MAX_ROWS:
        return
    has_too_many_values = len(text) > MAX_JSON_SEPARATORS and sum(map(text.count, ",[{")) > MAX_JSON_SEPARATORS
    if has_too_many_values or text.count("\n{") > MAX_ROWS:
        limits = f"{MAX_ROWS:,} rows or {MAX_JSON_SEPARATORS:,} commas and opening brackets"
        raise InputError(f"{source}: more than the limit of {limits}. Split the file.")


def read_parquet_records(source: str, file: BinaryIO) -> Iterator[tuple[str, Any]]:
    """Yield each record with its row number. `MAX_FILE_BYTES` applies to the decompressed data."""
    import pyarrow
    import pyarrow.parquet

    size_error = InputError(f"{source}: unpacks to more than the limit of {MAX_FILE_BYTES:,} bytes. Split the file.")
    number = size = 0
    try:
        table = pyarrow.parquet.ParquetFile(file)
        if table.metadata.num_rows > MAX_ROWS:
            raise InputError(f"{source}: more than the limit of {MAX_ROWS:,} rows. Split the file.")
        stored = sum(table.metadata.row_group(i).total_byte_size for i in range(table.num_row_groups))
        if stored > MAX_FILE_BYTES:
            raise size_error
        # A repeated value is stored once, so any one row may unpack to about the size of the whole.
        for batch in table.iter_batches(batch_size=min(256, MAX_FILE_BYTES // max(stored, 1)), use_threads=False):
            size += batch.nbytes
            if size > MAX_FILE_BYTES:
                raise size_error
            for record in batch.to_pylist():
                number += 1
                yield f"row {number}", record
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{source}: not a valid Parquet file ({error}). Save it again.") from None


def _extract_records(root: dict[str, Any], fields: Fields) -> Any:
    """Return the records of a top-level object: a columnar table, rows by id, a wrapped list, or a single row."""

    def is_row(value: Any) -> bool:
        return isinstance(value, dict) and len(match_columns(value, fields)) > 1

    parts = list(root.values())
    if is_row(root):
        if all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):  # pandas' default
            return [{name: column[key] for name, column in root.items()} for key in parts[0]]
        return parse_list(root)
    if parts and all(isinstance(part, dict) for part in parts) and (is_row(parts[0]) or "qa_pairs" in parts[0]):
        return [{"id": key} | row for key, row in root.items()]
    tables = [part for part in parts if isinstance(part, list) and part and is_row(part[0])]
    if not tables and not match_columns(root, fields):
        tables = [part for part in parts if isinstance(part, list)]
    return tables[0] if len(tables) == 1 else root
