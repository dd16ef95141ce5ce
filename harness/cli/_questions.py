"""Many questions on one collection: `claimcut ask --questions` and `claimcut ask -i`."""

import sys
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click
from tqdm import tqdm

from claimcut.api import Collection, Result, ask, ask_async, load_collection
from claimcut.api.event_loop import submit_coroutine
from claimcut.api.functions import validate_text
from claimcut.cli._asking import CommandOptions, solve_and_print
from claimcut.data import read_rows, read_text
from claimcut.errors import InputError
from claimcut.rendering.page import check_destination
from claimcut.rendering.sanitization import sanitize_line
from claimcut.solvers.problem import ProblemKind

MAX_CONCURRENT_QUESTIONS = 4
TABLE_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", ".parquet")
FIELDS = {"question": ("question", "questions", "query", "user_input", "input"), "id": ("id",)}
IGNORED_COLUMNS = ("answer", "expected_answer", "answerable")


class ListedQuestion(NamedTuple):
    id: str
    text: str


def answer_question_file(path: str, files: Sequence[str], options: CommandOptions) -> None:
    """Print a result for each question in `path`, in order. Exit with code 1 if one of them had no usable reply."""
    questions = read_questions(path)
    page_paths = _prepare_page_paths(options.html, len(questions)) if options.html else []
    collection = load_collection(files, exclude=[path])
    has_failure = False
    with (
        closing(_solve_questions(questions, collection, options)) as results,
        tqdm(total=len(questions), unit="question", disable=options.quiet, file=sys.stderr) as progress_bar,
    ):
        for index, (question, result) in enumerate(zip(questions, results, strict=True)):
            output = options.format_result(result, indent=None, id=question.id)
            with progress_bar.external_write_mode():
                click.echo(
                    output if options.as_json else f"{sanitize_line(f'[{question.id}] {question.text}')}\n{output}\n"
                )
            if page_paths:
                result.write_html(page_paths[index])
            has_failure |= result.failure is not None
            progress_bar.update()
    if has_failure:
        raise SystemExit(1)


def answer_interactively(files: Sequence[str], options: CommandOptions) -> None:
    """Answer each line of standard input, until its end. Ctrl-C cancels the current question."""
    with suppress(ImportError):
        import readline  # noqa: F401 (it gives `input` line editing and history)

    collection = load_collection(files)
    options.report_progress("Enter a question, or Ctrl-D to exit.")
    while True:
        try:
            line = input("Question: " if sys.stdin.isatty() and sys.stdout.isatty() else "")
        except EOFError:
            return
        if not line.strip():
            continue
        try:
            question = validate_text(ProblemKind.QUESTION, line)
        except InputError as error:
            error.show()
            continue
        with suppress(SystemExit, KeyboardInterrupt):
            solve_and_print(partial(ask, question, collection), options)
        if not options.as_json:
            click.echo()


def read_questions(path: str) -> list[ListedQuestion]:
    """Read a table with a `question` column, or text with one question on each line. The default id is the position."""
    if Path(path).suffix.lower() in TABLE_SUFFIXES:
        entries = [
            (row.optional("id"), row.text("question")) for row in read_rows(path, FIELDS, IGNORED_COLUMNS, "question")
        ]
    else:
        entries = [(None, line) for line in read_text(path).split("\n") if line.strip()]
    if not entries:
        raise InputError(f"{path}: holds no questions.")
    questions = []
    for number, (question_id, text) in enumerate(entries, 1):
        try:
            questions.append(ListedQuestion(question_id or str(number), validate_text(ProblemKind.QUESTION, text)))
        except InputError as error:
            raise InputError(f"{path}, question {number}: {error.message}") from None
    return questions


def _prepare_page_paths(directory: Path, count: int) -> list[Path]:
    try:
        directory.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"--html {directory}: cannot be used as a directory: {error.strerror}.") from None
    paths = [directory / f"{number:0{len(str(count))}}.html" for number in range(1, count + 1)]
    for path in paths:
        check_destination(path)
    return paths


def _solve_questions(
    questions: Sequence[ListedQuestion], collection: Collection, options: CommandOptions
) -> Generator[Result]:
    """Yield the results in order, while the next few questions run. With a memory, each waits for the last."""
    pending: deque[Future[Result]] = deque()
    concurrent_count = 1 if "memory" in options.settings else MAX_CONCURRENT_QUESTIONS
    try:
        for index in range(len(questions)):
            for question in questions[index + len(pending) : index + concurrent_count]:
                pending.append(submit_coroutine(ask_async(question.text, collection, **options.settings)))
            yield pending[0].result()
            pending.popleft()
    finally:
        for future in pending:
            future.cancel()
