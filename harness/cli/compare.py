from pathlib import Path

import click

from claimcut.cli._reports import handle_errors, score_option
from claimcut.errors import InputError


@click.command()
@click.argument("baseline", type=Path)
@click.argument("arms", metavar="ARM...", nargs=-1, required=True, type=Path)
@score_option
@click.option("--shared", is_flag=True, help="Compare on the questions that all runs have, and say what was left out.")
@click.option("--flips", "show_flips", is_flag=True, help="Show each flipped question with both answers. Needs logs.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with the id of every question that flipped.")
@handle_errors()
def command(
    baseline: Path, arms: tuple[Path, ...], score: str | None, shared: bool, show_flips: bool, as_json: bool
) -> None:
    """Test each ARM against BASELINE on the same questions.

    Each is an inspect log of any task, or a record. A directory stands for the runs in it.
    """
    from claimcut.reports import compare_runs, find_runs, format_comparison_json, format_comparison_markdown, load_run
    from claimcut.reports.flips import read_flips

    base = load_run(baseline)
    # The baseline may lie in a directory of arms, and is an arm only when named as one.
    paths = [path for path in find_runs(arms) if path in arms or not path.samefile(base.source)]
    if not paths:
        raise InputError(f"{arms[0]} holds only the baseline. Give at least one other run.")
    runs = [load_run(path) for path in paths]
    report = compare_runs(base, runs, score, shared)
    flips = None
    if show_flips:
        flips = [flip for pair in zip(runs, report.comparisons, strict=True) for flip in read_flips(base, *pair)]
    click.echo(format_comparison_json(report, flips=flips) if as_json else format_comparison_markdown(report, flips))
