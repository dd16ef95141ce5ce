from functools import partial
from typing import Any

import click

from claimcut.cli._asking import ASKING_OPTIONS, MODEL_OPTIONS, add_options, run_command, solve_and_print


@click.command()
@click.argument("claim")
@click.argument("files", nargs=-1, required=True)
@add_options(MODEL_OPTIONS, ASKING_OPTIONS)
def command(claim: str, files: tuple[str, ...], **values: Any) -> None:
    """Judge whether FILES support CLAIM, refute it, or leave it open.

    FILES are documents or directories, as for `claimcut ask`. The exit code is 1 if no reply was usable.
    """
    with run_command(**values) as options:
        from claimcut.api import verify_claim

        solve_and_print(partial(verify_claim, claim, files), options)
