"""The form that every loader produces: a file's text, and its headings, paragraphs and rows as spans of that text."""

from dataclasses import dataclass, field
from enum import Enum, auto

from claimcut.errors import InputError

MAX_TOTAL_CHARACTERS = 100_000_000
MAX_HEADING_CHARACTERS = 200

Span = tuple[int, int]


class CollectionLimitError(InputError):
    """The files together exceed a limit. Unlike an error in one file, it ends the loading."""


class BlockKind(Enum):
    HEADING = auto()
    SECTION_END = auto()
    """An empty block, after which the enclosing section continues."""
    PARAGRAPH = auto()
    LIST_ITEM = auto()
    CODE_LINE = auto()
    TABLE_ROW = auto()
    RECORD_TITLE = auto()
    RECORD = auto()
    """A ready-made document, such as a row of a corpus. It is neither split nor joined with other blocks."""


LINE_KINDS = (BlockKind.LIST_ITEM, BlockKind.CODE_LINE, BlockKind.TABLE_ROW)
TITLE_KINDS = (BlockKind.HEADING, BlockKind.RECORD_TITLE)


@dataclass(slots=True)
class Block:
    kind: BlockKind
    text: str
    """What the model reads. It may differ from the span `start:end` of the file, as a labelled row does."""
    start: int
    end: int
    level: int = 0
    """For a heading, its depth. A lower value is further out."""
    row: int | None = None
    subject: str = ""
    """For a table row, the cell that names it."""


@dataclass
class SourceFile:
    name: str
    text: str = ""
    is_verbatim: bool = False
    """Whether `text` is the file's own content, so that line numbers apply. Otherwise it is the joined blocks."""
    title: str | None = None
    """The title that the file declares."""
    blocks: list[Block] = field(default_factory=list)
    page_starts: list[int] = field(default_factory=list)
    """The offset in `text` of each page."""
    warnings: list[str] = field(default_factory=list)


class FileBuilder:
    """Collects the blocks of one file, and raises `CollectionLimitError` once they exceed `character_budget`."""

    def __init__(self, name: str, character_budget: int = MAX_TOTAL_CHARACTERS) -> None:
        self.file = SourceFile(name)
        self.character_budget = character_budget
        self._parts: list[str] = []
        self._length = 0

    def set_verbatim_text(self, text: str) -> None:
        """Use the file's own `text`. Each block then needs a `span`."""
        self.file.text, self.file.is_verbatim = text, True

    def check_budget(self, character_count: int) -> None:
        if character_count > self.character_budget:
            raise CollectionLimitError(
                f"{self.file.name}: the files exceed the limit of {MAX_TOTAL_CHARACTERS:,} characters. Give fewer."
            )

    def add_block(
        self,
        kind: BlockKind,
        text: str,
        span: Span | None = None,
        level: int = 0,
        row: int | None = None,
        subject: str = "",
    ) -> None:
        """Append a block unless `text` is blank."""
        if not text or text.isspace():
            return
        self.check_budget(len(text))
        self.character_budget -= len(text)
        if kind is BlockKind.HEADING and len(text) > MAX_HEADING_CHARACTERS:
            kind = BlockKind.PARAGRAPH
        if kind is BlockKind.CODE_LINE:
            text = f"    {text}"  # An indented line is one sentence, whatever its punctuation.
        blocks = self.file.blocks
        if span is None:
            if blocks:
                is_adjacent_line = kind is blocks[-1].kind and kind in LINE_KINDS
                self._parts.append("\n" if is_adjacent_line else "\n\n")
                self._length += len(self._parts[-1])
            span = self._length, self._length + len(text)
            self._parts.append(text)
            self._length = span[1]
        blocks.append(Block(kind, text, *span, level, row, subject))

    def end_section(self, level: int) -> None:
        """End the section whose heading has `level`."""
        offset = self.file.blocks[-1].end if self.file.blocks else 0
        self.file.blocks.append(Block(BlockKind.SECTION_END, "", offset, offset, level))

    def build(self) -> SourceFile:
        if not self.file.is_verbatim:
            self.file.text = "".join(self._parts)
        return self.file
