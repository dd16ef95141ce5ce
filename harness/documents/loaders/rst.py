"""reStructuredText, including Sphinx's. No directive that reads a file or a URL runs."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from docutils import nodes
from docutils.frontend import get_default_settings
from docutils.parsers.rst import Parser
from docutils.parsers.rst.states import Inliner
from docutils.utils import new_document

from claimcut.data import read_text
from claimcut.documents.blocks import BlockKind, FileBuilder, Span
from claimcut.documents.loaders.lines import LineJoiner, LineTable
from claimcut.documents.loaders.tables import TableRow, add_table
from claimcut.errors import InputError

TABLE_DIRECTIVES = {"table", "list-table", "csv-table"}
CODE_DIRECTIVES = {"code", "code-block", "sourcecode", "doctest", "testcode", "testoutput", "math", "productionlist"}
SKIPPED_DIRECTIVES = {"contents", "highlight", "image", "include", "index", "literalinclude", "raw", "toctree"}
OBJECT_DIRECTIVES = set(
    "attribute class classmethod command confval data decorator envvar exception function macro member method option "
    "property staticmethod struct type var variable".split()
)
_DIRECTIVE = re.compile(r"^( *)\.\. +([\w:.+-]+?) ?::(?= |$)(.*)((?:\n\1 +:[\w-]+:(?: .*)?$)*)", re.MULTILINE)
_INLINE_MARKUP = re.compile(
    r"``(.{1,500}?)``|(?<![\w`])(?::[\w:.+-]{1,40}:)?`[~!]?([^`]{1,500}?)(?: <[^`<>]*>)?`_{0,2}"
)
_LINE_SEPARATORS = re.compile("[\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")


def load_file(path: Path, builder: FileBuilder) -> None:
    text = read_text(path)
    builder.set_verbatim_text(text)
    document = new_document(str(path), _get_settings())
    try:
        _create_parser().parse(_DIRECTIVE.sub(_rewrite_directive, _LINE_SEPARATORS.sub(" ", text)), document)
        _BlockWriter(builder).add_children(document, 0)
    except RecursionError:
        raise InputError(f"{path}: its blocks are nested too deeply to parse.") from None


def _create_parser() -> Parser:
    """Return a parser that leaves inline markup as text, which is faster and accepts Sphinx's roles."""
    inliner: Any = Inliner()  # A subclass fails, because docutils reads its patterns from `vars(type(self))`.
    inliner.parse = lambda text, *arguments: ([nodes.Text(text)], [])
    return Parser(inliner=inliner)


@cache
def _get_settings() -> Any:
    settings = get_default_settings(Parser)
    settings.report_level = settings.halt_level = 5
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.line_length_limit = 10**9
    return settings


def _rewrite_directive(match: re.Match[str]) -> str:
    """Return the directive as a note, a literal block or a comment on the same lines. docutils drops unknown ones."""
    indent, name, argument, options = match.groups()
    if name in TABLE_DIRECTIVES:
        return match[0]
    if name in CODE_DIRECTIVES:
        return f"{indent}::" + "\n" * options.count("\n")
    if name in SKIPPED_DIRECTIVES:
        return f"{indent}.. {name}{options}"
    return f"{indent}.. note:: {name.rpartition(':')[2]}:{argument}" + "\n" * options.count("\n")


def _find_signature(node: nodes.note) -> nodes.TextElement | None:
    """Return the first line of a rewritten directive that describes an object, such as a function."""
    first_text = next(iter(node.findall(nodes.TextElement)), None)
    return first_text if first_text and first_text.astext().partition(": ")[0] in OBJECT_DIRECTIVES else None


