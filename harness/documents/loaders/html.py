"""HTML pages, without scripts, navigation and hidden elements. Nothing that a page refers to is fetched."""

import re
import unicodedata
from pathlib import Path
from typing import cast

from bs4.dammit import UnicodeDammit
from lxml import etree

from claimcut.data.files import open_binary_file
from claimcut.documents.blocks import Block, BlockKind, FileBuilder
from claimcut.documents.loaders.tables import MAX_CELL_SPAN, TableRow, add_table
from claimcut.errors import InputError

Element = etree._Element

HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
SKIPPED_TAGS = set("head script style template noscript nav svg iframe object select button del".split())
BLOCK_TAGS = HEADING_LEVELS.keys() | set(
    "address article aside blockquote body br caption center dd details dialog div dl dt fieldset figcaption figure "
    "footer form header hr legend li main ol p pre section summary table td th tr ul".split()
)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)


def load_file(path: Path, builder: FileBuilder) -> None:
    with open_binary_file(path) as file:
        markup = UnicodeDammit(file.read(), user_encodings=["utf-8"], is_html=True).unicode_markup or ""
    if "\0" in markup:
        raise InputError(f"{path}: not an HTML file, because it has binary content.")
    _add_markup(unicodedata.normalize("NFC", markup), builder)
    for block in builder.file.blocks:
        block.row = None


def parse_fragment(markup: str, parent: FileBuilder) -> list[Block]:
    """Return the blocks of `markup`, a part of the file that `parent` builds. `row` is a table row's line."""
    builder = FileBuilder(parent.file.name, parent.character_budget)
    _add_markup(markup, builder)
    return builder.file.blocks


def _add_markup(markup: str, builder: FileBuilder) -> None:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, no_network=True)
    root = etree.fromstring(markup.encode(errors="replace"), parser)
    for error in parser.error_log.filter_from_fatals():
        raise InputError(f"{builder.file.name}: damaged HTML at line {error.line}: {error.message}.")
    if root is not None:
        builder.file.title = " ".join(root.findtext("head/title", "").split()) or None
        writer = _BlockWriter(builder)
        for element in (root, *root.itersiblings()):
            writer.add_element(element)


class _BlockWriter:
    """Accumulates inline text, and ends a block at each boundary of a block element."""

    def __init__(self, builder: FileBuilder) -> None:
        self._builder = builder
        self._parts: list[str] = []
        self._list_marker = ""

    def add_element(self, root: Element) -> None:
        parts, item_numbers = self._parts, [0]
        walker = etree.iterwalk(root, events=("start", "end"))
        for event, element in walker:
            tag = element.tag
            if event == "end":
                if tag == "dt":  # A term is read with the first paragraph of its definition.
                    parts.append(": ")
                elif tag in BLOCK_TAGS and tag != "br":
                    self._flush_block()
                if tag in ("ol", "ul"):
                    item_numbers.pop()
                if element.tail:
                    parts.append(element.tail)
                continue
            if tag in ("ol", "ul"):
                item_numbers.append(_parse_count(element.get("start"), 1_000_000) if tag == "ol" else 0)
            if _is_skipped(element):
                walker.skip_subtree()
                continue
            if tag in BLOCK_TAGS and not (tag in ("dd", "p") and self._has_pending_term()):
                self._flush_block()
            if tag in HEADING_LEVELS or tag == "pre" or (tag == "table" and _is_data_table(element)):
                self._add_leaf(element)
                walker.skip_subtree()
                continue
            if tag == "li":
                self._list_marker = f"{item_numbers[-1]}. " if item_numbers[-1] else "- "
                item_numbers[-1] += item_numbers[-1] > 0
            if element.text:
                parts.append(_get_own_text(element))
        self._flush_block()

    def _has_pending_term(self) -> bool:
        return next((part for part in reversed(self._parts) if not part.isspace()), "") == ": "

    def _flush_block(self) -> None:
        text = " ".join("".join(self._parts).split()) if self._parts else ""
        self._parts.clear()
        if text and text != ":":
            kind = BlockKind.LIST_ITEM if self._list_marker else BlockKind.PARAGRAPH
            self._builder.add_block(kind, self._list_marker + text.replace("\u00ad", ""))
            self._list_marker = ""

    def _add_leaf(self, element: Element) -> None:
        if element.tag == "pre":
            for line in _get_text(element).splitlines():
                self._builder.add_block(BlockKind.CODE_LINE, line.strip())
        elif element.tag == "table":
            for caption in element.iterchildren("caption"):
                self._builder.add_block(BlockKind.PARAGRAPH, " ".join(_get_text(caption).split()))
            add_table(self._builder, _read_rows(element))
        else:
            text = " ".join(_get_text(element).split())
            self._builder.add_block(BlockKind.HEADING, text, level=HEADING_LEVELS[element.tag])


