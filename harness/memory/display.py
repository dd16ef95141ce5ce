"""A memory, and the preview of a correction, as text for a terminal."""

from collections import Counter
from collections.abc import Iterable

from claimcut.memory.corrections import CorrectionPreview
from claimcut.rendering.sanitization import sanitize_line
from claimcut.solvers.memory.records import Alias, AnswerFact, HopFact, Note, Record, list_derivations
from claimcut.solvers.memory.store import Memory

RECORD_HEADINGS = {"answer": "Answers", "hop": "Hop facts", "alias": "Aliases", "note": "Procedure notes"}


def format_memory(memory: Memory, limit: int) -> str:
    """Return the newest `limit` records of each kind, the corrections, the procedure graph and its edits."""
    records = sorted(memory.records.values(), key=lambda record: -record.position)
    sections = [
        f"Questions: {memory.question_count:,}. Records: {len(records):,}. "
        f"Curator failures: {memory.curator_failure_count:,}."
    ]
    for kind, heading in RECORD_HEADINGS.items():
        own = [record for record in records if record.kind == kind]
        count = f"{len(own):,}" + (f", the newest {limit:,} shown" if len(own) > limit else "")
        sections.append(_format_section(f"{heading} ({count})", map(_list_record_lines, own[:limit])))
    corrections = ([f"“{one.old}”", f"is now “{one.new}” ({one.author}, {one.date})"] for one in memory.corrections)
    anchor_counts = Counter(anchor for record in records for anchor in record.anchors)
    edges = (
        [f"{edge.transition} (records: {anchor_counts[edge.transition]}, reads: {edge.read_count})", edge.guidance]
        for edge in memory.procedure.edges
    )
    edits = (
        [
            f"after question {event.position}: {event.edit}",
            f"rejected: {event.rejection}" if event.rejection else "kept",
        ]
        for event in memory.edits
    )
    for heading, items in (("Corrections", corrections), ("Procedure graph", edges), ("Edits", edits)):
        sections.append(_format_section(heading, items))
    return "\n\n".join(filter(None, sections))


def format_preview(preview: CorrectionPreview) -> str:
    sections = [
        _format_section("Old", [[f"“{preview.correction.old}”", *(quote.location for quote in preview.quotes)]]),
        _format_section("New", [[f"“{preview.correction.new}”", f"by {preview.correction.author}"]]),
        _format_section("Stored answers that lose their last support", ([format_record(f)] for f in preview.lost_facts))
        or "No stored answer loses its last support.",
        _format_section("Stored answers that keep other support", ([format_record(f)] for f in preview.kept_facts)),
    ]
    return "\n\n".join(filter(None, sections))


def format_record(record: Record) -> str:
    match record:
        case AnswerFact():
            return f"{record.question} → {record.answer}"
        case HopFact():
            return f"{record.hop.wording.replace('_', record.hop.subject)} → {record.answer}"
        case Alias():
            return f"{record.wordings[0]} {'≠' if record.is_refuted else '='} {record.wordings[1]}"
        case Note():
            return record.text


def _list_record_lines(record: Record) -> list[str]:
    sources = dict.fromkeys(source for sources in list_derivations(record) for source in sources)
    quotes = [f"“{source.text}”" + (f" ({source.title})" if source.title else "") for source in sources]
    anchors = ", ".join(map(str, record.anchors)) or "global"
    return [format_record(record), *quotes, f"anchors: {anchors}; reads: {record.read_count}"]


def _format_section(heading: str, items: Iterable[list[str]]) -> str:
    """Return `heading` and the items, each with its further lines indented. Without items, return ""."""
    lines = [("    " if index else "  ") + sanitize_line(line) for item in items for index, line in enumerate(item)]
    return "\n".join([heading, *lines]) if lines else ""