class _BlockWriter:
    def __init__(self, builder: FileBuilder) -> None:
        self._builder = builder
        self._lines = LineTable(builder.file.text)
        self._joiner = LineJoiner(builder.file.text, is_typeset=False)
        self._prefix = ""
        """A list marker or a term, to be read with the next paragraph."""
        self._prefix_line: int | None = None

    def add_children(self, parent: nodes.Element, level: int) -> None:
        for node in parent.children:
            match node:
                case nodes.comment() | nodes.target() | nodes.substitution_definition() | nodes.Text():
                    pass
                case nodes.title() if isinstance(parent, nodes.section):
                    span = self._lines.get_span((node.line or 2) - 2, (node.line or 2) - 1)
                    self._builder.add_block(BlockKind.HEADING, self._get_text(node), span, level)
                case nodes.system_message():  # It holds the text that did not parse.
                    for literal in node.findall(nodes.literal_block):
                        self._add_unparsed_text(literal.astext(), node.get("line") or 1)
                case nodes.literal_block() | nodes.doctest_block():
                    self._add_unparsed_text(node.astext(), node.line or 1)
                case nodes.tgroup():
                    add_table(self._builder, [self._read_row(row) for row in node.findall(nodes.row)])
                case nodes.term() | nodes.field_name() | nodes.option_group() | nodes.label():
                    self._prefix += f"{self._get_text(node).removesuffix(':')}: "
                    self._prefix_line = self._prefix_line or node.line or parent.line
                case nodes.note() if signature := _find_signature(node):
                    self._add_object_description(node, signature, level + 1)
                case nodes.TextElement():
                    self._add_paragraph(self._get_text(node), node.line or parent.line or 1, node.astext().count("\n"))
                case nodes.Element():
                    if isinstance(node, nodes.list_item):
                        self._prefix = self._prefix or "- "
                    self.add_children(node, level + isinstance(node, nodes.section))
                    if self._prefix_line and isinstance(node, nodes.field | nodes.definition_list_item):
                        self._add_paragraph("", self._prefix_line, 0)

    def _add_object_description(self, node: nodes.note, signature: nodes.TextElement, level: int) -> None:
        """Add the signature as the heading of the description, and as text, since it may hold the answer."""
        name, line = re.split(r"[(\n]", signature.astext().partition(": ")[2])[0].strip(), signature.line or 1
        self._builder.add_block(BlockKind.HEADING, name, self._lines.get_span(line - 1, line), level)
        self.add_children(node, level)
        self._builder.end_section(level)

    def _add_paragraph(self, text: str, line: int, extra_line_count: int) -> None:
        span = self._lines.get_span(min(line, self._prefix_line or line) - 1, line + extra_line_count)
        self._builder.add_block(BlockKind.LIST_ITEM if self._prefix else BlockKind.PARAGRAPH, self._prefix + text, span)
        self._prefix, self._prefix_line = "", None

    def _add_unparsed_text(self, text: str, approximate_line: int) -> None:
        """Add `text` line by line. docutils reports its first line, its last line or one beside them."""
        lines, file_text = text.split("\n"), self._builder.file.text
        position = self._lines.get_span(max(approximate_line - len(lines) - 2, 0), approximate_line)[0]
        if self._builder.file.blocks:
            position = max(position, self._builder.file.blocks[-1].end)
        search_end = self._lines.get_span(approximate_line - 1, approximate_line + len(lines) + 2)[1]
        for line in filter(None, map(str.strip, lines)):
            start = file_text.find(line, position, search_end)
            span = (start, start + len(line)) if start >= 0 else (position, max(position, search_end))
            position = span[1] if start >= 0 else position
            self._builder.add_block(BlockKind.CODE_LINE, line, span)

    def _read_row(self, row: nodes.row) -> TableRow:
        cells: list[str] = []
        for entry in row.children:
            assert isinstance(entry, nodes.Element)
            cells += [self._get_text(entry), *[""] * entry.get("morecols", 0)]
        return TableRow(cells, isinstance(row.parent, nodes.thead), self._find_row_span(row))

    def _find_row_span(self, row: nodes.row) -> Span:
        texts = [(node.line, node.astext()) for node in row.findall(nodes.TextElement) if node.line]
        first_line = min((line for line, _ in texts), default=1)
        last_line = max((line + text.count("\n") for line, text in texts), default=1)
        return self._lines.get_span(first_line - 1, last_line)

    def _get_text(self, node: nodes.Node) -> str:
        text = self._joiner.unwrap_paragraph(node.astext())
        return _INLINE_MARKUP.sub(lambda match: match[1] or match[2], text) if "`" in text else text
