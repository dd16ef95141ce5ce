"""The options and output that `ask`, `verify` and `write` share."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from claimcut.errors import InputError
from claimcut.garbage_collection import pause_garbage_collection
from claimcut.inspect_compat import is_prerequisite_error
from claimcut.rendering.sanitization import sanitize_line

if TYPE_CHECKING:
    from claimcut.api import Result

MODEL_OPTIONS = (
    click.option("--model", metavar="ID", help="[default: INSPECT_EVAL_MODEL, or else the embedded model]"),
    click.option("--model-base-url", metavar="URL", help="The address of the model's server."),
    click.option("--max-tokens", type=click.IntRange(1), help="The token limit of each reply, with thinking."),
    click.option("--seed", type=int, help="Another seed gives other samples."),
    click.option("--cache", is_flag=True, default=None, help="Keep replies in inspect's cache, and reuse them."),
    click.option("--quiet", "-q", is_flag=True, help="Show no progress."),
)
ASKING_OPTIONS = (
    click.option("--model-role", "roles", metavar="verifier=ID", multiple=True, help="A model that checks claims."),
    click.option("--n", type=int, help="The maximum run count. [default: 6]"),
    click.option("--k", type=int, help="The runs that must agree for the status verified. [default: 2]"),
    click.option("--budget-calls", type=int, help="A hard cap on model calls. [default: 20]"),
    click.option("--temp", type=float, help="The temperature of runs that share a context. [default: 0.8]"),
    click.option("--context", type=click.Choice(["routes", "full"]), help="What a run reads. [default: by model]"),
    click.option(
        "--reply", type=click.Choice(["auto", "short", "steps", "graph"]), help="What a run writes. [default: auto]"
    ),
    click.option("--calibration", metavar="FILE", help="Confidence thresholds from `claimcut calibrate`."),
    click.option("--memory", metavar="FILE", help="Keep checked facts in FILE, and apply its corrections."),
    click.option("--procedure", is_flag=True, default=None, help="With --memory: also give procedure guidance."),
    click.option("--validation", metavar="FILE", help="With --procedure: labelled questions that gate its edits."),
    click.option("--log-dir", metavar="DIR", help="Keep a log for `inspect view`. [default: keep none]"),
    click.option("--json", "as_json", is_flag=True, help="Print JSON, with the whole graph."),
    click.option("--html", metavar="FILE", type=Path, help="Also write a page with the graph and its sources."),
)


Command = Callable[..., None]


def add_options(*groups: Sequence[Callable[[Command], Command]]) -> Callable[[Command], Command]:
    def decorate_command(command: Command) -> Command:
        for option in reversed([option for group in groups for option in group]):
            command = option(command)
        return command

    return decorate_command


@dataclass(frozen=True)
class CommandOptions:
    as_json: bool
    html: Path | None
    quiet: bool
    settings: dict[str, Any]
    """Keywords for `claimcut.ask`."""

    def report_progress(self, line: str) -> None:
        if not self.quiet:
            click.secho(sanitize_line(line), err=True, dim=True)

    def format_result(self, result: Result, indent: int | None = 2, **fields: Any) -> str:
        """Return `result` as text, or as JSON with the additional `fields`."""
        from claimcut.rendering.formats import format_json

        return format_json(fields | result.to_dict(), indent) if self.as_json else str(result)


@contextmanager
def run_command(
    roles: tuple[str, ...],
    quiet: bool,
    as_json: bool = False,
    html: Path | None = None,
    role_names: Sequence[str] = ("verifier",),
    **values: Any,
) -> Iterator[CommandOptions]:
    """Import the API and yield the parsed options. An unusable model ends the command with its message."""
    settings = {name: value for name, value in values.items() if value is not None}
    for role in roles:
        name, _, model = role.partition("=")
        if name not in role_names or not model:
            raise InputError(f"--model-role {role}: expected {' or '.join(f'{one}=MODEL' for one in role_names)}.")
        settings.setdefault("model_roles", {})[name] = model
    with pause_garbage_collection(freeze=True):
        import_module("claimcut.api")
    from claimcut.solvers.client import EndpointError

    try:
        yield CommandOptions(as_json, html, quiet, settings)
    except Exception as error:
        if isinstance(error, EndpointError) or is_prerequisite_error(error):
            raise click.ClickException(str(error)) from None
        raise


def solve_and_print(solve: Callable[..., Result], options: CommandOptions) -> None:
    """Call `solve` with the options, and print its result. Exit with code 1 if no reply was usable."""
    from claimcut.rendering.page import check_destination

    if options.html:
        check_destination(options.html)
    result = solve(progress=options.report_progress, **options.settings)
    click.echo(options.format_result(result))
    if options.html:
        result.write_html(options.html)
    if result.failure:
        raise SystemExit(1)
