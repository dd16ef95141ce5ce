import os
import sys
from contextlib import redirect_stdout
from typing import Any

import click

from claimcut.errors import InputError

NO_RECOMMENDATION_EXIT_CODE = 4


@click.command(context_settings={"show_default": True})
@click.option("--models", metavar="FILE", help="Model ids, prices and endpoints. [default: the embedded models]")
@click.option("--dataset", default="screen", help="The bundled items, or a file.")
@click.option("--max-cost", type=click.FloatRange(0), default=1.0, help="The cap in dollars, for all models together.")
@click.option("--min-grounded", type=click.FloatRange(0, 1, min_open=True), default=0.8, help="The required rate.")
@click.option("--use", is_flag=True, help="Make the recommended model the default, in .env.")
@click.option("--dry-run", is_flag=True, help="Only estimate the cost.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--log-dir", default="logs/screen")
@click.option("--cache", is_flag=True, default=None, help="Use inspect's cache of replies.")
def command(models: str | None, dataset: str, max_cost: float, use: bool, as_json: bool, **options: Any) -> None:
    """Find out which models answer from their documents, and recommend one.

    Exits 2 if no model could be screened, and 4 if --use finds none good enough.
    """
    os.environ.setdefault("INSPECT_DISPLAY", "rich" if sys.stderr.isatty() else "none")
    from claimcut.rendering.formats import format_dollars
    from claimcut.rendering.sanitization import sanitize_line
    from claimcut.screen import screen
    from claimcut.screening.candidates import load_candidates
    from claimcut.screening.cost_cap import CostCap, estimate_cost
    from claimcut.screening.recommendation import recommend_model, set_default_model
    from claimcut.screening.report import format_estimate, format_screen_json, format_screen_markdown
    from claimcut.screening.runner import screen_models

    def print_status(line: str) -> None:
        click.echo(sanitize_line(line), err=True)

    min_grounded, dry_run = options.pop("min_grounded"), options.pop("dry_run")  # The other options are inspect's.
    candidates, task = load_candidates(models), screen(dataset)
    samples = list(task.dataset)
    estimates = {model.id: estimate_cost(samples, model.price) if model.price else None for model in candidates}
    click.echo(format_estimate(estimates, len(samples), max_cost), err=not dry_run)
    if (total := sum(filter(None, estimates.values()))) > max_cost:
        raise InputError(
            f"The estimate, {format_dollars(total)}, is over the cap. Raise --max-cost, or list fewer models."
        )
    if dry_run:
        return

    with redirect_stdout(sys.stderr):  # Keep progress output out of the report.
        results = screen_models(task, candidates, CostCap(max_cost), print_status, **options)
    recommendation = recommend_model(results, min_grounded)
    click.echo((format_screen_json if as_json else format_screen_markdown)(results, recommendation))
    if not any(result.run for result in results):
        raise SystemExit(InputError.exit_code)
    if use and not recommendation.model:
        print_status("The default model is unchanged.")
        raise SystemExit(NO_RECOMMENDATION_EXIT_CODE)
    if use and recommendation.model:
        for change in set_default_model(recommendation.model):
            print_status(change)
        print_status("It is now the default model, unless your shell sets INSPECT_EVAL_MODEL.")
