from pathlib import Path

import click

from claimcut.cli._reports import handle_errors, score_option
from claimcut.errors import InputError

REGRESSION_EXIT_CODE = 4
FRACTION = click.FloatRange(0, 1, max_open=True)


@click.command()
@click.argument("new", type=Path)
@click.option("--baseline", metavar="OLD", required=True, type=Path, help="The log or record to hold NEW to.")
@score_option
@click.option("--max-drop", type=FRACTION, help="Also fail on a larger drop in accuracy; 0.05 is 5 points.")
@click.option(
    "--max-cost-rise", type=click.FloatRange(0), help="Fail on a larger rise in tokens or dollars; 0.1 is 10%."
)
@click.option("--max-failure-rise", type=FRACTION, help="Also fail on a larger rise in the share without an answer.")
@click.option("--max-wrong-verified-rise", type=FRACTION, help="Fail on a larger rise in the share verified but wrong.")
@click.option(
    "--summary",
    type=click.Path(dir_okay=False, allow_dash=True),
    envvar="GITHUB_STEP_SUMMARY",
    show_envvar=True,
    help="Also append the Markdown summary to this file.",
)
@handle_errors()
def command(
    new: Path,
    baseline: Path,
    score: str | None,
    max_drop: float | None,
    max_cost_rise: float | None,
    max_failure_rise: float | None,
    max_wrong_verified_rise: float | None,
    summary: str | None,
) -> None:
    """Fail when NEW is a regression from OLD.

    Without margins, it fails on a significant loss, or a significant rise in wrong verified answers, failures or
    usage. Two runs of one setup then fail at most 5% of the time.

    Exits 0 on a pass, 4 on a regression, and 2 on a run that is errored, partial or on other data.
    """
    from claimcut.rendering.formats import escape_markdown
    from claimcut.reports import Margins, evaluate_gate, format_gate_markdown, load_run

    margins = Margins(max_drop, max_cost_rise, max_failure_rise, max_wrong_verified_rise)
    try:
        result = evaluate_gate(load_run(baseline), load_run(new), margins, score)
    except InputError as error:
        _append_summary(summary, f"# Gate could not decide\n\n{escape_markdown(str(error))}")
        raise
    text = format_gate_markdown(result)
    click.echo(text)
    _append_summary(summary, text)
    if result.failed:
        raise SystemExit(REGRESSION_EXIT_CODE)


def _append_summary(path: str | None, text: str) -> None:
    if path:
        try:
            with click.open_file(path, "a", encoding="utf-8") as file:
                file.write(f"{text}\n\n")
        except OSError as error:
            raise InputError(f"Cannot write --summary {path}: {error.strerror}.") from error
