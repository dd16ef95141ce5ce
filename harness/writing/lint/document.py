"""A Markdown report as headings, sentences with their citations, code blocks and citation definitions."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.front_matter import front_matter_plugin

from claimcut.graph_server import sentence_spans

_DEFINITION = re.compile(r" {0,3}(?:[-*] )?\[\^?([\w.-]{1,40})\](?::|(?<=\d\]) )\s*(\S.*)")
_CITATION = re.compile(
    r" ?(?:\[\^([\w.-]{1,40})\]|\[(\d{1,3}(?:(?:, ?|[-–])\d{1,3}){0,20})\]"
    r"|\[(@[^\[\]]{1,100})\]|\(([A-Z][\w-]{1,30}(?: et al\.| (?:and|&) \w{1,30})?, \d{4}[a-z]?)\))"
)
_SUPERSCRIPT = re.compile(r"<sup>\[?([\d,–-]{1,20})\]?</sup>")
_REFERENCE_HEADING = re.compile(
    r"[\d. ]*(?:sources|references|bibliography|footnotes|works cited|quellen|références|fuentes|参考文献):?", re.I
)
_CALLOUT = re.compile(
    r"(?:\[!(warning|caution)\]|(open|advice|warning|caution|brief|key message)(?: \([^()]{1,40}\))?:)", re.I
)
_ALERT_MARKER = re.compile(r"\[![A-Z]{3,12}\]")
_LINK_LABEL = re.compile(r"\[?\d{1,3}\]?|source|link|ref\.?", re.I)
_HTML_MARKUP = re.compile(r"<!--.{0,5000}?-->|<[^<>]{0,500}>", re.S)


Markers = list[tuple[int, str]]
"""Each citation's offset in a text, and its label."""


class Heading(NamedTuple):
    line: int
    level: int
    text: str


class Sentence(NamedTuple):
    line: int
    text: str
    """Without markup, apart from the backticks of inline code."""
    citations: tuple[str, ...]
    """Keys of `Document.definitions`, unless a citation is undefined."""
    later_citations: tuple[str, ...]
    """The next citations in its paragraph."""
    callout: str | None
    """The label of the block quote that sets it apart from sourced fact, in lowercase."""
    block: int
    """The position of its paragraph among all paragraphs and code blocks."""


class CodeBlock(NamedTuple):
    line: int
    text: str
    block: int


@dataclass
class Document:
    headings: list[Heading] = field(default_factory=list)
    sentences: list[Sentence] = field(default_factory=list)
    code_blocks: list[CodeBlock] = field(default_factory=list)
    definitions: dict[str, str] = field(default_factory=dict)
    """The text of each footnote and reference by its label. A link's target is its own label."""


def parse_document(markdown: str) -> Document:
    document, lines = Document(), _SUPERSCRIPT.sub(r"[\1]", markdown).split("\n")
    environment: dict[str, Any] = {}  # It keeps the link reference definitions for the second pass.
    fences = (token.map for token in _get_parser().parse(markdown, environment) if token.type == "fence" and token.map)
    code_lines = {index for start, end in fences for index in range(start, end)}
    environment["references"] = {
        k: v for k, v in environment.get("references", {}).items() if k[0] not in "^0123456789"
    }
    for index, source_line in enumerate(lines):
        if index not in code_lines and (match := _DEFINITION.fullmatch(source_line)):
            [inline] = _get_parser().parseInline(match[2])
            document.definitions[match[1]], lines[index] = _read_reference(inline), ""
    _BlockReader(document).read_tokens(_get_parser().parse("\n".join(lines), environment))
    return document


