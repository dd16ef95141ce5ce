from pathlib import Path

import click

from claimcut.cli._reports import echo_text, handle_errors
from claimcut.errors import InputError


@click.command()
@click.argument("logs", metavar="LOG...", nargs=-1, required=True, type=Path)
@click.option(
    "--out", metavar="DIR", required=True, type=Path, help="The directory for the records and their manifest."
)
@click.option("--name", "names", multiple=True, help="A record's name, once for each log. [default: from its setup]")
@click.option("--revision", help="The model's revision, if the log does not state it.")
@click.option("--hardware", help="Where the model ran. [default: this machine]")
@click.option("--force", is_flag=True, help="Replace a record of another run that has the same name.")
@click.option("--append", is_flag=True, help="Add the questions to a record with the same name, setup and code.")
@handle_errors()
def command(
    logs: tuple[Path, ...],
    out: Path,
    names: tuple[str, ...],
    revision: str | None,
    hardware: str | None,
    force: bool,
    append: bool,
) -> None:
    """Write compact records of inspect logs, fit to commit.

    A record holds ids, outcomes and usage, but no dataset text, keys or local paths. compare, gate and leaderboard
    read it as they read the log.
    """
    from claimcut.reports import add_provenance, find_runs, load_run, write_records

    paths = find_runs(logs)
    if names and len(names) != len(paths):
        raise InputError(f"There are {len(paths)} logs and {len(names)} names. Give one --name for each log, or none.")
    runs = [add_provenance(load_run(path), revision, hardware) for path in paths]
    for path in write_records(runs, out, names, force, append):
        echo_text(path)
