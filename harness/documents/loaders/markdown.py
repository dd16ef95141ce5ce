"""Markdown and plain text. Inline markup stays as written."""

from functools import cache
from itertools import zip_longest
from pathlib import Path

from markdown_it import MarkdownIt
from mdit_py_plugins.front_matter import front_matter_plugin

from claimcut.data import read_text
from claimcut.documents.blocks import BlockKind, FileBuilder
from claimcut.documents.loaders.lines import LineJoiner, LineTable
from claimcut.documents.loaders.tables import TableRow, add_table

MARKDOWN_SUFFIXES = (".md", ".markdown")


def load_file(path: Path, builder: FileBuilder) -> None:
    text, is_markdown = read_text(path), path.suffix.lower() in MARKDOWN_SUFFIXES
    builder.set_verbatim_text(text)
    lines, joiner = LineTable(text), LineJoiner(text, is_typeset=not is_markdown)
    tokens = _create_parser(is_markdown).parse(text)
    rows: list[TableRow] = []
    cells: list[str] = []
    list_marker = ""
    for index, token in enumerate(tokens):
        start_line, end_line = token.map or (0, 0)
        match token.type:
            case "list_item_open":
                list_marker = f"{token.info}{token.markup} "
            case "list_item_close":
                list_marker = ""
            case "heading_open" | "paragraph_open":
                content, span = tokens[index + 1].content, lines.get_span(start_line, end_line)
                if token.type == "heading_open" and "\n" not in content:
                    builder.add_block(BlockKind.HEADING, content.strip(" *_`"), span, level=int(token.tag[1]))
                else:
                    kind = BlockKind.LIST_ITEM if list_marker else BlockKind.PARAGRAPH
                    builder.add_block(kind, list_marker + joiner.unwrap_paragraph(content), span)
                list_marker = ""
            case "code_block":
                lines.add_code_lines(builder, token.content.split("\n"), start_line)
            case "fence" | "front_matter":
                lines.add_code_lines(builder, token.content.split("\n"), start_line + 1)
            case "html_block":
                _add_html(builder, token.content, lines, start_line, end_line)
            case "tr_open":
                cells = []
                rows.append(TableRow(cells, is_header=not rows, span=lines.get_span(start_line, end_line)))
            case "th_open" | "td_open":
                cells.append(tokens[index + 1].content)
            case "table_close":
                add_table(builder, rows)
                rows = []


def _add_html(builder: FileBuilder, markup: str, lines: LineTable, start_line: int, end_line: int) -> None:
    """Add the blocks of an HTML block. A table row spans the lines up to the next row, any other block all lines."""
    from claimcut.documents.loaders.html import parse_fragment

    blocks, whole_span = parse_fragment(markup, builder), lines.get_span(start_line, end_line)
    for block, next_block in zip_longest(blocks, blocks[1:]):
        span = whole_span
        if block.row:
            row_end = start_line + max(next_block.row - 1, block.row) if next_block and next_block.row else end_line
            span = lines.get_span(start_line + block.row - 1, row_end)
        builder.add_block(block.kind, block.text, span, block.level, subject=block.subject)


@cache
def _create_parser(is_markdown: bool) -> MarkdownIt:
    # Without the rule "reference", footnotes and link definitions stay paragraphs.
    parser = MarkdownIt("js-default", {"html": is_markdown}).disable(["inline", "text_join", "reference"])
    # Plain text indents its prose, and underlines with tildes.
    return parser.use(front_matter_plugin) if is_markdown else parser.disable(["code", "fence"])
