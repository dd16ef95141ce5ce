"""The parts of the files that the HTML page shows, split at the boundaries of quotes and headings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from claimcut.documents.blocks import TITLE_KINDS, SourceFile, Span
from claimcut.documents.quotes import Quote
from claimcut.graph_server.snapshot import ClaimView
from claimcut.rendering.view import ResultView

MAX_WHOLE_FILE_CHARACTERS = 1500
CONTEXT_CHARACTERS = 400  # on each side of a quote in a longer file


@dataclass(frozen=True)
class Segment:
    text: str
    is_heading: bool
    quoting_nodes: list[ClaimView]
    starting_nodes: list[ClaimView]  # those whose quote starts here


@dataclass(frozen=True)
class Excerpt:
    file: str
    locations: list[str]
    segments: list[Segment]
    has_text_before: bool
    has_text_after: bool


def build_excerpts(result: ResultView, nodes: Sequence[ClaimView]) -> Iterator[Excerpt]:
    """Yield excerpts of the files that `nodes` quote, in the order of `nodes`."""
    files = {file.name: file for file in result.collection.files}
    quotes_by_file: defaultdict[str, list[tuple[Quote, ClaimView]]] = defaultdict(list)
    for node in nodes:
        for quote in result.quotes[node.id]:
            quotes_by_file[quote.file].append((quote, node))
    for name, quotes in quotes_by_file.items():
        for start, end in find_windows(files[name].text, sorted((quote.start, quote.end) for quote, _ in quotes)):
            yield _build_excerpt(files[name], start, end, [pair for pair in quotes if start <= pair[0].start < end])


def _build_excerpt(file: SourceFile, start: int, end: int, quotes: list[tuple[Quote, ClaimView]]) -> Excerpt:
    headings = [(b.start, b.end) for b in file.blocks if start <= b.start < b.end <= end and b.kind in TITLE_KINDS]
    spans = [(start, end), *headings, *((quote.start, quote.end) for quote, _ in quotes)]
    segments = [
        Segment(
            file.text[left:right],
            any(heading_start <= left < heading_end for heading_start, heading_end in headings),
            [node for quote, node in quotes if quote.start <= left < quote.end],
            [node for quote, node in quotes if quote.start == left],
        )
        for left, right in pairwise(sorted({offset for span in spans for offset in span}))
    ]
    locations = list(dict.fromkeys(quote.format_position() for quote, _ in sorted(quotes, key=lambda x: x[0].start)))
    return Excerpt(file.name, list(filter(None, locations)), segments, start > 0, end < len(file.text.rstrip()))


def find_windows(text: str, spans: list[Span]) -> list[Span]:
    """Return the context of each span, cut at line ends or else at spaces. Overlapping windows are merged."""
    if len(text) <= MAX_WHOLE_FILE_CHARACTERS:
        return [(0, len(text))]
    windows: list[Span] = []
    for quote_start, quote_end in spans:
        start, end = max(quote_start - CONTEXT_CHARACTERS, 0), min(quote_end + CONTEXT_CHARACTERS, len(text))
        if start > 0:
            start = text.find("\n", start, quote_start) + 1 or text.find(" ", start, quote_start) + 1 or quote_start
        if end < len(text):
            end = max(quote_end, text.rfind("\n" if "\n" in text[quote_end:end] else " ", quote_end, end))
        start += len(text[start:quote_start]) - len(text[start:quote_start].lstrip("\n"))
        end = quote_end + len(text[quote_end:end].rstrip())
        if windows and start <= windows[-1][1]:
            start, previous_end = windows.pop()
            end = max(end, previous_end)
        windows.append((start, end))
    return windows
