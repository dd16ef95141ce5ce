"""A report as one HTML page without scripts, and its quality report as Markdown."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from claimcut.documents.collection import Collection
from claimcut.documents.discovery import PAGE_SIGNATURE
from claimcut.documents.quotes import Quote
from claimcut.rendering.excerpts import find_windows
from claimcut.rendering.formats import escape_markdown, format_table, render_html
from claimcut.writing.pipeline import Composition

_FOOTNOTE = re.compile(r"\[\^(\d+)\]")


class SourceView(NamedTuple):
    quote: Quote
    before: str
    after: str


def render_page(title: str, composition: Composition, collection: Collection) -> str:
    texts = {file.name: file.text for file in collection.files}
    sources = []
    for quote in composition.report.sources.values():
        [(start, end)] = find_windows(text := texts[quote.file], [(quote.start, quote.end)])
        before, after = text[start : quote.start], text[quote.end : end].rstrip()
        sources.append(SourceView(quote, f"… {before}" if start else before, after + " …" * (end < len(text.rstrip()))))
    parser = MarkdownIt("commonmark", {"html": False}).disable(["link", "image", "autolink", "reference"])
    parser.inline.ruler.before("emphasis", "citation", _parse_citation)
    body = parser.render(composition.report.body)
    fields = {"signature": PAGE_SIGNATURE, "title": title, "quality": composition.quality}
    return render_html(__package__, "report.html.jinja", body=body, sources=sources, **fields)


def format_quality(composition: Composition, warnings: Sequence[str]) -> str:
    quality = composition.quality
    findings = [
        [one.severity, one.rule, str(one.line or ""), escape_markdown(one.message), escape_markdown(one.text)]
        for one in quality.findings
    ]
    reviews = [[one.reviewer, "yes" if one.has_weight else "no: it failed its controls"] for one in quality.reviews]
    removed = [
        [escape_markdown(text) for text in (draft.section.heading, one.text, one.fault or "")]
        for draft in composition.drafts
        for one in draft.removed
    ]
    parts = [
        "# Quality report",
        f"The gate **{'passed' if quality.has_passed else 'failed'}**, with a score of {quality.score:.2f}. "
        f"Revisions: {composition.revision_count}.",
        *(f"Warning: {escape_markdown(warning)}" for warning in warnings),
    ]
    for heading, head, rows in (
        ("Findings", ("Severity", "Rule", "Line", "Fault", "Text"), findings),
        ("Reviewers", ("Reviewer", "Has weight"), reviews),
        ("Sentences that were left out", ("Section", "Sentence", "Fault"), removed),
    ):
        parts += [f"## {heading}", format_table(head, rows, len(head)) if rows else "None."]
    return "\n\n".join(parts) + "\n"


def _parse_citation(state: StateInline, silent: bool) -> bool:
    if not (match := _FOOTNOTE.match(state.src, state.pos)):
        return False
    if not silent:
        state.push("html_inline", "", 0).content = f'<a class="citation" href="#source{match[1]}">{match[1]}</a>'
    state.pos = match.end()
    return True
