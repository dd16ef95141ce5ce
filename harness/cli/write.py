from pathlib import Path
from typing import Any

import click

from claimcut.cli._asking import MODEL_OPTIONS, add_options, run_command
from claimcut.cli._reports import echo_text, handle_errors
from claimcut.errors import InputError
from claimcut.rendering.sanitization import sanitize_line

GATE_FAILED_EXIT_CODE = 4


@click.command()
@click.argument("brief", required=False)
@click.argument("files", nargs=-1)
@click.option("--out", metavar="DIR", help="A new or empty directory, or an earlier report's, to resume it.")
@click.option("--init", metavar="FILE", type=Path, help="Write an example brief to FILE, and exit.")
@click.option("--outline-only", is_flag=True, default=None, help="Stop after the outline.")
@click.option("--budget-calls", type=int, help="A hard cap on model calls. [default: 200]")
@click.option("--max-revisions", type=int, help="How often a failing report is revised. [default: 2]")
@click.option("--min-score", type=float, help="The gate's lowest passing score, from 0 to 1. [default: 0.75]")
@click.option("--max-errors", type=int, help="The errors that the gate allows. [default: 0]")
@click.option("--review/--no-review", default=None, help="Whether models review the report. [default: review]")
@click.option("--record-failed-review", is_flag=True, default=None, help="Make a failed review a blocker, and go on.")
@click.option(
    "--model-role", "roles", metavar="ROLE=ID", multiple=True, help="planner, writer, reviewer, reviser or verifier."
)
@add_options(MODEL_OPTIONS)
@handle_errors()
def command(brief: str | None, files: tuple[str, ...], out: str | None, init: Path | None, **values: Any) -> None:
    """Write a report from BRIEF and FILES, whose sentences cite their sources.

    The exit code is 4 if the report fails its quality gate, and 1 if a model fails or the budget runs out.
    """
    if init:
        _write_example(init)
        return
    if not (brief and files and out):
        raise click.UsageError("Give a brief, at least one file or directory, and --out. Or give --init FILE.")
    from claimcut.writing.calls import ROLES

    with run_command(role_names=ROLES, **values) as options:
        from claimcut.api.reports import write_report
        from claimcut.rendering.terminal import format_usage

        report = write_report(brief, files, out, progress=options.report_progress, **options.settings)
    for warning in report.warnings:
        echo_text(f"Warning: {warning}", err=True)
    if not report.quality:
        for section in report.outline:
            click.echo(sanitize_line(f"{'#' * section.level} {section.title}"))
            if section.question not in ("", section.title):
                click.echo(f"   {sanitize_line(section.question)}")
        return
    for finding in report.quality.findings:
        click.echo(sanitize_line(finding.format_line(str(Path(out, "report.md")))))
    verdict = "passed" if report.quality.has_passed else "failed"
    echo_text(
        f"The gate {verdict} with a score of {report.quality.score:.2f}. Wrote {Path(out, 'report.md')} and .html."
    )
    if report.quality.reviews and not report.quality.has_reviews:
        echo_text("No reviewer passed its controls, so only lint counted. --model-role reviewer=ID names another.")
    echo_text(f"Cost: {format_usage(report.spent)}. Calls reused from an earlier run: {report.reused_calls}.")
    if not report.quality.has_passed:
        raise SystemExit(GATE_FAILED_EXIT_CODE)


def _write_example(path: Path) -> None:
    import json

    import yaml

    from claimcut.writing.brief import EXAMPLE_BRIEF

    if path.exists():
        raise InputError(f"{path} exists. Choose another name.")
    is_json = path.suffix.lower() == ".json"
    path.write_text(json.dumps(yaml.safe_load(EXAMPLE_BRIEF), indent=2) + "\n" if is_json else EXAMPLE_BRIEF, "utf-8")
    echo_text(f"Wrote {path}.")