class _BlockReader:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._line, self._block = 1, 0
        self._callout: str | None = None
        self._reference_number: int | None = None
        """Under a heading such as "References": the number of the next list item."""
        self._lead_in_citations: tuple[str, ...] = ()
        """Those of a sentence that introduces the current list."""

    def read_tokens(self, tokens: Sequence[Token]) -> None:
        document, row_start, list_depth = self._document, 0, 0
        for index, (previous, token) in enumerate(pairwise([Token("", "", 0), *tokens])):
            self._line = token.map[0] + 1 if token.map else self._line
            match previous.type, token.type:
                case _, "fence" | "code_block":
                    self._block += 1
                    document.code_blocks.append(CodeBlock(self._line, token.content, self._block))
                case _, "list_item_open" | "list_item_close":
                    list_depth += token.nesting
                case _, "blockquote_close":
                    self._callout = None
                case _, "html_block":
                    self._add_sentences(*_split_citations(_HTML_MARKUP.sub(" ", token.content), document.definitions))
                case "tr_open", "td_open":
                    row_start = index
                case "td_close", "tr_close":
                    self._add_row([cell for cell in tokens[row_start:index] if cell.type == "inline"])
                case "heading_open", "inline":
                    text = _read_inline(token, {})[0].strip()
                    document.headings.append(Heading(self._line, int(previous.tag[1]), text))
                    self._reference_number = 1 if _REFERENCE_HEADING.fullmatch(text) else None
                case "paragraph_open", "inline":
                    self._add_paragraph(token, list_depth > 0, tokens[index - 2].type == "blockquote_open")

    def _add_paragraph(self, token: Token, is_list_item: bool, opens_quote: bool) -> None:
        if self._reference_number and is_list_item:
            self._document.definitions.setdefault(str(self._reference_number), _read_reference(token))
            self._reference_number += 1
            return
        text, markers = _read_inline(token, self._document.definitions)
        if _REFERENCE_HEADING.fullmatch(text.strip()):
            self._reference_number = 1
            return
        if opens_quote and (label := _CALLOUT.match(text) or _ALERT_MARKER.match(text)):
            self._callout = label[label.lastindex].lower() if label.lastindex else None
            text = " " * label.end() + text[label.end() :]
        if not is_list_item:
            self._lead_in_citations = tuple(label for _, label in markers) if text.rstrip().endswith(":") else ()
        elif not markers:
            markers = [(len(text), label) for label in self._lead_in_citations]
        first = (token.children or [token])[0]
        is_contents_entry = first.type == "link_open" and str(first.attrs["href"]).startswith("#") and not markers
        if not (is_contents_entry and (token.children or [token])[-1].type == "link_close"):
            self._add_sentences(text, markers)

    def _add_row(self, cell_tokens: Sequence[Token]) -> None:
        cells = [_read_inline(cell, self._document.definitions) for cell in cell_tokens]
        labels = tuple(dict.fromkeys(label for _, markers in cells for _, label in markers))
        self._block += 1
        text = ", ".join(text for text, _ in cells if text)
        self._document.sentences.append(Sentence(self._line, text, labels, (), self._callout, self._block))

    def _add_sentences(self, text: str, markers: Markers) -> None:
        # Line breaks are replaced, so that a wrapped line that starts like a list item does not split its sentence.
        spans = sentence_spans(text.replace("\n", " "))
        starts, labels = [start for start, _ in spans], [dict[str, None]() for _ in spans]
        for offset, label in markers if spans else ():
            labels[max(0, bisect_left(starts, offset) - 1)][label] = None
        later: list[tuple[str, ...]] = [()]
        for own in reversed(labels[1:]):
            later.append(tuple(own) or later[-1])
        line, previous_start, self._block = self._line, 0, self._block + 1
        for (start, end), own, following in zip(spans, labels, reversed(later), strict=False):
            line, previous_start = line + text.count("\n", previous_start, start), start
            sentence = Sentence(
                line, " ".join(text[start:end].split()), tuple(own), following, self._callout, self._block
            )
            self._document.sentences.append(sentence)


@cache
def _get_parser() -> MarkdownIt:
    """Without `text_join`, an escaped bracket stays a token of its own, and so is never read as a citation."""
    return MarkdownIt("commonmark").enable("table").disable("text_join").use(front_matter_plugin)


def _read_inline(token: Token, definitions: dict[str, str]) -> tuple[str, Markers]:
    """Return the plain text, and each citation's offset in it and label. Links are added to `definitions`."""
    text, markers = "", []
    children = token.children or []
    for index, child in enumerate(children):
        if child.type == "link_open" and not (target := str(child.attrs["href"])).startswith("#"):
            definitions[target] = target
            markers.append((max(1, len(text)), target))
        elif child.type == "text":
            is_link_label = index and children[index - 1].type == "link_open" and _LINK_LABEL.fullmatch(child.content)
            plain, own_markers = _split_citations("" if is_link_label else child.content, definitions)
            markers += [(len(text) + offset, label) for offset, label in own_markers]
            text += plain
        elif child.type == "code_inline":
            text += f"`{child.content}`"
        elif child.type in ("softbreak", "hardbreak"):
            text += "\n"
        elif child.type == "text_special":
            text += child.content
    return text, markers


def _read_reference(token: Token) -> str:
    targets: dict[str, str] = {}
    return " ".join([_read_inline(token, targets)[0], *targets])


def _split_citations(text: str, definitions: dict[str, str]) -> tuple[str, Markers]:
    """Remove the citations from `text`. One by key or by author and year defines itself."""
    parts, markers, end, length = [], [], 0, 0
    for match in _CITATION.finditer(text):
        parts.append(text[end : match.start()])
        end, length = match.end(), length + len(parts[-1])
        footnote, numbers, key, author = match.groups()
        labels = [footnote or key or author]
        if numbers:
            bounds = [list(map(int, re.split("[-–]", part))) for part in numbers.split(",")]
            labels = [str(number) for bound in bounds for number in range(bound[0], bound[-1] + 1)[:20]]
        elif not footnote:
            definitions.setdefault(labels[0], labels[0])
        markers += [(length, label) for label in labels]
    return "".join([*parts, text[end:]]), markers
