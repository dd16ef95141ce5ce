from dataclasses import asdict

import click

from claimcut.cli.write import GATE_FAILED_EXIT_CODE
from claimcut.rendering.sanitization import sanitize_line


@click.command()
@click.argument("report")
@click.argument("files", nargs=-1, required=True)
@click.option("--brief", metavar="FILE", help="Also check its sections, required topics and forbidden claims.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(report: str, files: tuple[str, ...], brief: str | None, as_json: bool) -> None:
    """Check the Markdown file REPORT against FILES, without a model.

    The exit code is 4 if there is an error or a blocker.
    """
    from claimcut.rendering.formats import format_json
    from claimcut.writing.lint.report import lint_report

    findings = lint_report(report, files, brief=brief)
    fault_count = sum(finding.severity != "warning" for finding in findings)
    if as_json:
        click.echo(format_json({"findings": list(map(asdict, findings))}))
    else:
        for finding in findings:
            click.echo(sanitize_line(finding.format_line(report)))
        click.echo(f"Errors and blockers: {fault_count}. Warnings: {len(findings) - fault_count}.")
    if fault_count:
        raise SystemExit(GATE_FAILED_EXIT_CODE)
