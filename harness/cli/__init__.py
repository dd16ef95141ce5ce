"""The `claimcut` command.

Each public module here holds one subcommand, named `command`. A module imports the library inside its function, so
that `--help` stays quick and `claimcut mcp` never loads inspect.
"""

import logging
import pkgutil
from importlib import import_module
from typing import Any

import click
from dotenv import find_dotenv, load_dotenv

from claimcut.rendering.sanitization import sanitize_lines


class SanitizingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return sanitize_lines(super().format(record))


class LazyCommandGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        """Run the subcommand. Its errors and warnings may quote file names and replies, so they are sanitized."""
        if logging.lastResort:
            logging.lastResort.setFormatter(SanitizingFormatter())
        try:
            return super().invoke(ctx)
        except click.ClickException as error:
            error.message = sanitize_lines(error.message)  # type: ignore[misc]
            raise


@click.group(cls=LazyCommandGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="claimcut")
def main() -> None:
    """Checked answers from cheap open-weight models, and the paired statistics to prove it."""
    load_dotenv(find_dotenv(usecwd=True))  # inspect reads the default model and API keys there
