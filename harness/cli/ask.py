from functools import partial
from typing import Any

import click

from claimcut.cli._asking import ASKING_OPTIONS, MODEL_OPTIONS, add_options, run_command, solve_and_print


@click.command()
@click.argument("arguments", metavar="[QUESTION] FILES...", nargs=-1)
@click.option("--task", metavar="FILE", help="A JSON file with a question and its documents, instead of both.")
@click.option("--questions", metavar="FILE", help="Answer each question in FILE. --html then names a directory.")
@click.option("--interactive", "-i", is_flag=True, help="Read questions from the terminal, one after another.")
@add_options(MODEL_OPTIONS, ASKING_OPTIONS)
def command(
    arguments: tuple[str, ...], task: str | None, questions: str | None, interactive: bool, **values: Any
) -> None:
    """Answer QUESTION from FILES, with a checked argument.

    FILES are PDF, DOCX, HTML, Markdown, reStructuredText, text, CSV, TSV or xlsx files, or directories of them. Omit
    QUESTION with --questions or -i. The exit code is 1 if no reply was usable.
    """
    if sum(map(bool, (task, questions, interactive))) > 1:
        raise click.UsageError("Give only one of --task, --questions and -i.")
    if (questions or interactive) and not arguments:
        raise click.UsageError("Give at least one file or directory.")
    if not (task or questions or interactive) and len(arguments) < 2:
        raise click.UsageError("Give a question and at least one file or directory, or else --task.")
    with run_command(**values) as options:
        from claimcut.api import ask
        from claimcut.cli._questions import answer_interactively, answer_question_file

        if questions:
            answer_question_file(questions, arguments, options)
        elif interactive:
            answer_interactively(arguments, options)
        else:
            solve_and_print(partial(ask, next(iter(arguments), None), arguments[1:], task=task), options)
