"""`claimcut.write_report` and its asynchronous form, which `claimcut write` also calls."""

import asyncio
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from inspect_ai.model import Model

from claimcut.api.event_loop import run_coroutine
from claimcut.api.execution import ProgressCallback
from claimcut.api.models import MODEL_KEYWORDS, connect_models, select_model
from claimcut.documents.collection import Collection, Paths, load_collection
from claimcut.errors import InputError
from claimcut.inspect_compat import use_temporary_transcript
from claimcut.rendering.formats import format_dollars
from claimcut.solvers.client.prices import get_price
from claimcut.solvers.client.usage import ModelUsageTotals
from claimcut.solvers.setting_errors import validate_settings
from claimcut.writing.brief import Brief, load_brief
from claimcut.writing.calls import ROLES, CallLedger
from claimcut.writing.directory import ReportDirectory
from claimcut.writing.gate import Quality
from claimcut.writing.outline import Section, add_topics, build_outline
from claimcut.writing.page import format_quality, render_page
from claimcut.writing.pipeline import ReportPipeline, WritingOptions
from claimcut.writing.planner import InvalidPlanError, refine_outline
from claimcut.writing.review import REVIEWERS

CALLS_PER_SECTION, CALLS_PER_REVIEWER = 4, 3
INPUT_TOKENS_PER_CALL, OUTPUT_TOKENS_PER_CALL = 500, 50
"""Typical values, for the estimate."""

BriefSource = Brief | Mapping[str, Any] | str | Path


@dataclass(frozen=True)
class Report:
    directory: Path
    outline: list[Section]
    markdown: str | None
    """None with `outline_only`, as is `quality`."""
    quality: Quality | None
    warnings: list[str]
    spent: ModelUsageTotals
    """Of all calls behind this report, including the `reused_calls` that an earlier run paid for."""
    reused_calls: int


def write_report(brief: BriefSource, files: Paths | Collection, out: str | Path, **settings: Any) -> Report:
    """Write a cited report. It takes the arguments of `write_report_async`, and works inside a running event loop."""
    return run_coroutine(write_report_async(brief, files, out, **settings))


async def write_report_async(
    brief: BriefSource,
    files: Paths | Collection,
    out: str | Path,
    *,
    model: str | Model | None = None,
    outline_only: bool = False,
    progress: ProgressCallback | None = None,
    **settings: Any,
) -> Report:
    """Write a cited report into the directory `out`. A report that fails the gate is returned, not raised.

    Args:
        brief: A YAML or JSON file, or its fields.
        files: Files and directories, or a collection from `load_collection`.
        out: A new or empty directory, or that of an earlier run, whose calls are then reused.
        model: Defaults to `INSPECT_EVAL_MODEL`, else the embedded model.
        outline_only: Stop after the outline.
        progress: Called with a line of text at each step, possibly on another thread.
        **settings: The fields of `WritingOptions`; `model_roles`, `model_base_url`, and generation settings.

    Raises:
        InputError: The brief, a file, the directory or a setting is invalid. No call was made.
        WritingError: A writer, reviewer or reviser failed, or the budget ran out.
        EndpointError: A model is unreachable.
    """
    values = {name: settings.pop(name) for name in WritingOptions.model_fields if name in settings}
    options = validate_settings(WritingOptions, "write", **values)
    if unknown := sorted(settings.keys() - MODEL_KEYWORDS):
        raise InputError(f"Unknown setting {unknown[0]!r}. The report's are: {', '.join(WritingOptions.model_fields)}.")
    if unknown := sorted(set(settings.get("model_roles") or ()) - set(ROLES)):
        raise InputError(f"Unknown model role {unknown[0]!r}. Expected one of: {', '.join(ROLES)}.")
    parsed, directory, report_progress = load_brief(brief), ReportDirectory(out), progress or (lambda line: None)
    excluded = [brief] if isinstance(brief, str | Path) else []
    collection = files
    if not isinstance(collection, Collection):
        collection = await asyncio.to_thread(load_collection, collection, exclude=excluded)
    main_model, roles = connect_models(select_model(model), **settings)
    fields = {"model": str(main_model), "roles": {role: str(one) for role, one in roles.items()}}

    with directory.start_run(fields | {"settings": options.model_dump()}), use_temporary_transcript():
        ledger = CallLedger(main_model, options.budget_calls, roles, (), directory.read_outputs())
        ledger.store_output, ledger.log_event = directory.store_output, directory.log_event
        directory.write_files({"brief.json": parsed.model_dump(), "sources.json": _describe_sources(collection)})
        outline, warnings = build_outline(parsed), list(collection.warnings)
        report_progress(_format_estimate(add_topics(outline, parsed), ledger, options, outline_only))
        try:
            outline = await refine_outline(outline, parsed, collection, ledger)
        except InvalidPlanError as error:
            warnings.append(f"The planner failed, so the fixed outline is used: {error}.")
            directory.log_event({"event": "warning", "message": warnings[-1]})
        outline = add_topics(outline, parsed)
        directory.write_files({"outline.json": list(map(asdict, outline))})
        markdown, quality, status = None, None, "outline"
        if not outline_only:
            pipeline = ReportPipeline(parsed, collection, ledger, options, report_progress)
            composition = await pipeline.compose_report(outline)
            markdown, quality = composition.report.markdown, composition.quality
            status = "passed" if quality.has_passed else "rejected"
            page, summary = render_page(parsed.title, composition, collection), format_quality(composition, warnings)
            results = {"report.md": markdown, "report.html": page, "quality.md": summary}
            directory.write_files(results | {"quality.json": asdict(quality)})
        usage = ledger.usage
        directory.write_manifest(status, spent=usage.model_dump(), reused_calls=ledger.reused_count, warnings=warnings)
    return Report(directory.path, outline, markdown, quality, warnings, usage, ledger.reused_count)


def _describe_sources(collection: Collection) -> list[dict[str, object]]:
    """Identify each file by the hash of its extracted text. The text itself is not copied."""
    return [
        {"file": one.name, "characters": len(one.text), "sha256": sha256(one.text.encode(errors="replace")).hexdigest()}
        for one in collection.files
    ]


def _format_estimate(sections: list[Section], ledger: CallLedger, options: WritingOptions, outline_only: bool) -> str:
    section_count = sum(bool(section.question) for section in sections)
    review_count = CALLS_PER_REVIEWER * len(REVIEWERS) if options.review else 0
    call_count = 1 if outline_only else 1 + CALLS_PER_SECTION * section_count + review_count
    input_tokens, output_tokens = call_count * INPUT_TOKENS_PER_CALL, call_count * OUTPUT_TOKENS_PER_CALL
    price = None if ledger.roles else get_price(ledger.model)
    cost = (price.input * input_tokens + price.output * output_tokens) / 1e6 if price else None
    return (
        f"Estimate for {section_count} sections: about {call_count} calls and {input_tokens + output_tokens:,} tokens, "
        f"{'price unknown' if cost is None else format_dollars(cost)} ({ledger.model}). "
        f"Budget: {options.budget_calls} calls. Stored replies: {len(ledger.stored_outputs)}."
    )
