"""The drafts of all sections as one Markdown report, with a footnote for each cited sentence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from claimcut.documents.collection import Collection
from claimcut.documents.quotes import Quote, locate_quote
from claimcut.rendering.formats import escape_markdown, replace_control_characters
from claimcut.solvers.passages import Passage
from claimcut.writing.brief import Brief
from claimcut.writing.drafting import SectionDraft
from claimcut.writing.lint.commands import find_destructive_command
from claimcut.writing.statements import Statement

DESTRUCTIVE_WARNING = "> **Warning:** The next command destroys data, and that cannot be undone."


@dataclass
class RenderedReport:
    lines: list[str] = field(default_factory=list)
    section_lines: dict[str, range] = field(default_factory=dict)
    """By section id, counted from 1."""
    sources: dict[Passage, Quote] = field(default_factory=dict)
    """In the order of their footnote numbers."""
    body_line_count: int = 0

    @property
    def markdown(self) -> str:
        return "\n".join(self.lines).rstrip() + "\n"

    @property
    def body(self) -> str:
        """The report without its list of sources."""
        return "\n".join(self.lines[: self.body_line_count])


def render_report(
    brief: Brief, drafts: Sequence[SectionDraft], key_message: Statement | None, collection: Collection
) -> RenderedReport:
    report = RenderedReport()
    numbers: dict[Passage, int] = {}

    def add_block(text: str) -> None:
        report.lines += [*text.split("\n"), ""]

    def format_statement(statement: Statement) -> str:
        markers = (f"[^{numbers.setdefault(source, len(numbers) + 1)}]" for source in statement.sources)
        return format_text(statement.text) + "".join(markers)

    add_block(f"# {format_text(brief.title)}")
    fields = {"Audience": brief.audience, "Scope": brief.scope, "Applies to": brief.version_context}
    add_block("> **Brief:** " + " ".join(f"{k}: {format_text(v.rstrip('.'))}." for k, v in fields.items() if v))
    if key_message and key_message.fault:
        add_block(f"> **Key message (the sources do not confirm it):** {format_text(key_message.text)}")
    elif key_message:
        add_block(f"> **Key message:** {format_statement(key_message)}")
    for draft in drafts:
        first_line = len(report.lines) + 1
        add_block(f"{'#' * draft.section.level} {format_text(draft.section.title)}")
        if note := draft.open_note:
            add_block(f"> **Open:** {format_text(note)}")
        paragraph: list[str] = []
        for index, statement in enumerate(draft.statements, 1):
            paragraph.append(format_statement(statement))
            code = _format_code(statement.code)
            if code or index == len(draft.statements):
                if find_destructive_command(
                    " ".join(one.text for one in draft.statements[index - len(paragraph) : index])
                ):
                    add_block(DESTRUCTIVE_WARNING)
                add_block("\n".join(paragraph))
                paragraph = []
            if find_destructive_command(code, is_code=True):
                add_block(DESTRUCTIVE_WARNING)
            if code:
                add_block(code)
        if draft.advice:
            add_block(f"> **Advice (the writer's own):** {format_text(draft.advice)}")
        report.section_lines[draft.section.id] = range(first_line, len(report.lines) + 1)
    report.body_line_count = len(report.lines)
    if numbers:
        add_block("## Sources")
    for source, number in numbers.items():
        quote = locate_quote(collection.origins[source.document], source.start, source.start + len(source.text))
        report.sources[source] = quote
        location = ", ".join(filter(None, [quote.file, quote.format_position()]))
        location = location.replace("“", "‘").replace("”", "’").replace('"', "'")
        report.lines.append(
            f"[^{number}]: {escape_markdown(location)}: “{escape_markdown(' '.join(source.text.split()))}”"
        )
    return report


def format_text(text: str) -> str:
    """Escape everything but inline code, which no renderer interprets."""
    parts = re.split(r"(?<!`)(`[^`]+`)(?!`)", replace_control_characters(text))
    escaped = "".join(part if index % 2 else escape_markdown(part) for index, part in enumerate(parts))
    return re.sub(r"^(\d*)([#+=.)-])(?=[\s#=-]|$)", r"\1\\\2", escaped)


def _format_code(code: str) -> str:
    lines = [replace_control_characters(line.expandtabs(4)) for line in code.split("\n")]
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    return "\n".join([fence, *lines, fence]) if code else ""
