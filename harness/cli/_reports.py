"""What the commands that read runs have in common."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from claimcut.errors import InputError

score_option = click.option(
    "--score",
    metavar="KEY",
    help="A score from 0 to 1: a scorer's name or a key of its value. [default: the task's main score]",
)


def echo_text(text: object, err: bool = False) -> None:
    """Print `text`, which may hold file names or a server's message, without its control characters."""
    click.echo(_sanitize_lines(str(text)), err=err)


@contextmanager
def handle_errors() -> Iterator[None]:
    """Turn an `OSError`, such as a full disk, into an `InputError`, and remove control characters from both."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        location = f" ({error.filename})" if error.filename else ""
        raise InputError(_sanitize_lines(f"{error.strerror or error}{location}.")) from error
    except InputError as error:
        raise InputError(_sanitize_lines(error.message)) from error


def _sanitize_lines(text: str) -> str:
    from claimcut.rendering.formats import replace_control_characters

    return "\n".join(map(replace_control_characters, text.split("\n")))
