import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from claimcut.cli._reports import echo_text, handle_errors
from claimcut.errors import InputError

POSITIVE_INTEGER = click.IntRange(1)


@click.command()
@click.option(
    "--model",
    "models",
    multiple=True,
    envvar="INSPECT_EVAL_MODEL",
    help="An inspect model id. Repeatable. [default: the embedded model]",
)
@click.option(
    "--solver",
    "solvers",
    metavar="NAME[:KEY=VALUE,...]",
    multiple=True,
    help="Repeatable; the first is the baseline. [default: the task's solver and its baselines]",
)
@click.option("--task", "task_name", default="multihop", show_default=True, help="Or verify, screen, stream, report.")
@click.option("-T", "task_args", metavar="KEY=VALUE", multiple=True, help="A setting of the task, such as corpus.")
@click.option("--dataset", "datasets", multiple=True, help="A name or a file. Repeatable. [default: the task's]")
@click.option("--log-dir", type=click.Path(file_okay=False, path_type=Path), default="logs/bench", show_default=True)
@click.option("--limit", type=POSITIVE_INTEGER, help="Use only the first questions of each dataset.")
@click.option("--epochs", type=POSITIVE_INTEGER, default=1, help="Ask each question this many times.")
@click.option("--match-budget", is_flag=True, help="Give self_consistency the orchestrator's tokens, as the baseline.")
@click.option("--shard", metavar="I/N", default="1/1", help="Run one share of the questions, counting from 1.")
@click.option("--dry-run", is_flag=True, help="Only estimate calls and tokens.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each comparison.")
@click.option("--model-base-url", "base_url", help="The model's server.")
@click.option("-M", "model_args", metavar="KEY=VALUE", multiple=True, help="An argument for the model's provider.")
@click.option(
    "--model-cost-config",
    "prices",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="inspect's file of prices.",
)
@click.option("--cache", is_flag=True, help="Use inspect's cache of replies. Cached calls still count as spent.")
@click.option("--seed", type=int, help="Each call's seed is derived from this.")
@click.option("--max-tokens", type=POSITIVE_INTEGER, help="The limit on each reply.")
@click.option("--max-connections", type=POSITIVE_INTEGER, help="The most calls at once.")
@handle_errors()
def command(
    models: tuple[str, ...],
    solvers: tuple[str, ...],
    datasets: tuple[str, ...],
    task_name: str,
    task_args: tuple[str, ...],
    shard: str,
    dry_run: bool,
    as_json: bool,
    model_args: tuple[str, ...],
    cache: bool,
    seed: int | None,
    max_tokens: int | None,
    max_connections: int | None,
    **options: Any,
) -> None:
    """Run every model, solver and dataset, then compare.

    The same command resumes after a kill, retries the questions whose calls failed, and repeats no other.
    """
    os.environ.setdefault("INSPECT_DISPLAY", "rich" if sys.stderr.isatty() else "none")
    from inspect_ai.model import GenerateConfig

    from claimcut.local import DEFAULT_MODEL
    from claimcut.reports import format_comparison_json, format_comparison_markdown
    from claimcut.reports.leaderboard import build_boards
    from claimcut.reports.leaderboard_text import format_overview_markdown
    from claimcut.sweep import Shard, SolverSpec, Sweep, format_estimate, load_tasks, parse_settings, run_sweep
    from claimcut.sweep.plan import DEFAULT_SOLVERS, get_task_factory

    task_name = task_name.removeprefix("claimcut/")
    get_task_factory(task_name)  # rejects an unknown name
    solver_specs = list(map(SolverSpec.parse, solvers or DEFAULT_SOLVERS.get(task_name, ())))
    if options["match_budget"]:
        solver_specs.sort(key=lambda spec: spec.name != "self_consistency")
    sweep = Sweep(
        models=[name for names in models for name in names.split(",")] or [DEFAULT_MODEL],
        solver_specs=solver_specs,
        datasets=list(datasets),
        task_name=task_name,
        task_args=parse_settings(task_args),
        shard=Shard.parse(shard),
        config=GenerateConfig(seed=seed, max_tokens=max_tokens, max_connections=max_connections, cache=cache or None),
        model_args=parse_settings(model_args),
        **options,
    )
    tasks = load_tasks(sweep)
    click.echo(format_estimate(sweep, tasks), err=not dry_run)
    if dry_run:
        return

    with redirect_stdout(sys.stderr):  # progress stays out of the report
        result = run_sweep(sweep, tasks, echo_text)
    if result.has_pending_shards and not result.errors:
        echo_text(f"Shard {shard} is done. The last shard to finish prints the comparison.", err=True)
    for report in result.reports:
        click.echo(
            format_comparison_json(report, indent=None) if as_json else f"\n{format_comparison_markdown(report)}"
        )
    if result.runs and not as_json:
        click.echo(f"\n## All models\n\n{format_overview_markdown(build_boards(result.runs))}")
    if result.errors:
        raise InputError("\n".join(result.errors))
