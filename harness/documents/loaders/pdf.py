"""PDF files with a text layer. Paragraphs and headings are inferred from font sizes and positions."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import groupby, pairwise
from pathlib import Path
from threading import Lock

import pypdfium2
import pypdfium2.raw as pdfium

from claimcut.data.files import open_binary_file
from claimcut.documents.blocks import BlockKind, FileBuilder
from claimcut.documents.loaders.lines import MIN_FULL_LINE_SHARE, LineJoiner, ends_sentence
from claimcut.documents.loaders.pdf_lines import Line, read_lines
from claimcut.documents.loaders.pdf_tables import DOT_LEADER, LIST_MARKER, Table, find_table, read_rows
from claimcut.documents.loaders.tables import add_table
from claimcut.errors import InputError

MIN_HEADING_SCALE = 1.15
MAX_HEADING_LINES, MAX_HEADING_CHARACTERS = 3, 120
MIN_BODY_SHARE = 0.15
MAX_SPACING_SCALE = 1.2
MIN_MARGIN_DISTANCE = 1.7  # font sizes between the body and a running header or footer
_DIGITS = re.compile(r"\d+")
_PDFIUM_LOCK = Lock()  # PDFium is not thread-safe.


def load_file(path: Path, builder: FileBuilder) -> None:
    pages = _read_pages(path, builder)
    lines = _remove_running_lines(pages)
    joiner = LineJoiner("\n".join(line.text for line in lines), is_typeset=True)
    layout, page_starts = _Layout(lines), builder.file.page_starts

    def mark_page(page_index: int, offset: int) -> None:
        page_starts.extend([offset] * (page_index + 1 - len(page_starts)))

    for group in layout.group_lines():
        if isinstance(group, Table):
            rows = read_rows(lines, group, joiner)
            first_block = len(builder.file.blocks)
            add_table(builder, [row._replace(number=page_index) for page_index, row in rows])
            for block in builder.file.blocks[first_block:]:
                mark_page(block.row or 0, block.start)
                block.row = None
            continue
        parts = [*(joiner.terminate_line(a.text, b.text) for a, b in pairwise(group)), group[-1].text]
        parts[-1] = DOT_LEADER.sub(" … ", parts[-1])
        text = "".join(parts)
        builder.add_block(layout.classify_group(group, text), text, level=-round(group[0].font_size * 10))
        offset = builder.file.blocks[-1].start
        for line, part in zip(group, parts, strict=True):
            mark_page(line.page_index, offset)
            offset += len(part)


def _read_pages(path: Path, builder: FileBuilder) -> list[list[Line]]:
    """Return the lines of each page, and add a warning that lists the pages with only images."""
    pages: list[list[Line]] = []
    scanned_pages, character_count = [], 0
    with _PDFIUM_LOCK, open_binary_file(path) as file:
        try:
            with closing(pypdfium2.PdfDocument(file.read())) as document:
                for index in range(len(document)):
                    with closing(document[index]) as page:
                        pages.append(read_lines(page.get_textpage(), index))
                        if not pages[-1] and any(page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE])):
                            scanned_pages.append(index + 1)
                    character_count += sum(len(line.text) for line in pages[-1])
                    builder.check_budget(character_count)
        except pypdfium2.PdfiumError as error:
            if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
                raise InputError(f"{path}: encrypted. Save a copy without the password.") from None
            raise InputError(f"{path}: damaged, or not a PDF file. {error}") from None
    if scanned_pages and not character_count:
        raise InputError(f"{path}: scanned, so its pages have images but no text. Run OCR on it first.")
    if scanned_pages:
        numbers = ", ".join(map(str, scanned_pages[:10])) + (", …" if len(scanned_pages) > 10 else "")
        builder.file.warnings.append(f"{path}: these pages are scanned, and were skipped: {numbers}. Run OCR on it.")
    return pages


def _remove_running_lines(pages: list[list[Line]]) -> list[Line]:
    """Return all lines except headers and footers: isolated outermost lines that recur on other pages."""
    lines = [line for page in pages for line in page]
    body_size = _find_body_size(lines)
    candidates: defaultdict[tuple[str, int], list[Line]] = defaultdict(list)
    for page in pages:
        ordered = sorted(page, key=lambda line: line.baseline)
        levels = [list(group) for _, group in groupby(ordered, lambda line: round(line.baseline))]
        for outer, inner in [(levels[0], levels[1]), (levels[-1], levels[-2])] if len(levels) > 1 else []:
            if abs(outer[0].baseline - inner[0].baseline) >= MIN_MARGIN_DISTANCE * outer[0].font_size:
                for line in outer:
                    candidates[_DIGITS.sub("0", line.text), round(line.baseline)].append(line)
    running_ids = set()
    for group in candidates.values():
        if len(group) > 1 and group[0].font_size < MIN_HEADING_SCALE * body_size and _are_running_lines(group):
            running_ids |= set(map(id, group))
    return [line for line in lines if id(line) not in running_ids]


def _are_running_lines(lines: list[Line]) -> bool:
    """Return whether `lines`, which are equal apart from their digits, differ at most in a page number."""
    if lines[0].is_bold and not _DIGITS.search(lines[0].text) and lines[0].find_gaps(1):
        return False  # the repeated header of a table
    columns = zip(*(_DIGITS.findall(line.text) for line in lines), strict=True)
    for numbers in columns:
        page_offsets = {int(number[:9]) - line.page_index for number, line in zip(numbers, lines, strict=True)}
        if min(len(set(numbers)), len(page_offsets)) > max(1, len(lines) // 3):
            return False
    return True


def _find_body_size(lines: Sequence[Line]) -> float:
    """Return the largest font size that a substantial share of the text has."""
    counts: Counter[float] = Counter()
    for line in lines:
        counts[line.font_size] += len(line.text)
    threshold = min(MIN_BODY_SHARE * counts.total(), max(counts.values(), default=0))
    return max((size for size, count in counts.items() if count >= threshold), default=0)


class _Layout:
    """The typical measurements of a document, and the paragraph boundaries that follow from them."""

    def __init__(self, lines: list[Line]) -> None:
        self._lines = lines
        self._body_size = _find_body_size(lines)
        spacings: defaultdict[float, Counter[int]] = defaultdict(Counter)
        self._right_margins: defaultdict[tuple[int, float, int], float] = defaultdict(float)
        for line, next_line in pairwise(lines):
            distance = line.baseline - next_line.baseline
            if not ends_sentence(line.text) and next_line.text[0].islower() and 0 < distance < 2.6 * line.font_size:
                spacings[line.font_size][round(distance)] += 1
        self._spacings = {size: counts.most_common(1)[0][0] for size, counts in spacings.items()}
        for line in lines:
            for column in range(int(line.left // 40) - 1, int(line.left // 40) + 2):
                key = line.page_index, line.font_size, column
                self._right_margins[key] = max(self._right_margins[key], line.right)

    def group_lines(self) -> Iterator[list[Line] | Table]:
        """Yield each paragraph's lines, and each table."""
        group: list[Line] = []
        index = 0
        while index < len(self._lines):
            line, table = self._lines[index], find_table(self._lines, index)
            if group and (table or not self._continues_paragraph(group[-1], line)):
                yield group
                group = []
            if table:
                yield table
            else:
                group.append(line)
            index = table.end if table else index + 1
        if group:
            yield group

    def classify_group(self, group: list[Line], text: str) -> BlockKind:
        scale = group[0].font_size / self._body_size
        is_prominent = scale >= MIN_HEADING_SCALE or (scale > 0.95 and group[0].is_bold and len(group) == 1)
        is_short = len(group) <= MAX_HEADING_LINES and len(text) <= MAX_HEADING_CHARACTERS
        if is_prominent and is_short and text[-1] not in ".,:;" and any(map(str.isalpha, text)):
            return BlockKind.HEADING
        return BlockKind.LIST_ITEM if LIST_MARKER.match(text) else BlockKind.PARAGRAPH

    def _continues_paragraph(self, line: Line, next_line: Line) -> bool:
        size, distance = line.font_size, line.baseline - next_line.baseline
        if abs(next_line.font_size - size) > 0.12 * size or line.is_bold != next_line.is_bold:
            return False
        if DOT_LEADER.search(line.text):
            return False
        if LIST_MARKER.match(next_line.text) and (ends_sentence(line.text) or not next_line.text[0].isalnum()):
            return False
        margin = self._right_margins[line.page_index, size, int(line.left // 40)]
        needed_width = line.right - line.left + len(next_line.text.partition(" ")[0]) * size / 2
        if needed_width < MIN_FULL_LINE_SHARE * max(margin - line.left, 16 * size) and line.text[-1] not in "-,":
            return False
        if line.page_index != next_line.page_index or distance < -size:  # a new page or column
            return not ends_sentence(line.text)
        if ends_sentence(line.text) and next_line.left > line.left + 0.8 * size and not LIST_MARKER.match(line.text):
            return False
        return distance <= MAX_SPACING_SCALE * self._spacings.get(size, 1.3 * size)
