"""CSV, TSV and xlsx files. A sheet's name and the title above its header are the headings of its rows."""

import re
from pathlib import Path

from claimcut.data import read_tables
from claimcut.documents.blocks import BlockKind, FileBuilder
from claimcut.documents.loaders.tables import TableRow, add_table

_DEFAULT_SHEET_NAME = re.compile(r"(?:sheet|tabelle|feuil|hoja)\s?1", re.I)


def load_file(path: Path, builder: FileBuilder) -> None:
    tables = read_tables(path)
    for table in tables:
        if table.sheet and (len(tables) > 1 or not _DEFAULT_SHEET_NAME.fullmatch(table.sheet)):
            builder.add_block(BlockKind.HEADING, table.sheet, level=1)
        for row in table.preamble:
            text = " ".join(" ".join(row.cells).split())
            is_title = row is table.preamble[0] and not text.startswith("#")
            if not text.startswith(("sep=", "```")):
                builder.add_block(BlockKind.HEADING if is_title else BlockKind.PARAGRAPH, text, level=2, row=row.number)
        rows = [TableRow(row.cells, row is table.header, number=row.number) for row in (table.header, *table.rows)]
        add_table(builder, rows)
