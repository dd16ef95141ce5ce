"""xlsx reader. Cells become strings."""

import datetime
import re
import zlib
from collections.abc import Sequence
from decimal import Decimal
from typing import BinaryIO
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from claimcut.data.files import check_archive_size
from claimcut.data.limits import MAX_SHEET_CELLS
from claimcut.errors import InputError

ZIP_SIGNATURE = b"PK\x03\x04"
_BUILTIN_FORMATS = {"9": "0%", "10": "0.00%"}
_FORMAT_LITERAL = re.compile(r'"[^"]*"|\\.')
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c(?=[^<>]*?\sr=["']([A-Z]+)(\d+))(?=[^<>]*?\ss=["'](\d+))?[^<>]*+(?<!/)>""")

type CellFormats = dict[tuple[int, int], str]
"""Number formats by row index and column index."""


def read_sheets(source: str, file: BinaryIO) -> dict[str, list[list[str]]]:
    """Return each visible sheet's rows, from row 1, by sheet name. A merged cell is repeated in each of its rows."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    sheets = {}
    try:
        with ZipFile(file) as archive:
            check_archive_size(source, archive)
            formats = _scan_sheets(source, archive)
        file.seek(0)
        with CalamineWorkbook.from_filelike(file) as workbook:
            for metadata in workbook.sheets_metadata:
                if metadata.visible == SheetVisibleEnum.Visible and metadata.typ == SheetTypeEnum.WorkSheet:
                    sheet = workbook.get_sheet_by_name(metadata.name, load_merged_cells=True)
                    rows = _format_rows(sheet.to_python(skip_empty_area=False), formats[sheet.name])
                    for (top, column), (bottom, _) in sheet.merged_cell_ranges:
                        for row in rows[top + 1 : bottom + 1]:
                            row[column : column + 1] = rows[top][column : column + 1]
                    sheets[sheet.name] = rows
    except (CalamineError, BadZipFile, zlib.error, ElementTree.ParseError, KeyError, EOFError, RuntimeError) as error:
        raise InputError(f"{source}: not a valid xlsx workbook ({error}). Save it again as xlsx or CSV.") from None
    return sheets


def _scan_sheets(source: str, archive: ZipFile) -> dict[str, CellFormats]:
    """Check each sheet's size before calamine allocates it, and find the number formats, which calamine omits."""
    relationships = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {relationship.attrib["Id"]: relationship.attrib["Target"] for relationship in relationships}
    style_formats = _read_style_formats(archive)
    formats: dict[str, CellFormats] = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        attributes = {key.rpartition("}")[2]: value for key, value in sheet.attrib.items()}
        name, target = attributes["name"], targets[attributes["id"]]
        formats[name] = {}
        height = width = 0
        for cell in _FILLED_CELL.finditer(archive.read(target[1:] if target.startswith("/") else f"xl/{target}")):
            row_number, column_number = int(cell[2]), 0
            for letter in cell[1]:
                column_number = 26 * column_number + letter - ord("A") + 1
            height, width = max(height, row_number), max(width, column_number)
            if cell[3] in style_formats:
                formats[name][row_number - 1, column_number - 1] = style_formats[cell[3]]
        if height * width > MAX_SHEET_CELLS:
            raise InputError(
                f"{source}, sheet {name!r}: {height:,} rows by {width:,} columns is more than the limit of "
                f"{MAX_SHEET_CELLS:,} cells. Delete stray cells, or split the sheet."
            )
    return formats


def _read_style_formats(archive: ZipFile) -> dict[bytes, str]:
    """Return, by style index, the number formats that change a value's meaning: percentages and leading zeros."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    custom = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = _BUILTIN_FORMATS | {element.attrib["numFmtId"]: element.attrib["formatCode"] for element in custom}
    formats = {}
    for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
        code = _FORMAT_LITERAL.sub("", codes.get(style.get("numFmtId", ""), ""))
        if "%" in code or re.fullmatch("00+", code):
            formats[str(index).encode()] = code
    return formats


def _format_rows(rows: Sequence[Sequence[object]], formats: CellFormats) -> list[list[str]]:
    return [
        [_format_cell(value, formats.get((row_index, column_index), "")) for column_index, value in enumerate(row)]
        for row_index, row in enumerate(rows)
    ]


def _format_cell(value: object, number_format: str) -> str:
    if isinstance(value, str):
        return value.replace("\r\n", "\n")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        number = Decimal(f"{value:.15g}")  # Excel's precision, which hides binary rounding errors
        return f"{number.scaleb(2):f}%" if "%" in number_format else f"{number:f}".zfill(len(number_format))
    if isinstance(value, datetime.time | datetime.datetime):
        return str(value).removesuffix(":00")
    return str(value)