def _is_skipped(element: Element) -> bool:
    if element.tag in SKIPPED_TAGS:
        return True
    if element.tag == "li" and _is_contents_entry(element):
        return True
    attributes = dict(element.items())
    return bool(attributes) and (
        "hidden" in attributes
        or attributes.get("role") in ("navigation", "search")
        or (element.tag == "a" and element.text in ("¶", "§", "#"))  # a heading's permalink
        or ("style" in attributes and bool(_HIDDEN_STYLE.search(str(attributes["style"]))))
    )


def _is_contents_entry(item: Element) -> bool:
    """Return whether all text of a list item is inside links to the same page."""
    link = next(item.iter("a"), None)
    if link is None or not link.get("href", "").startswith("#"):
        return False
    return not item.xpath("descendant::text()[normalize-space()][not(ancestor::a[starts-with(@href, '#')])][1]")


def _is_data_table(table: Element) -> bool:
    """Return False for a table that only lays out the page."""
    if table.get("role") == "presentation" or next(table.iterdescendants("table", "pre", "h1", "h2"), None) is not None:
        return False
    return any(len(row) > 1 for row in table.iter("tr"))


def _get_own_text(element: Element) -> str:
    """Return the text before the first child. A numeric superscript is marked, or 10<sup>3</sup> would read as 103."""
    text = element.text or ""
    return f"^{text}" if element.tag == "sup" and text.lstrip("-−").isdigit() else text


def _get_text(root: Element) -> str:
    parts = []
    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        if element.tag in BLOCK_TAGS:
            parts.append("\n")
        if event == "end":
            parts.append("" if element is root else element.tail or "")
        elif _is_skipped(element):
            walker.skip_subtree()
        else:
            parts.append(_get_own_text(element))
    return "".join(parts)


def _read_rows(table: Element) -> list[TableRow]:
    """Return the rows, with a merged cell repeated in each row, and in each header column, that it spans."""
    rows = []
    merged_cells: dict[int, tuple[str, int]] = {}  # column: (text, last row index)
    for index, row in enumerate(row for row in table.iter("tr") if not _is_skipped(row)):
        elements = list(row.iterchildren("td", "th"))
        is_in_head = next(row.iterancestors("thead"), None) is not None
        is_header = is_in_head or (len(elements) > 1 and all(cell.tag == "th" for cell in elements[1:]))
        merged_cells = {column: entry for column, entry in merged_cells.items() if entry[1] >= index}
        cells = {column: text for column, (text, _) in merged_cells.items()}
        column = 0
        for element in elements:
            while column in cells:
                column += 1
            text = _get_text(element).strip()
            for offset in range(_parse_count(element.get("colspan"), MAX_CELL_SPAN)):
                cells[column] = text if is_header or not offset else ""
                if (row_count := _parse_count(element.get("rowspan"), MAX_CELL_SPAN)) > 1:
                    merged_cells[column] = cells[column], index + row_count - 1
                column += 1
        rows.append(
            TableRow(
                [cells.get(column, "") for column in range(max(cells, default=-1) + 1)],
                is_header,
                number=cast("int", row.sourceline),
            )
        )
    return rows


def _parse_count(value: str | None, maximum: int) -> int:
    return min(max(int(value[:9]), 1), maximum) if value and value.isdecimal() else 1
