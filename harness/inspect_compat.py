"""The only module that depends on internals of inspect and its HTTP client. Each function has a contract test.

inspect is slow to import, so each function imports what it needs. This module imports nothing from claimcut.
"""

import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import update_wrapper
from inspect import unwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from inspect_ai.event import ModelEvent
    from inspect_ai.model import GenerateConfig, Model
    from inspect_ai.scorer import Scorer


def get_user_directory() -> Path:
    """Return the directory in which the user ran the command or called `eval()`."""
    # inspect changes into a task file's directory while it builds the task, and $PWD is stale after `os.chdir`.
    # The loader's frame is still on the stack, and holds the previous directory.
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if frame.f_code.co_name == "create_tasks" and frame.f_globals["__name__"].startswith("inspect_ai."):
            return Path(frame.f_locals["root_dir"])
    return Path.cwd()


def has_ignored_solver_arguments() -> bool:
    """Return whether `inspect eval` got `-S` or `--solver-config` but no solver. inspect then ignores them."""
    from click import get_current_context

    options = context.params if (context := get_current_context(silent=True)) else {}
    has_solver = options.get("solver") or options.get("run_config")  # A run configuration may name the solver.
    return bool(options.get("s") or options.get("solver_config")) and not has_solver


def get_active_model() -> Model | None:
    """Return the running evaluation's model. Outside `eval`, the public `get_model()` would load INSPECT_EVAL_MODEL."""
    from inspect_ai.model._model import active_model

    return active_model()


def get_evaluation_id() -> str:
    """Return the id of the running sample's evaluation: one task on one model."""
    from inspect_ai.log._samples import sample_active

    sample = sample_active()
    assert sample, "no sample is running"
    return sample.eval_id


def get_active_config() -> GenerateConfig:
    """Return the settings from the command line and `Task(config=…)`, which a `Model` object does not hold."""
    from inspect_ai.model._generate_config import active_generate_config

    return active_generate_config()


def is_prerequisite_error(error: BaseException) -> bool:
    """Return whether inspect raised `error` for a missing API key or package."""
    from inspect_ai._util.error import PrerequisiteError

    return isinstance(error, PrerequisiteError)


def unwrap_provider_error(error: BaseException) -> BaseException:
    """Return the provider's exception. inspect's wrappers omit its message, or put the whole prompt before it."""
    from inspect_ai.model._model import ModelGenerateError
    from tenacity import RetryError

    return error.__cause__ or error if isinstance(error, RetryError | ModelGenerateError) else error


@contextmanager
def use_temporary_transcript() -> Iterator[None]:
    """Outside an evaluation, discard the block's events, which inspect would keep for as long as the task lives."""
    from inspect_ai.log._transcript import Transcript, _transcript

    if get_active_model() is not None:
        yield
        return
    with _transcript.set(Transcript()):
        yield


@contextmanager
def capture_model_events() -> Iterator[Callable[[], ModelEvent | None]]:
    """Yield a function that returns the event of the block's last finished request, ignoring concurrent tasks."""
    from inspect_ai.model._model import collect_model_events

    with collect_model_events() as generations:
        yield lambda: generations[-1].event if generations else None


async def get_openai_clients(model: Model) -> tuple[Any, Any] | None:
    """Return the provider's OpenAI client and its HTTP client, or None if the provider uses another protocol."""
    api = model.api
    if not hasattr(api, "client") and hasattr(api, "proxy_endpoint"):
        await api.proxy_endpoint()  # The vLLM provider builds its client on first use.
    client, http_client = getattr(api, "client", None), getattr(api, "http_client", None)
    return (client, http_client) if http_client is not None and hasattr(client, "chat") else None


def disable_client_retries(model: Model) -> None:
    """Turn off the retries inside the provider's SDK client, which inspect's `max_retries` does not control."""
    client: Any = getattr(model.api, "client", None)
    if hasattr(client, "max_retries"):
        client.max_retries = 0


def replace_response_body(response: Any, body: bytes) -> None:
    """Replace the body of an httpx response that has been read. httpx has no public setter."""
    response._content = body


def register_task_scorer(factory: Callable[[], Scorer]) -> Callable[[], Scorer]:
    """Register the scorer `factory` as `claimcut/task_NAME`, and return the factory for tasks to use.

    inspect logs `claimcut/answer` as `answer`, and `inspect score LOG` looks that up among its own scorers. It strips
    only one prefix, so a scorer registered as `claimcut/claimcut/task_answer` is logged under a name that resolves.
    """
    from inspect_ai.scorer import scorer
    from inspect_ai.util import registry_info

    name, metrics = f"task_{factory.__name__}", registry_info(factory).metadata["metrics"]
    logged_factory = scorer(metrics, name=f"claimcut/{name}")(unwrap(factory))
    resolved_factory = scorer(metrics, name=name)(unwrap(factory))
    update_wrapper(resolved_factory, logged_factory)  # With the same name, a rescored log can be rescored again.
    return logged_factory
