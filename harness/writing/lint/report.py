"""`claimcut.lint_report`, which `claimcut lint` also calls."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from claimcut.data import read_text, user_path
from claimcut.documents.collection import Collection, Paths, load_collection
from claimcut.errors import InputError
from claimcut.writing.brief import Brief, load_brief
from claimcut.writing.lint.findings import Finding
from claimcut.writing.lint.rules import lint_markdown

MAX_REPORT_BYTES = 2_000_000


def lint_report(
    report: str | Path, files: Paths | Collection, *, brief: Brief | Mapping[str, Any] | str | Path | None = None
) -> list[Finding]:
    """Check a Markdown file against its sources, without a model, and return the findings in line order.

    Args:
        report: The path of the Markdown file.
        files: Files and directories, or a collection from `load_collection`. The report is never its own source.
        brief: If given, its sections, required topics and forbidden claims are checked too.
    """
    if user_path(report).is_file() and user_path(report).stat().st_size > MAX_REPORT_BYTES:
        raise InputError(f"{report}: larger than the limit of {MAX_REPORT_BYTES:,} bytes for a report. Split it.")
    markdown, parsed = read_text(report), None if brief is None else load_brief(brief)
    if not isinstance(files, Collection):
        files = load_collection(files, exclude=[report, *([brief] if isinstance(brief, str | Path) else [])])
    elif any(file.text == markdown for file in files.files):
        raise InputError(f"{report} is in the collection, so it would support itself. Load it with `exclude`.")
    return lint_markdown(markdown, files, parsed)
