"""Word documents, as they read with all tracked changes accepted. A footnote follows its paragraph."""

import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from zipfile import ZipFile

from docx import Document
from docx.oxml import parse_xml
from lxml import etree

from claimcut.data.files import check_archive_size, open_binary_file
from claimcut.documents.blocks import BlockKind, FileBuilder
from claimcut.documents.loaders.tables import MAX_CELL_SPAN, TableRow, add_table

Element = etree._Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
FALLBACK_TAG = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
TEXT_TAGS = (f"{W}t", "{http://schemas.openxmlformats.org/officeDocument/2006/math}t")
SEPARATORS = {f"{W}tab": " ", f"{W}noBreakHyphen": "-", f"{W}br": "\n", f"{W}cr": "\n", f"{W}p": "\n"}
BODY_OUTLINE_LEVEL = 9
MAX_BOLD_HEADING_CHARACTERS = 80


def load_file(path: Path, builder: FileBuilder) -> None:
    with open_binary_file(path) as file:
        check_archive_size(str(path), ZipFile(file))
        document = Document(file)
    relations = [x for x in document.part.rels.values() if x.reltype.endswith(("/footnotes", "/endnotes"))]
    note_roots = [parse_xml(relation.target_part.blob) for relation in relations]
    levels = _read_heading_levels(document.styles.element)
    for root in (document.element, *note_roots):
        _remove_invisible_text(root)
    notes = {(f"{note.tag}Reference", note.get(f"{W}id")): note for root in note_roots for note in root}
    for element in _iterate_children(document.element, "p", "tbl"):
        if element.tag == f"{W}tbl":
            add_table(builder, _read_rows(element))
        else:
            _add_paragraph(builder, element, levels)
        for reference in element.iter(f"{W}footnoteReference", f"{W}endnoteReference"):
            if (note := notes.pop((reference.tag, reference.get(f"{W}id")), None)) is not None:
                builder.add_block(BlockKind.PARAGRAPH, " ".join(_get_text(note).split()))


def _remove_invisible_text(root: Element) -> None:
    for run in [run for marker in root.iter(f"{W}vanish") for run in islice(marker.iterancestors(), 1, 2)]:
        if run.tag == f"{W}r" and _has_flag(run, "rPr", "vanish"):
            del run[:]
    etree.strip_elements(root, f"{W}del", f"{W}moveFrom", FALLBACK_TAG)


def _read_heading_levels(styles: Element) -> dict[str | None, int]:
    """Return the outline level of each heading style, by style id. The title has level -1."""
    levels: dict[str | None, int] = {}
    for style in styles.iterchildren(f"{W}style"):
        name, level = _get_value(style, "name").lower(), _get_value(style, "pPr", "outlineLvl")
        if name == "title":
            levels[style.get(f"{W}styleId")] = -1
        elif name.startswith("heading ") and name[8:].isdecimal():
            levels[style.get(f"{W}styleId")] = int(name[8:]) - 1
        elif level.isdecimal():
            levels[style.get(f"{W}styleId")] = int(level)
        elif (base := _get_value(style, "basedOn")) in levels:
            levels[style.get(f"{W}styleId")] = levels[base]
    return {style_id: level for style_id, level in levels.items() if level < BODY_OUTLINE_LEVEL}


def _add_paragraph(builder: FileBuilder, paragraph: Element, levels: dict[str | None, int]) -> None:
    text = "\n\n".join(" ".join(words) for line in _get_text(paragraph).split("\n") if (words := line.split()))
    if not text:
        return
    style = _get_value(paragraph, "pPr", "pStyle")
    if style in levels:
        builder.add_block(BlockKind.HEADING, " ".join(text.split()), level=levels[style])
    elif style.startswith("List") or _get_value(paragraph, "pPr", "numPr", "numId") not in ("", "0"):
        builder.add_block(BlockKind.LIST_ITEM, f"- {text}")
    elif len(text) <= MAX_BOLD_HEADING_CHARACTERS and text[-1].isalnum() and _is_bold(paragraph):
        builder.add_block(BlockKind.HEADING, " ".join(text.split()), level=BODY_OUTLINE_LEVEL)
    else:
        builder.add_block(BlockKind.PARAGRAPH, text)


def _read_rows(table: Element) -> list[TableRow]:
    rows: list[TableRow] = []
    has_header_style = _get_value(table, "tblPr", "tblStyle") not in ("", "TableGrid", "TableNormal") and any(
        look.get(f"{W}firstRow") in ("1", "true") for look in table.iterfind(f"{W}tblPr/{W}tblLook")
    )
    for row in _iterate_children(table, "tr"):
        is_header = _has_flag(row, "trPr", "tblHeader") or (not rows and (has_header_style or _is_bold(row)))
        cells = [""] * _parse_span(_get_value(row, "trPr", "gridBefore"), 0)
        for cell in _iterate_children(row, "tc"):
            text = _get_text(cell).strip()
            if not text and rows and len(cells) < len(rows[-1].cells) and _has_flag(cell, "tcPr", "vMerge"):
                text = rows[-1].cells[len(cells)]
            extra_count = _parse_span(_get_value(cell, "tcPr", "gridSpan"), 1) - 1
            cells += [text, *[text if is_header else ""] * extra_count]
        rows.append(TableRow(cells, is_header))
    return rows


def _iterate_children(parent: Element, *names: str) -> Iterator[Element]:
    """Yield the outermost descendants with one of `names`, through wrappers such as content controls."""
    for child in parent.iterchildren("*"):
        if child.tag.removeprefix(W) in names:
            yield child
        else:
            yield from _iterate_children(child, *names)


def _get_text(element: Element) -> str:
    parts = (SEPARATORS.get(node.tag) or node.text or "" for node in element.iter(*TEXT_TAGS, *SEPARATORS))
    return unicodedata.normalize("NFC", "".join(parts))


def _is_bold(element: Element) -> bool:
    runs = (text.getparent() for text in element.iter(f"{W}t") if (text.text or "").strip())
    return all(run is not None and _has_flag(run, "rPr", "b") for run in runs)


def _find_descendant(element: Element, names: tuple[str, ...]) -> Element | None:
    child = next(element.iterchildren(W + names[0]), None)
    return child if child is None or len(names) == 1 else _find_descendant(child, names[1:])


def _get_value(element: Element, *names: str) -> str:
    """Return the `val` attribute of the descendant at the path `names`, or an empty string."""
    node = _find_descendant(element, names)
    return "" if node is None else node.get(f"{W}val", "")


def _has_flag(element: Element, *names: str) -> bool:
    node = _find_descendant(element, names)
    return node is not None and node.get(f"{W}val") not in ("0", "false")


def _parse_span(value: str, default: int) -> int:
    return min(int(value[:9]), MAX_CELL_SPAN) if value.isdecimal() else default
