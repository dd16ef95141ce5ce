"""The text lines of a PDF file, with their geometry in points."""

import ctypes
import math
import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise, repeat
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

MIN_PROSE_CHARACTERS = 40
MAX_PROSE_ADVANCE = 0.53  # the mean width of a character, relative to the font size
# PDFium omits the line break after a hyphen, and reports that hyphen as U+FFFE or U+0002.
_LINE = re.compile("[^\r\n\ufffe\x02]+[\ufffe\x02]?")
_WORD = re.compile(r"\S+")
_BOLD_FONT = re.compile(rb"bold|black|heavy|demi|-medi|cmb[x\d]|sfbx", re.I)
_REPLACEMENTS: dict[int, str] = {
    **dict.fromkeys([*range(9), *range(14, 32)], ""),
    **dict.fromkeys((0xFFFE, 2), "-"),
    **dict.fromkeys((0xF0A7, 0xF0B7), "•"),  # the bullets of the Symbol and Wingdings fonts
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},  # ligatures
}


class Word(NamedTuple):
    text: str
    left: float
    right: float


@dataclass(slots=True)
class Line:
    text: str
    words: list[Word]
    page_index: int
    baseline: float
    """It increases towards the top of the page."""
    font_size: float
    is_bold: bool

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    def find_gaps(self, min_width: float) -> list[tuple[float, float]]:
        """Return the spaces between words that are at least `min_width` times the font size."""
        width = min_width * self.font_size
        return [(a.right, b.left) for a, b in pairwise(self.words) if b.left - a.right >= width]


def read_lines(text_page: Any, page_index: int) -> list[Line]:
    """Return the lines of a PDFium text page in content order."""
    reader, lines = _PageReader(text_page, page_index), list[Line]()
    for match in _LINE.finditer(reader.text):
        if not (line := reader.read_line(*match.span())):
            continue
        if lines and _is_same_line(lines[-1], line):  # PDFium breaks a line at a superscript.
            lines[-1].text += f" {line.text}"
            lines[-1].words += line.words
        else:
            lines.append(line)
    return lines


def _is_same_line(line: Line, next_line: Line) -> bool:
    size = line.font_size
    return abs(line.baseline - next_line.baseline) < 0.6 * size and abs(next_line.left - line.right) < 0.5 * size


class _PageReader:
    """Reads the geometry of characters. Coordinates follow the direction of the text, which may be rotated."""

    def __init__(self, text_page: Any, page_index: int) -> None:
        self._handle, self._page_index = text_page.raw, page_index
        self.text: str = text_page.get_text_range()
        if len(self.text) != (count := text_page.count_chars()):  # Offsets in `text` must be character indexes.
            codes = map(pdfium.FPDFText_GetUnicode, repeat(self._handle), range(count))
            self.text = "".join(chr(min(code, 0x10FFFF)) for code in codes)
        self._box, self._matrix = pdfium.FS_RECTF(), pdfium.FS_MATRIX()
        self._font_name = ctypes.create_string_buffer(128)
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._rotation = 0.0
        """1 for text that runs up the page, -1 for text that runs down it, else 0."""

    def read_line(self, start: int, end: int) -> Line | None:
        raw_text = self.text[start:end]
        start, end = end - len(raw_text.lstrip()), start + len(raw_text.rstrip())
        if not (text := _normalize_text(" ".join(raw_text.split())).strip()):
            return None
        # The first or last character may be a bullet, an initial or a footnote mark, so the middle one counts too.
        middle = self.text.rfind(" ", start, (start + end) // 2) + 1
        indexes = start, middle if start < middle and self.text[middle] != " " else start, end - 1
        fonts = [(self._read_font_size(index), index) for index in indexes[:2]]
        if fonts[0][0] != fonts[1][0]:
            fonts.append((self._read_font_size(indexes[2]), indexes[2]))
        font_size, index = sorted(fonts)[1]
        is_bold = all(map(self._is_bold, indexes))
        pdfium.FPDFText_GetCharOrigin(self._handle, index, self._x, self._y)
        self._rotation = math.copysign(1, self._matrix.b) if abs(self._matrix.b) > abs(self._matrix.a) else 0
        baseline = -self._rotation * self._x.value if self._rotation else self._y.value
        return Line(text, self._read_words(start, end, font_size), self._page_index, baseline, font_size, is_bold)

    def _read_words(self, start: int, end: int, font_size: float) -> list[Word]:
        """Return the words of a line. Measuring each is slow, so densely set prose counts as a single word."""
        line = self._read_word(start, end)
        is_dense = line.right - line.left < MAX_PROSE_ADVANCE * font_size * (end - start)
        if end - start >= MIN_PROSE_CHARACTERS and is_dense and not self._has_wide_gap(start, end, font_size):
            return [line]
        return [self._read_word(*word.span()) for word in _WORD.finditer(self.text, start, end)]

    def _has_wide_gap(self, start: int, end: int, font_size: float) -> bool:
        """Return whether two of the line's text objects are further apart than the words of a sentence."""
        if (count := pdfium.FPDFText_CountRects(self._handle, start, end - start)) <= 1:
            return False
        left, top, right, bottom = (ctypes.c_double() for _ in range(4))
        previous_right = math.inf
        for index in range(count):
            pdfium.FPDFText_GetRect(self._handle, index, left, top, right, bottom)
            if self._rotation or left.value - previous_right > 0.6 * font_size:
                return True
            previous_right = right.value
        return False

    def _read_word(self, start: int, end: int) -> Word:
        box, rotation = self._box, self._rotation
        pdfium.FPDFText_GetLooseCharBox(self._handle, start, box)
        left = (box.bottom if rotation > 0 else -box.top) if rotation else box.left
        pdfium.FPDFText_GetLooseCharBox(self._handle, end - 1, box)
        right = (box.top if rotation > 0 else -box.bottom) if rotation else box.right
        return Word(_normalize_text(self.text[start:end]), left, right)

    def _read_font_size(self, index: int) -> float:
        pdfium.FPDFText_GetMatrix(self._handle, index, self._matrix)
        scale = math.hypot(self._matrix.c, self._matrix.d)
        return round(abs(float(pdfium.FPDFText_GetFontSize(self._handle, index))) * scale, 1) or 1.0

    def _is_bold(self, index: int) -> bool:
        self._font_name.value = b""
        pdfium.FPDFText_GetFontInfo(self._handle, index, self._font_name, len(self._font_name), None)
        return bool(_BOLD_FONT.search(self._font_name.value))


def _normalize_text(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return unicodedata.normalize("NFC", text.translate(_REPLACEMENTS))
