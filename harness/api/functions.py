"""`claimcut.ask`, `claimcut.verify_claim` and their asynchronous forms, which the commands also call."""

import asyncio
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from inspect_ai.model import Model

from claimcut.api.event_loop import run_coroutine
from claimcut.api.execution import Execution, ProgressCallback
from claimcut.api.result import Result, build_result
from claimcut.data import Document, read_task
from claimcut.data.claims import MAX_CLAIM_CHARACTERS
from claimcut.documents.collection import Collection, Paths, build_collection, load_collection
from claimcut.errors import InputError
from claimcut.memory.patching import correct_collection
from claimcut.memory.session import MemorySession
from claimcut.solvers.problem import Problem, ProblemKind

MAX_TEXT_CHARACTERS = {ProblemKind.QUESTION: 10_000, ProblemKind.CLAIM: MAX_CLAIM_CHARACTERS}


def ask(
    question: str | None = None,
    files: Paths | Collection = (),
    *,
    texts: Iterable[str] = (),
    task: str | Path | None = None,
    model: str | Model | None = None,
    progress: ProgressCallback | None = None,
    memory: str | Path | None = None,
    **settings: Any,
) -> Result:
    """Answer a question from documents, with a checked argument. It also works inside a running event loop.

    Args:
        question: The question, unless `task` holds it.
        files: Files and directories, or a collection from `load_collection`.
        texts: Documents as strings, instead of `files`.
        task: A file with one `question` and its `documents`.
        model: Defaults to `INSPECT_EVAL_MODEL`, else the embedded model.
        progress: Called with a line of text at each step, possibly on another thread.
        memory: A file that keeps checked facts and corrections between questions. It is created if it is missing.
            With `procedure=True`, its procedure graph also gives guidance. With `validation=FILE` too, it evolves.
        **settings: The orchestrator's (`n`, `k`, `budget_calls`, `reply`, `calibration`, …), and any other argument
            of inspect's `eval`, such as `model_roles`, `max_tokens`, `cache` or `log_dir`.

    Raises:
        InputError: A file or setting is invalid.
        EndpointError: The model is unreachable.
    """
    text, collection = _load_input(ProblemKind.QUESTION, question, files, texts, task)
    return run_coroutine(_solve(ProblemKind.QUESTION, text, collection, model, progress, memory, settings))


async def ask_async(
    question: str | None = None,
    files: Paths | Collection = (),
    *,
    texts: Iterable[str] = (),
    task: str | Path | None = None,
    model: str | Model | None = None,
    progress: ProgressCallback | None = None,
    memory: str | Path | None = None,
    **settings: Any,
) -> Result:
    """The asynchronous form of `ask`."""
    text, collection = await asyncio.to_thread(_load_input, ProblemKind.QUESTION, question, files, texts, task)
    return await _solve(ProblemKind.QUESTION, text, collection, model, progress, memory, settings)


def verify_claim(
    claim: str,
    files: Paths | Collection = (),
    *,
    texts: Iterable[str] = (),
    model: str | Model | None = None,
    progress: ProgressCallback | None = None,
    memory: str | Path | None = None,
    **settings: Any,
) -> Result:
    """Judge whether documents support a claim, refute it, or leave it open. The arguments are those of `ask`."""
    text, collection = _load_input(ProblemKind.CLAIM, claim, files, texts)
    return run_coroutine(_solve(ProblemKind.CLAIM, text, collection, model, progress, memory, settings))


async def verify_claim_async(
    claim: str,
    files: Paths | Collection = (),
    *,
    texts: Iterable[str] = (),
    model: str | Model | None = None,
    progress: ProgressCallback | None = None,
    memory: str | Path | None = None,
    **settings: Any,
) -> Result:
    """The asynchronous form of `verify_claim`."""
    text, collection = await asyncio.to_thread(_load_input, ProblemKind.CLAIM, claim, files, texts)
    return await _solve(ProblemKind.CLAIM, text, collection, model, progress, memory, settings)


def validate_text(kind: ProblemKind, text: str | None) -> str:
    """Return the question or claim `text` without surrounding whitespace, unless it is empty or too long."""
    if not (text := (text or "").strip()):
        raise InputError(f"The {kind} is empty.")
    if len(text) > MAX_TEXT_CHARACTERS[kind]:
        raise InputError(f"The {kind} is longer than the limit of {MAX_TEXT_CHARACTERS[kind]:,} characters. Split it.")
    return text


def _load_input(
    kind: ProblemKind, text: str | None, files: Paths | Collection, texts: Iterable[str], task: str | Path | None = None
) -> tuple[str, Collection]:
    if task is not None:
        if text or files or texts:
            raise InputError("A task file holds its own question and documents. Give it, or a question and files.")
        record = read_task(task)
        return validate_text(kind, record.question), build_collection(record.documents, f"{task}, ")
    text = validate_text(kind, text)
    files = files if isinstance(files, str | Path | Collection) else list(files)
    documents = [Document("", document) for document in ([texts] if isinstance(texts, str) else texts)]
    if bool(files) == bool(documents):
        raise InputError("Give files or texts, not both." if files else "No documents. Give a file or a directory.")
    if isinstance(files, Collection):
        return text, files
    return text, load_collection(files) if files else build_collection(documents)


async def _solve(
    kind: ProblemKind,
    text: str,
    collection: Collection,
    model: str | Model | None,
    progress: ProgressCallback | None,
    memory_path: str | Path | None,
    settings: dict[str, Any],
) -> Result:
    has_procedure, validation_path = settings.pop("procedure", False), settings.pop("validation", None)
    if validation_path and not has_procedure:
        raise InputError("Validation questions decide on edits of the procedure graph. Turn on `procedure` too.")
    if has_procedure and memory_path is None:
        raise InputError("The procedure graph is part of a memory. Give a memory file too.")
    session = None if memory_path is None else MemorySession(memory_path, has_procedure, validation_path)
    if session:
        collection = correct_collection(collection, session.memory.corrections)
    problem = Problem(" ".join(text.split()), collection.documents, kind, collection.index)
    problem = session.advise_problem(problem) if session else problem
    execution = Execution(problem, model, settings, progress or (lambda line: None), session)
    execution.report_progress(f"Read {len(collection.documents):,} passages from {len(collection.files):,} files")
    await execution.run()
    return build_result(text, collection, execution)
